// The functions that leakgate/annotations.hpp calls, and the same annotations under other checkers'
// names. That header is not included, because it declares them weak.
#include "runtime/hooks/annotations.hpp"

#include <array>
#include <cstring>

#include "runtime/blocks/block_table.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/scan/declared_roots.hpp"

namespace leakgate::runtime {
namespace {

template <BlockState kState>
void SetStateAround(Address pointer) {
  Block block;
  if (block_table.FindAround(pointer & kAddressMask, block)) SetState(block, kState);
}

void Ignore(Address pointer) { SetStateAround<BlockState::kRoot>(pointer); }
void Unignore(Address pointer) { SetStateAround<BlockState::kLive>(pointer); }

void BeginIgnoring() { ++this_thread.ignore_depth; }

void EndIgnoring() {
  if (this_thread.ignore_depth != 0) --this_thread.ignore_depth;
}

template <void (*kChange)(Range)>
void ChangeRoot(Address begin, std::size_t size) {
  if (!IsTracking()) return;
  const ScopedRuntime runtime;
  kChange({begin, begin + size});
}

// Matches only part of the mangled name, since each Abseil release has its own inline namespace.
Address StandInFor(const char* name, Address /*function*/) {
  const std::array<std::pair<const char*, Address>, 9> stand_ins{{
      {"12DoIgnoreLeakEPKv", AddressOf(&Ignore)},
      {"17LeakCheckDisablerC", AddressOf(&BeginIgnoring)},
      {"17LeakCheckDisablerD", AddressOf(&EndIgnoring)},
      {"20RegisterLivePointersEPKvm", AddressOf(&ChangeRoot<DeclareRoot>)},
      {"22UnRegisterLivePointersEPKvm", AddressOf(&ChangeRoot<WithdrawRoot>)},
      {"15HeapLeakChecker14DoIgnoreObjectEPKv", AddressOf(&Ignore)},
      {"15HeapLeakChecker14UnIgnoreObjectEPKv", AddressOf(&Unignore)},
      {"15HeapLeakChecker8DisablerC", AddressOf(&BeginIgnoring)},
      {"15HeapLeakChecker8DisablerD", AddressOf(&EndIgnoring)},
  }};
  for (const auto& [part, stand_in] : stand_ins) {
    if (std::strstr(name, part) != nullptr) return stand_in;
  }
  return 0;
}

}  // namespace

void HonourOtherAnnotations() {
  for (const link_map* module = FirstModule(); module != nullptr; module = module->l_next) {
    for (const char* library : {"libabsl_leak_check", "libabseil_dll", "libtcmalloc"}) {
      if (std::strstr(module->l_name, library) != nullptr) RebindFunctions(*module, StandInFor);
    }
  }
}

#define LEAKGATE_ANNOTATION(ours, sanitizers, parameters, call) \
  LEAKGATE_HOOK(ours, void, Ours_##ours, parameters) { call; }  \
  LEAKGATE_HOOK(sanitizers, void, Sanitizers_##ours, parameters) { call; }

// clang-format off
LEAKGATE_ANNOTATION(leakgate_ignore_object, __lsan_ignore_object, (Address pointer), Ignore(pointer))
LEAKGATE_ANNOTATION(leakgate_begin_ignoring, __lsan_disable, (), BeginIgnoring())
LEAKGATE_ANNOTATION(leakgate_end_ignoring, __lsan_enable, (), EndIgnoring())
LEAKGATE_ANNOTATION(leakgate_add_root, __lsan_register_root_region,
                    (Address begin, std::size_t size), ChangeRoot<DeclareRoot>(begin, size))
LEAKGATE_ANNOTATION(leakgate_remove_root, __lsan_unregister_root_region,
                    (Address begin, std::size_t size), ChangeRoot<WithdrawRoot>(begin, size))
// clang-format on

}  // namespace leakgate::runtime
