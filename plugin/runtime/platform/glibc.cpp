#include "runtime/platform/glibc.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>

#include "runtime/core/fault.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/platform/processor.hpp"

#if !__GLIBC_PREREQ(2, 35)
#error "leakgate needs glibc 2.35 or later, for _dl_find_object"
#endif

namespace leakgate::runtime {
namespace {

Address Symbol(const char* name) { return AddressOf(dlsym(RTLD_DEFAULT, name)); }

Range FunctionInLibc(const char* name) {
  const link_map* libc = LinkMapAt(c_library.module.begin);
  if (libc == nullptr) return {};
  const DynamicSection section(*libc);
  Range code;
  section.ForEachFunctionNamed(name, [&](const DynamicSection::Symbol& symbol) {
    code = {section.TargetOf(symbol), section.TargetOf(symbol) + symbol.st_size};
  });
  return code;
}

Range DataOfLibc() {
  const link_map* libc = LinkMapAt(c_library.module.begin);
  if (libc == nullptr) return {};
  const ElfImage image(*libc, c_library.module.begin);
  Range data;
  for (const auto& segment : image) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) data = image.Extent(segment);
  }
  return {AlignUp(data.begin, sizeof(Address)), data.end};
}

constexpr std::size_t kBins = 127;
constexpr std::size_t kBinSize = 2 * sizeof(Address);

// glibc treats a bin as a chunk that starts two words earlier. An empty bin links to itself.
bool IsEmptyBin(Address bin) {
  return Load(bin) == bin - kBinSize && Load(bin + sizeof(Address)) == bin - kBinSize;
}

}  // namespace

const r_debug* glibc::NextNamespace(const r_debug& list) {
  // <link.h> declares _r_debug as a plain r_debug. The volatile keeps the compiler from assuming
  // that nothing follows it.
  const void* volatile whole = &list;
  if (list.r_version < 2) return nullptr;
  const r_debug_extended* next = static_cast<const r_debug_extended*>(whole)->r_next;
  return next == nullptr ? nullptr : &next->base;
}

void LearnCLibrary() {
  // glibc exports these two for debuggers and sanitizers.
  const Address descriptor_size = Symbol("_thread_db_sizeof_pthread");
  const Address get_tls_size = Symbol("_dl_get_tls_static_info");
  const Address stack_end = Symbol("__libc_stack_end");
  if (descriptor_size == 0 || get_tls_size == 0 || stack_end == 0) {
    RecordFault("this C library does not say how its threads are laid out; leakgate needs glibc");
    return;
  }
  c_library.loader = ModuleRangeAt(_r_debug.r_ldbase);
  c_library.module = ModuleRangeAt(descriptor_size);
  glibc::popen = FunctionInLibc("popen");
  glibc::stream_list = Symbol("_IO_list_all");
  c_library.main_stack_top = Load(stack_end);
  glibc::descriptor_size = Load<std::uint32_t>(descriptor_size);
  // glibc describes a field to debuggers as three numbers: size in bits, count and offset.
  if (const Address field = Symbol("_thread_db_pthread_specific")) {
    glibc::keys = Symbol("__pthread_keys");
    glibc::key_groups_offset = Load<std::uint32_t>(field + 2 * sizeof(std::uint32_t));
  }
  std::size_t alignment = 0;
  PointerTo<void(std::size_t*, std::size_t*)>(get_tls_size)(&c_library.static_tls_size, &alignment);
}

Range ThreadStorage(Address descriptor) {
  const Address descriptor_end = descriptor + glibc::descriptor_size;
  // Where the thread-locals lie below the descriptor, static_tls_size includes the descriptor.
  return kThreadLocalsAreBelowDescriptor
             ? Range{descriptor_end - c_library.static_tls_size, descriptor_end}
             : Range{descriptor, descriptor_end + c_library.static_tls_size};
}

// Finds the main arena's last_remainder. The arena is not exported, but its array of empty bins is
// easy to recognise in glibc's data, and last_remainder is the word just before that array.
void LearnMallocArena() {
  const Range data = DataOfLibc();
  for (Address first = data.begin; first + kBins * kBinSize <= data.end; first += sizeof(Address)) {
    std::size_t bins = 0;
    while (bins < kBins && IsEmptyBin(first + bins * kBinSize)) ++bins;
    if (bins == kBins) {
      glibc::last_remainder = first - sizeof(Address);
      return;
    }
  }
}

Range ModuleRangeAt(Address address) {
  dl_find_object found{};
  if (_dl_find_object(PointerTo(address), &found) != 0) return {};
  return {AddressOf(found.dlfo_map_start), AddressOf(found.dlfo_map_end)};
}

const link_map* LinkMapAt(Address address) {
  dl_find_object found{};
  return _dl_find_object(PointerTo(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

}  // namespace leakgate::runtime
