#include "runtime/hooks/allocator_interfaces.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "runtime/core/fault.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/hooks/allocation.hpp"

namespace leakgate::runtime {
namespace {

enum class Effect : std::uint8_t {
  kAllocates,         // Or reallocates, if it takes a block.
  kAllocatesOrFrees,  // It frees the block that it cannot reallocate.
  kFrees,
  kTellsSize,      // The program learns a block's usable size, which the call may change.
  kSeesWholeHeap,  // It counts the allocator's blocks, or can destroy them.
  kDestroysHeap,
  kListsHeap,  // Needs no stand-in, but kDestroysHeap calls it.
};

// `parameters` has a letter for each: block, size, count, jemalloc's flags, or any other (a dot). A
// function with a capital B reads and writes the block through a pointer, and one with a capital R
// only writes it there. Both return 0 for success.
struct Function {
  std::string_view name;
  Effect effect;
  std::string_view parameters;
};

constexpr Function kWholeNames[] = {
    {"mallocx", Effect::kAllocates, "sf"},
    {"rallocx", Effect::kAllocates, "bsf"},
    {"xallocx", Effect::kTellsSize, "b"},
    {"sallocx", Effect::kTellsSize, "b"},
    {"dallocx", Effect::kFrees, "b"},
    {"sdallocx", Effect::kFrees, "bs"},
    {"free_sized", Effect::kFrees, "bs"},
    {"free_aligned_sized", Effect::kFrees, "b.s"},
    {"mallctl", Effect::kSeesWholeHeap, ""},
    {"mallctlbymib", Effect::kSeesWholeHeap, ""},
    {"MallocExtension_GetNumericProperty", Effect::kSeesWholeHeap, ""},
    {"_ZN15MallocExtension8instanceEv", Effect::kSeesWholeHeap, ""},
    {"mi_heap_destroy", Effect::kDestroysHeap, ""},
    {"mi_heap_visit_blocks", Effect::kListsHeap, ""},
};

// tcmalloc's and mimalloc's names are a prefix, one of these stems, and any of kSuffixes, which add
// only later parameters. With the prefix mi_heap_, a heap comes before the parameters.
constexpr Function kStems[] = {
    {"malloc", Effect::kAllocates, "s"},
    {"zalloc", Effect::kAllocates, "s"},
    {"valloc", Effect::kAllocates, "s"},
    {"pvalloc", Effect::kAllocates, "s"},
    {"new", Effect::kAllocates, "s"},
    {"newarray", Effect::kAllocates, "s"},
    {"alloc_new", Effect::kAllocates, "s"},
    {"calloc", Effect::kAllocates, "cs"},
    {"mallocn", Effect::kAllocates, "cs"},
    {"new_n", Effect::kAllocates, "cs"},
    {"alloc_new_n", Effect::kAllocates, "cs"},
    {"memalign", Effect::kAllocates, ".s"},
    {"aligned_alloc", Effect::kAllocates, ".s"},
    {"posix_memalign", Effect::kAllocates, "R.s"},
    {"realloc", Effect::kAllocates, "bs"},
    {"rezalloc", Effect::kAllocates, "bs"},
    {"new_realloc", Effect::kAllocates, "bs"},
    {"reallocf", Effect::kAllocatesOrFrees, "bs"},
    {"reallocn", Effect::kAllocates, "bcs"},
    {"recalloc", Effect::kAllocates, "bcs"},
    {"reallocarray", Effect::kAllocates, "bcs"},
    {"new_reallocn", Effect::kAllocates, "bcs"},
    {"aligned_recalloc", Effect::kAllocates, "bcs"},
    {"aligned_offset_recalloc", Effect::kAllocates, "bcs"},
    {"reallocarr", Effect::kAllocates, "Bcs"},
    {"free", Effect::kFrees, "b"},
    {"cfree", Effect::kFrees, "b"},
    {"delete", Effect::kFrees, "b"},
    {"deletearray", Effect::kFrees, "b"},
    {"free_size", Effect::kFrees, "bs"},
    {"free_sized", Effect::kFrees, "bs"},
    {"delete_sized", Effect::kFrees, "bs"},
    {"deletearray_sized", Effect::kFrees, "bs"},
    {"usable_size", Effect::kTellsSize, "b"},
    {"malloc_size", Effect::kTellsSize, "b"},
    {"malloc_usable_size", Effect::kTellsSize, "b"},
    {"expand", Effect::kTellsSize, "b"},
    {"_expand", Effect::kTellsSize, "b"},
};
constexpr std::string_view kSuffixes[] = {"_aligned", "_at", "_small", "_nothrow",
                                          "_skip_new_handler"};
// These make and dissolve a heap, not a block.
constexpr std::string_view kExceptions[] = {"mi_heap_new", "mi_heap_delete"};

struct Binding {
  const Function* function = nullptr;
  bool takes_heap = false;
  NextFunction next{};
};
std::array<Binding, 128> bindings;
std::size_t binding_count = 0;
NextFunction list_heap{};

Binding Recognise(std::string_view name) {
  for (const Function& function : kWholeNames) {
    if (name == function.name) return {&function};
  }
  if (std::find(std::begin(kExceptions), std::end(kExceptions), name) != std::end(kExceptions))
    return {};
  TextCursor rest(name);
  const bool takes_heap = rest.Accept("mi_heap_");
  if (!takes_heap && !rest.Accept("mi_") && !rest.Accept("tc_")) return {};
  for (const Function& stem : kStems) {
    TextCursor suffixes = rest;
    if (!suffixes.Accept(stem.name)) continue;
    for (const std::string_view suffix : kSuffixes) suffixes.Accept(suffix);
    if (suffixes.at_end()) return {&stem, takes_heap};
  }
  return {};
}

struct Call {
  const Binding& binding;
  CallSite site;
  std::array<Address, 6> words;

