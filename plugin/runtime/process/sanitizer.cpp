#include "runtime/process/sanitizer.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

void FindSanitizer() {
  const link_map* ours = LinkMapAt(AddressOf(&sanitizer));
  const link_map* module = FirstModule();
  while (module != nullptr && (module == ours || !DynamicSection(*module).Defines("malloc"))) {
    module = module->l_next;
  }
  if (module == nullptr || !kCanWriteJumps) return;
  sanitizer.module = module;
  SanitizerSymbols symbols;
  if (symbols.Find("__asan_init") != 0) {
    sanitizer.kind = Sanitizer::Kind::kAddress;
  } else if (symbols.Find("__lsan_init") != 0 && symbols.Find("__hwasan_init") == 0) {
    sanitizer.kind = Sanitizer::Kind::kLeak;
  }
}

Address SanitizerSymbols::Find(const char* name) {
  const Address exported = DynamicSection(*sanitizer.module).FunctionNamed(name);
  if (exported != 0 || sanitizer.module != FirstModule()) return exported;
  if (!local_) local_.emplace(*sanitizer.module);
  return local_->Find(name);
}

Address SanitizerSymbols::FindWithPrefix(std::string_view prefix, std::string_view name) {
  std::array<char, 64> whole{};
  prefix.copy(whole.data(), prefix.size());
  name.copy(&whole[prefix.size()], whole.size() - prefix.size() - 1);
  return Find(whole.data());
}

// From LLVM 17 and GCC 14 on, a function's public name is that of a trampoline.
bool SanitizerSymbols::HasTrampolines() {
  if (!has_trampolines_) has_trampolines_ = Find("___interceptor_malloc") != 0;
  return *has_trampolines_;
}

Address SanitizerSymbols::FindInterceptor(const char* name) {
  const bool is_operator = name[0] == '_' && name[1] == 'Z';
  if (is_operator) return Find(name);
  return FindWithPrefix(HasTrampolines() ? "___interceptor_" : "__interceptor_", name);
}

Address SanitizerSymbols::FindWrapper(const char* name) {
  return FindWithPrefix(HasTrampolines() ? "__interceptor_trampoline_" : "__interceptor_", name);
}

}  // namespace leakgate::runtime
