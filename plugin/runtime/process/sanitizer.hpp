#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/core/address.hpp"
#include "runtime/platform/local_symbols.hpp"

namespace leakgate::runtime {

// A sanitizer that owns the program's malloc, and beside which tests can still be checked.
struct Sanitizer {
  enum class Kind : std::uint8_t { kNone, kAddress, kLeak };

  Kind kind = Kind::kNone;
  const link_map* module = nullptr;  // The program itself, if the runtime is linked statically.
  bool is_joined = false;            // Whether leakgate sees the allocations.

  // Of an AddressSanitizer that is observed.
  Address shadow_offset = 0;
  // The distance from a thread's descriptor to its fake stack's handle. 0 without fake stacks.
  Address fake_stack_slot = 0;

  [[nodiscard]] bool is_observed() const { return is_joined && kind == Kind::kAddress; }
};

inline Sanitizer sanitizer;

// Sets `kind` and `module`. It does not allocate, so the sanitizer may still be starting.
void FindSanitizer();

// The sanitizer's functions. A program need not export those of a static runtime.
class SanitizerSymbols {
 public:
  // These return 0 if there is none.
  Address Find(const char* name);
  // The code that stands in for the C or C++ library's function `name`, behind any trampoline.
  Address FindInterceptor(const char* name);
  // What the sanitizer offers under that name. A definition of the program's own overrides it.
  Address FindWrapper(const char* name);

 private:
  Address FindWithPrefix(std::string_view prefix, std::string_view name);
  bool HasTrampolines();

  std::optional<LocalSymbols> local_;
  std::optional<bool> has_trampolines_;
};

}  // namespace leakgate::runtime
