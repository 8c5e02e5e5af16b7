#include "runtime/scan/vector_registers.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <array>
#include <cstddef>
#include <cstdint>

namespace leakgate::runtime {

#ifdef __x86_64__

namespace {

// The layout that XSAVE writes.
constexpr std::size_t kBasicRegistersBegin = 32;
constexpr std::size_t kBasicRegistersEnd = 416;
constexpr std::size_t kHeaderBegin = 512;  // It starts with one bit for each component in use.
constexpr std::size_t kHeaderEnd = 576;
constexpr unsigned kFirstExtendedComponent = 2;
constexpr unsigned kProtectionKeys = 9;  // Only half of its word is written.
constexpr unsigned kComponents = 63;

struct Place {
  unsigned offset;
  unsigned size;
};

// Asks once, because CPUID traps in a virtual machine. One thread scans at a time.
Place PlaceOf(unsigned component) {
  constexpr unsigned kLayoutLeaf = 0xD;
  static std::array<Place, kComponents> places{};
  Place& place = places[component];
  if (unsigned unused = 0; place.size == 0) {
    __get_cpuid_count(kLayoutLeaf, component, &place.size, &place.offset, &unused, &unused);
  }
  return place;
}

Range ComponentIn(Range saved, unsigned component) {
  const auto [offset, size] = PlaceOf(component);
  const Range part{saved.begin + offset, saved.begin + offset + size};
  // Should an emulator contradict itself, a missed leak is better than a false one.
  return size != 0 && offset >= kHeaderEnd && part.end <= saved.end ? part : saved;
}

}  // namespace

void AddVectorRegisterRoots(Range saved, pid_t tid, MappedVector<Root>& roots) {
  if (saved.empty()) return;
  roots.Append({Root::Kind::kRegisters,
                {saved.begin + kBasicRegistersBegin, saved.begin + kBasicRegistersEnd},
                tid});
  if (saved.size() < kHeaderEnd) return;
  const auto in_use = Load<std::uint64_t>(saved.begin + kHeaderBegin);
  for (unsigned component = kFirstExtendedComponent; component < kComponents; ++component) {
    if ((in_use >> component & 1) != 0 && component != kProtectionKeys) {
      roots.Append({Root::Kind::kRegisters, ComponentIn(saved, component), tid});
    }
  }
}

#else

void AddVectorRegisterRoots(Range saved, pid_t tid, MappedVector<Root>& roots) {
  roots.Append({Root::Kind::kRegisters, saved, tid});
}

#endif

}  // namespace leakgate::runtime
