#pragma once

// The macros and helpers for defining a hook and for calling the function that it replaces.

#include "runtime/blocks/settings.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/process/safepoint.hpp"

// Defines the exported function `symbol` under the C++ name `Name`. A separate name avoids a clash
// with the C library's declarations, which change with its version and with _FORTIFY_SOURCE.
#define LEAKGATE_HOOK(symbol, Result, Name, parameters)                           \
  __attribute__((visibility("default"))) Result Name parameters __asm__(#symbol); \
  Result Name parameters

// Declares `name` as the definition of `symbol` that follows ours in link order. All of them are
// looked up at start-up, because dlsym is safe neither in a signal handler nor beside dlopen.
#define LEAKGATE_NEXT(name, symbol, ...) \
  __attribute__((section("leakgate_next"), used)) static NextFunction name { #symbol, __VA_ARGS__ }

namespace leakgate::runtime {

// Looks up the next functions. Hooks can be called before the library's constructor has run.
void Start();

[[gnu::always_inline]] inline void EnsureStarted() {
  if (Unlikely(settings.tracking.load(std::memory_order_acquire) == Tracking::kNotStarted)) Start();
}

// Turns tracking on before the first malloc. For hooks that must not miss an early call: the
// constructor of a library that is not linked directly runs before ours.
void WakeUpFor(Address caller);

struct alignas(32) NextFunction {
  const char* symbol;
  const char* version =
      nullptr;  // Preferred, if the C library has it: dlsym can pick an older one.
  void* address = nullptr;

  template <typename Result, typename... Arguments>
  [[gnu::always_inline]] Result Call(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }
};

// False if the hook should only pass the call on.
[[gnu::always_inline]] inline bool ShouldTrack() {
  if (Likely(IsTracking())) return !this_thread.in_runtime;
  EnsureStarted();
  return false;
}

}  // namespace leakgate::runtime
