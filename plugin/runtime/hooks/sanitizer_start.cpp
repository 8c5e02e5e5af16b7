#include "runtime/hooks/sanitizer_start.hpp"

#include <cstring>

#include "runtime/core/text_cursor.hpp"
#include "runtime/hooks/address_sanitizer.hpp"
#include "runtime/hooks/leak_sanitizer.hpp"
#include "runtime/hooks/sanitizer_calls.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/safepoint.hpp"

namespace leakgate::runtime {
namespace {

// A preloaded leakgate comes before a shared runtime. Callers get the sanitizer's functions all the
// same, as in a program that is linked with both.
void GiveFunctionsBack() {
  const link_map* ours = LinkMapAt(AddressOf(&sanitizer));
  const link_map* first = FirstModule();
  while (first != ours && first != sanitizer.module) first = first->l_next;
  if (first != ours) return;
  RebindFunctions(*ours, [](const char* name, Address /*function*/) {
    bool is_theirs = TextCursor(name).Accept("__lsan_");
    ForEachAllocatorFunction(
        [&](const char* each, EntryPoint) { is_theirs |= std::strcmp(each, name) == 0; });
    return is_theirs ? DynamicSection(*sanitizer.module).FunctionNamed(name) : 0;
  });
}

}  // namespace

void JoinSanitizer(bool is_wanted) {
  SanitizerSymbols symbols;
  const bool is_address = sanitizer.kind == Sanitizer::Kind::kAddress;
  PointerTo<void()>(symbols.Find(is_address ? "__asan_init" : "__lsan_init"))();
  const ScopedRuntime runtime;
  const bool has_annotations = is_wanted && TakeOverAnnotations(symbols);
  if (is_address || !has_annotations) GiveFunctionsBack();
  if (!has_annotations) return;
  LearnSanitizersEntryPoints(symbols);
  sanitizer.is_joined = is_address ? ObserveAddressSanitizer(symbols) : TakeOverAllocator(symbols);
}

}  // namespace leakgate::runtime
