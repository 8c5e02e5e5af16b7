#include "runtime/hooks/leak_sanitizer.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/hooks/new_delete.hpp"
#include "runtime/hooks/sanitizer_calls.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/scan/declared_roots.hpp"

namespace leakgate::runtime {
namespace {

using Code = std::array<Address, 2>;

struct Annotation {
  const char* name;
  Address function = 0;
  Code original{};
};

std::array<Annotation, 7> annotations{{
    {"__lsan_ignore_object"},
    {"__lsan_register_root_region"},
    {"__lsan_unregister_root_region"},
    {"__lsan_disable"},
    {"__lsan_enable"},
    {"__lsan_do_leak_check"},
    {"__lsan_do_recoverable_leak_check"},
}};
std::atomic<bool> has_annotations{false};
std::atomic<bool> is_superseded{false};

Address OurFunction(const char* name) {
  return DynamicSection(*LinkMapAt(AddressOf(&sanitizer))).FunctionNamed(name);
}

// Functions that start at a multiple of this size cannot reach into one another's first bytes.
bool Overwrite(Address function, const Code& code) {
  return function % sizeof(Code) == 0 &&
         WhileWritable(*sanitizer.module, {function, function + sizeof(Code)}, [&] {
           // A thread that calls it meanwhile waits in the first word.
           auto* words = PointerTo<std::atomic<Address>>(function);
           words[0].store(kJumpToSelf);
           words[1].store(code[1]);
           words[0].store(code[0]);
         });
}

template <typename Function>
void UseCLibrarys(Function*& function, const char* name) {
  function =
      PointerTo<Function>(DynamicSection(*LinkMapAt(c_library.module.begin)).FunctionNamed(name));
}

}  // namespace

bool TakeOverAnnotations(SanitizerSymbols& symbols) {
  has_annotations.store(true);
  for (Annotation& annotation : annotations) {
    const Address function = symbols.Find(annotation.name);
    if (function == 0) continue;  // The linker has dropped it, so nothing calls it.
    annotation.original = Load<Code>(function);
    if (!Overwrite(function, JumpTo(OurFunction(annotation.name)))) return false;
    annotation.function = function;
  }
  return true;
}

bool TakeOverAllocator(SanitizerSymbols& symbols) {
  // The text of the last error is the one block of LeakSanitizer's that the C library may hold.
  while (dlerror() != nullptr) {
  }
  if (sanitizer.module == LinkMapAt(AddressOf(next_allocator.malloc))) {
    NextAllocator next;
    next.ForEachFunction(
        [](auto& function, const char* symbol) { UseCLibrarys(function, symbol); });
    next_allocator = next;
  }
  bool is_done = true;
  ForEachAllocatorFunction([&](const char* name, EntryPoint /*entry*/) {
    const Address function = symbols.FindInterceptor(name);
    const Address ours = OurFunction(name);
    if (function != 0 && ours != 0) is_done = is_done && Overwrite(function, JumpTo(ours));
  });
  // Our operator new[] must not take LeakSanitizer's operator new for the program's own.
  RebindFunctions(*sanitizer.module, [](const char* name, Address /*function*/) {
    const bool is_operator = name[0] == '_' && name[1] == 'Z' && (name[2] == 'n' || name[2] == 'd');
    return is_operator ? OurFunction(name) : 0;
  });
  FindReplacedOperators();
  return is_done;
}

void SupersedeLeakSanitizer() { is_superseded.store(true); }

void HandBackToLeakSanitizer() {
  if (!has_annotations.exchange(false)) return;
  const ScopedRuntime runtime;
  for (const Annotation& annotation : annotations) {
    if (annotation.function != 0) Overwrite(annotation.function, annotation.original);
  }
  if (!sanitizer.is_observed()) return;
  if (auto* ignore = PointerTo<void(Address)>(annotations[0].function)) {
    block_table.ForEach([ignore](const Block& block) {
      if (is_superseded.load() || block.state == BlockState::kRoot) ignore(block.begin);
    });
  }
  if (auto* declare = PointerTo<void(Address, std::size_t)>(annotations[1].function)) {
    MappedVector<Range> roots;
    CopyDeclaredRoots(roots);
    for (const Range root : roots) declare(root.begin, root.size());
  }
}

}  // namespace leakgate::runtime
