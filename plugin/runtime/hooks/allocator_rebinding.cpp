// Two kinds of call bypass symbol interposition. A block freed through either would stay in the
// block table, and be reported as a leak.
//
// A library loaded with RTLD_DEEPBIND, and dlsym on the C library's handle, find the C library's
// own malloc and free. Patching such a library after dlopen would be too late for its constructors,
// and wrapping dlopen changes the search path. So we patch the C library's symbol table to point to
// our hooks.
//
// An allocator has its own functions that free what malloc returned, such as jemalloc's sdallocx.
// If we exported those names, programs that probe for them would detect an allocator that is
// absent. So their callers are rebound instead.
#include "runtime/hooks/allocator_rebinding.hpp"

#include <dlfcn.h>

#include <array>
#include <cstring>
#include <utility>

#include "runtime/hooks/allocation.hpp"
#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"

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

enum class Effect : std::uint8_t {
  kFrees,          // Frees the block in its first argument.
  kMoves,          // Reallocates the block in its first argument.
  kSeesWholeHeap,  // It counts the allocator's blocks, or can destroy them.
};

struct OwnFunction {
  const char* name;
  Effect effect;
};

constexpr std::array<OwnFunction, 25> kOwnFunctions{{
    {"dallocx", Effect::kFrees},
    {"sdallocx", Effect::kFrees},
    {"rallocx", Effect::kMoves},
    {"free_sized", Effect::kFrees},
    {"free_aligned_sized", Effect::kFrees},
    {"mallctl", Effect::kSeesWholeHeap},
    {"mallctlbymib", Effect::kSeesWholeHeap},
    {"tc_free", Effect::kFrees},
    {"tc_free_sized", Effect::kFrees},
    {"tc_cfree", Effect::kFrees},
    {"tc_realloc", Effect::kMoves},
    {"tc_delete", Effect::kFrees},
    {"tc_delete_sized", Effect::kFrees},
    {"tc_deletearray", Effect::kFrees},
    {"MallocExtension_GetNumericProperty", Effect::kSeesWholeHeap},
    {"_ZN15MallocExtension8instanceEv", Effect::kSeesWholeHeap},
    {"mi_free", Effect::kFrees},
    {"mi_free_size", Effect::kFrees},
    {"mi_free_aligned", Effect::kFrees},
    {"mi_free_size_aligned", Effect::kFrees},
    {"mi_cfree", Effect::kFrees},
    {"mi_realloc", Effect::kMoves},
    {"mi_reallocn", Effect::kMoves},
    {"mi_realloc_aligned", Effect::kMoves},
    {"mi_heap_destroy", Effect::kSeesWholeHeap},
}};
std::array<NextFunction, kOwnFunctions.size()> own_functions{};

template <std::size_t kIndex>
Word StandIn(LEAKGATE_WORDS_6(Word)) {
  constexpr Effect kEffect = kOwnFunctions[kIndex].effect;
  if constexpr (kEffect == Effect::kSeesWholeHeap) {
    GiveBackFreedBlocks(kAllocatorWasAsked);
    return own_functions[kIndex].Call<Word>(LEAKGATE_WORDS_6());
  }
  Block block;
  const bool is_known = block_table.Find(word1, block);
  if (kEffect == Effect::kFrees && is_known && ShouldTrack()) {
    FreeBlock(PointerTo(word1));
    return 0;
  }
  const ScopedRuntime runtime;
  if (is_known) {
    if (IsAccounting()) AccountFree(block);
    block_table.Erase(block.begin);
  }
  return own_functions[kIndex].Call<Word>(LEAKGATE_WORDS_3());
}

template <std::size_t... kIndexes>
constexpr auto StandIns(std::index_sequence<kIndexes...> /*indexes*/) {
  return std::array{&StandIn<kIndexes>...};
}
constexpr auto kStandIns = StandIns(std::make_index_sequence<kOwnFunctions.size()>());

Address StandInFor(const char* name, Address function) {
  for (std::size_t index = 0; index < kOwnFunctions.size(); ++index) {
    if (std::strcmp(name, kOwnFunctions[index].name) != 0) continue;
    own_functions[index].address = PointerTo(function);
    return AddressOf(kStandIns[index]);
  }
  return 0;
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