  // Null if the function has no such parameter.
  Address* operator[](char letter) {
    const std::size_t index = binding.function->parameters.find(letter);
    return index == std::string_view::npos ? nullptr : &words[index + binding.takes_heap];
  }
  [[nodiscard]] Address Make() const {
    return binding.next.Call<Address>(words[0], words[1], words[2], words[3], words[4], words[5]);
  }
};

// The size that the call asks for. It is raised in the call, so that no two blocks share a granule.
// There is no further padding, since the program can work out the size class that it gets.
std::size_t PadRequest(Call& call, bool has_block) {
  Address* count = call['c'];
  std::size_t size = 0;
  if (__builtin_mul_overflow(count != nullptr ? *count : 1, *call['s'], &size)) return SIZE_MAX;
  // Some functions free the block if its new size is 0.
  if (size < BlockTable::kGranule && (size != 0 || !has_block)) {
    *call['s'] = BlockTable::kGranule;
    if (count != nullptr) *count = 1;
  }
  return size;
}

// Whether the block can be destroyed with its arena, or goes to a cache that the program manages.
bool IsManagedByProgram(Call& call) {
  constexpr unsigned kCacheAndArenaShift = 8;
  return call.binding.takes_heap ||
         (call['f'] != nullptr && static_cast<unsigned>(*call['f']) >> kCacheAndArenaShift != 0);
}

Address AllocateAndRecord(Call& call) {
  const Address* place = call['B'] != nullptr ? call['B'] : call['R'];
  Address old = call['b'] != nullptr ? *call['b'] : 0;
  if (call['B'] != nullptr && *place != 0) old = Load(*place);
  const bool records = IsRecording();
  const ScopedRuntime runtime;  // Which an exception also ends.
  const std::optional<Block> was = ForgetBlock(PointerTo(old));
  if (!records) return call.Make();

  const std::size_t size = PadRequest(call, old != 0);
  const std::size_t kept = old == 0 ? 0 : next_allocator.usable_size(PointerTo(old));
  const Origin origin =
      CaptureOrigin(call.site, old == 0 ? EntryPoint::kMalloc : EntryPoint::kRealloc);
  SweepIfDue();
  const Address result = call.Make();
  Address begin = result;
  if (place != nullptr) begin = static_cast<int>(result) == 0 ? Load(*place) : 0;
  if (begin == 0 && size != 0 && was && call.binding.function->effect == Effect::kAllocates) {
    RestoreBlock(*was);
  }
  // The table has no place for a block that is off a word's boundary, or was not padded.
  if (begin == 0 || begin % sizeof(Address) != 0 || (size == 0 && old != 0)) return result;
  WithZeroFill(PointerTo(begin), next_allocator.usable_size(PointerTo(begin)), kept);
  const bool is_root = IsManagedByProgram(call) || this_thread.ignore_depth != 0;
  RestoreBlock({begin, size, origin.stack, origin.context,
                is_root ? BlockState::kRoot : BlockState::kLive, /*uses_slack=*/true});
  return result;
}

Address FreeAndForget(Call& call) {
  void* memory = PointerTo(*call['b']);
  Block block;
  if (!block_table.Find(*call['b'], block)) return call.Make();
  if (IsRecording() && !MayGoWithItsArena(block)) {
    ExamineAndFree(memory, 0, call.site.return_address, call.site.stack_pointer,
                   call.site.frame_pointer);
    return 0;
  }
  const ScopedRuntime runtime;
  ForgetBlock(memory);
  // The request was padded, so the program's size can name the wrong size class.
  if (call['s'] != nullptr) *call['s'] = next_allocator.usable_size(memory);
  return call.Make();
}

Address TellSize(Call& call) {
  void* memory = PointerTo(*call['b']);
  Block block;
  if (!IsRecording() || !block_table.Find(*call['b'], block)) return call.Make();
  const ScopedRuntime runtime;
  const std::size_t before = next_allocator.usable_size(memory);
  const Address result = call.Make();
  const std::size_t after = next_allocator.usable_size(memory);
  Block changed = block;
  changed.uses_slack = true;
  if (after == before) {
    block_table.Update(block, changed);
    return result;
  }
  ForgetBlock(WithZeroFill(memory, after, before));
  changed.size = after;
  RestoreBlock(changed);
  return result;
}

// The first members of mi_heap_area_t.
struct HeapArea {
  Address begin;
  std::size_t size;
};

bool ForgetBlocksInArea(const void* /*heap*/, const HeapArea* area) {
  const Range extent{area->begin, area->begin + area->size};
  block_table.ForEach(
      [extent](const Block& block) {
        if (extent.Contains(block.begin)) ForgetBlock(PointerTo(block.begin));
      },
      {AlignDown(extent.begin, BlockTable::kRegion), AlignUp(extent.end, BlockTable::kRegion)});
  return true;
}

[[gnu::noinline]] Address Dispatch(Call& call) {
  switch (call.binding.function->effect) {
    case Effect::kAllocates:
    case Effect::kAllocatesOrFrees:
      return AllocateAndRecord(call);
    case Effect::kFrees:
      return FreeAndForget(call);
    case Effect::kTellsSize:
      return TellSize(call);
    default:
      GiveBackFreedBlocks(kAllocatorWasAsked);
  }
  if (call.binding.function->effect != Effect::kDestroysHeap) return call.Make();
  const ScopedRuntime runtime;
  list_heap.Call<bool>(call.words[0], /*visit_blocks=*/false, &ForgetBlocksInArea, nullptr);
  return call.Make();
}

template <std::size_t kIndex>
Address StandIn(Address one, Address two, Address three, Address four, Address five, Address six) {
  Call call{bindings[kIndex], ThisCallSite(), {one, two, three, four, five, six}};
  return Dispatch(call);
}

template <std::size_t... kIndexes>
constexpr auto StandIns(std::index_sequence<kIndexes...> /*indexes*/) {
  return std::array{&StandIn<kIndexes>...};
}
constexpr auto kStandIns = StandIns(std::make_index_sequence<bindings.size()>());

}  // namespace

Address StandInFor(const char* name, Address function) {
  Binding binding = Recognise(name);
  if (binding.function == nullptr) return 0;
  binding.next.address = PointerTo(function);
  if (binding.function->effect == Effect::kListsHeap) {
    list_heap = binding.next;
    return 0;
  }
  if (binding_count == bindings.size()) {
    RecordFault("the program's allocator has more functions than leakgate can follow");
    return 0;
  }
  bindings[binding_count] = binding;
  return AddressOf(kStandIns[binding_count++]);
}

}  // namespace leakgate::runtime
