// A library loaded with RTLD_DEEPBIND, and dlsym on the C library's handle, find the C library's
// own malloc and free. A block freed that way would stay in the block table, and be reported as a
// leak. Patching such a library after dlopen would be too late for its constructors, and wrapping
// dlopen changes the search path. So we patch the C library's symbol table to point to our hooks.
#include "runtime/hooks/allocator_rebinding.hpp"

#include <dlfcn.h>

#include "runtime/hooks/allocator_interfaces.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

using Symbol = DynamicSection::Symbol;

// Points the C library's symbols at our hooks. A function that another library wraps after us is
// left alone: the wrapper could look it up later, get our hook, and recurse forever. That cannot
// happen with `allocator`, which never forwards to the C library.
bool LeadToHooks(const link_map& libc, const link_map* allocator) {
  const DynamicSection theirs(libc);
  const DynamicSection ours(*LinkMapAt(AddressOf(&c_library)));
  return WhileWritable(libc, theirs.Exports(), [&] {
    ours.ForEachFunction([&](const Symbol& hook) {
      theirs.ForEachFunctionNamed(ours.NameOf(hook), [&](Symbol& symbol) {
        const link_map* next = LinkMapAt(AddressOf(dlsym(RTLD_NEXT, ours.NameOf(hook))));
        if (next != nullptr && (next == &libc || next == allocator)) {
          symbol.st_value = ours.TargetOf(hook) - libc.l_addr;
        }
      });
    });
  });
}

}  // namespace

bool IsWholeAllocator(const link_map& module) {
  const DynamicSection section(module);
  return section.Defines("mallocx") || section.Defines("tc_malloc") || section.Defines("mi_malloc");
}

bool RebindAllocatorFunctions() {
  const link_map* libc = LinkMapAt(c_library.module.begin);
  const link_map* allocator = LinkMapAt(AddressOf(next_allocator.malloc));
  // If only one of malloc and free were redirected, we would see allocations without their frees.
  if (libc == nullptr || allocator != LinkMapAt(AddressOf(next_allocator.free)) ||
      (allocator != libc && !IsWholeAllocator(*allocator))) {
    rebinding_failure = "a library after leakgate in link order wraps malloc or free";
    return false;
  }
  const bool is_led = LeadToHooks(*libc, allocator);
  if (allocator != libc) RebindFunctions(*allocator, StandInFor);
  return is_led;
}

}  // namespace leakgate::runtime
