#include "check/session/self_test.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>

#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {
namespace {

constexpr const char* kTurnOff =
    "set LEAKGATE_ENABLED=0 (--leakgate_enabled=0), or build with -DLEAKGATE_HOOKS=OFF";

// Whether the hooks record an allocation and its release. FindAround is used because a program's
// own operator new may put a header before the object.
bool IsSeen(void* (*volatile allocate)(std::size_t), void (*volatile release)(void*)) {
  constexpr std::size_t kCanarySize = 57;
  void* canary = allocate(kCanarySize);
  const runtime::Address address = runtime::AddressOf(canary);
  runtime::Block block;
  const bool recorded = runtime::block_table.FindAround(address, block);
  release(canary);
  return recorded && !runtime::block_table.Find(block.begin, block);
}

std::string WhyBypassed(const char* function, void* (*bound)(std::size_t)) {
  if (const char* tool = Sanitizer(); tool != nullptr && !runtime::sanitizer.is_joined) {
    return fmt::format("{} has replaced {}, so leakgate sees no allocation. In this job, {}.", tool,
                       function, kTurnOff);
  }
  Dl_info definition{};
  // Not dlsym, which passes over a definition that has only an old symbol version.
  dladdr(reinterpret_cast<void*>(bound), &definition);
  const std::string_view file = definition.dli_fname == nullptr ? "" : definition.dli_fname;
  if (!model::Contains(model::BaseName(file), ".so")) {
    return fmt::format(
        "the program defines its own {} (is an allocator linked statically?), so leakgate sees no "
        "allocation. Leave that allocator out of the tests, link it as a shared library after "
        "leakgate, or {}.",
        function, kTurnOff);
  }
  return fmt::format(
      "{} comes from {}, which is before libleakgate.so in link order, so leakgate sees no "
      "allocation. Link the test program itself to leakgate, before any allocator; or put "
      "libleakgate.so first in LD_PRELOAD; or {}.",
      function, file, kTurnOff);
}

std::string WhyChecksCannotWork() {
  if (runtime::settings.tracking.load() == runtime::Tracking::kOff) {
    return "checking was off (enabled=0) earlier in this process, so blocks have gone unrecorded.";
  }
  if (!IsSeen(std::malloc, std::free) && runtime::Fault() == nullptr) {
    return WhyBypassed("malloc", std::malloc);
  }
  if (!IsSeen(::operator new, ::operator delete) && runtime::Fault() == nullptr) {
    return WhyBypassed("operator new", ::operator new);
  }
  if (const char* fault = runtime::Fault()) return fmt::format("{}.", fault);
  if (access(runtime::kernel::kMapsFile, R_OK) != 0) {
    return fmt::format("/proc is not readable, and a scan needs it. Mount it, or {}.", kTurnOff);
  }
  return "";
}

}  // namespace

const char* Sanitizer() {
  constexpr std::array<std::array<const char*, 2>, 5> kSanitizers{{
      {"__asan_init", "AddressSanitizer"},
      {"__hwasan_init", "HWAddressSanitizer"},
      {"__tsan_init", "ThreadSanitizer"},
      {"__msan_init", "MemorySanitizer"},
      {"__lsan_init", "LeakSanitizer"},
  }};
  for (const auto& [symbol, name] : kSanitizers) {
    if (dlsym(RTLD_DEFAULT, symbol) != nullptr) return name;
  }
  const char* preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr && model::Contains(preloaded, "vgpreload") ? "Valgrind" : nullptr;
}

void ProveThatChecksWork() {
  const std::string cause = WhyChecksCannotWork();
  if (!cause.empty()) throw model::InputError("cannot check for leaks: " + cause);
}

}  // namespace leakgate::check
