#include "attach/allocator_hooks.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "attach/detours.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/recorder/recorder.hpp"
#include "runtime/unwind/rule_cache.hpp"

namespace leakgate::attach {
namespace {

using runtime::Address;
using runtime::Block;
using runtime::EntryPoint;
using Arguments = std::array<Address, 4>;

enum class Role : std::uint8_t {
  kAllocates,
  kAllocatesZeroed,  // The size is the product of the first two arguments.
  kAllocatesInto,    // posix_memalign.
  kReallocates,
  kFrees,
  kResizesInPlace,
  kSetsSignalStack,
};

struct Hooked {
  const char* name;
  Role role;
  EntryPoint entry = EntryPoint::kNone;
  std::size_t size_argument = 0;
};

// A block from a function that is not listed is only missed, but one freed by such a function would
// keep its record.
constexpr std::array kHooked{
    Hooked{"malloc", Role::kAllocates, EntryPoint::kMalloc},
    Hooked{"free", Role::kFrees},
    Hooked{"calloc", Role::kAllocatesZeroed, EntryPoint::kCalloc},
    Hooked{"realloc", Role::kReallocates, EntryPoint::kRealloc, 1},
    Hooked{"memalign", Role::kAllocates, EntryPoint::kMemalign, 1},
    Hooked{"aligned_alloc", Role::kAllocates, EntryPoint::kAlignedAlloc, 1},
    Hooked{"posix_memalign", Role::kAllocatesInto, EntryPoint::kPosixMemalign, 2},
    Hooked{"sigaltstack", Role::kSetsSignalStack},
    // The rest are hooked only in the library of malloc. Any other library's call malloc and free.
    Hooked{"free_sized", Role::kFrees},
    Hooked{"free_aligned_sized", Role::kFrees},
    Hooked{"mallocx", Role::kAllocates, EntryPoint::kMalloc},
    Hooked{"rallocx", Role::kReallocates, EntryPoint::kRealloc, 1},
    Hooked{"xallocx", Role::kResizesInPlace},
    Hooked{"dallocx", Role::kFrees},
    Hooked{"sdallocx", Role::kFrees},
    Hooked{"_Znwm", Role::kAllocates, EntryPoint::kNew},
    Hooked{"_Znam", Role::kAllocates, EntryPoint::kNewArray},
    Hooked{"_ZnwmRKSt9nothrow_t", Role::kAllocates, EntryPoint::kNewNothrow},
    Hooked{"_ZnamRKSt9nothrow_t", Role::kAllocates, EntryPoint::kNewArrayNothrow},
    Hooked{"_ZnwmSt11align_val_t", Role::kAllocates, EntryPoint::kAlignedNew},
    Hooked{"_ZnamSt11align_val_t", Role::kAllocates, EntryPoint::kAlignedNewArray},
    Hooked{"_ZdlPv", Role::kFrees},
    Hooked{"_ZdaPv", Role::kFrees},
    Hooked{"_ZdlPvm", Role::kFrees},
    Hooked{"_ZdaPvm", Role::kFrees},
    Hooked{"_ZdlPvRKSt9nothrow_t", Role::kFrees},
    Hooked{"_ZdaPvRKSt9nothrow_t", Role::kFrees},
    Hooked{"_ZdlPvSt11align_val_t", Role::kFrees},
    Hooked{"_ZdaPvSt11align_val_t", Role::kFrees},
    Hooked{"_ZdlPvmSt11align_val_t", Role::kFrees},
    Hooked{"_ZdaPvmSt11align_val_t", Role::kFrees},
    Hooked{"_ZdlPvSt11align_val_tRKSt9nothrow_t", Role::kFrees},
    Hooked{"_ZdaPvSt11align_val_tRKSt9nothrow_t", Role::kFrees},
};
constexpr std::size_t kHookedAnywhere = 8;

// Set once, before the first hook is called.
std::array<Address (*)(Address, Address, Address, Address), kHooked.size()> originals;
std::size_t (*usable_size)(Address) = nullptr;
// glibc's free chunks point to the chunk after a block, which starts inside that block's last word.
// Other allocators get the size unchanged, since the program may tell it to them again at the free.
std::size_t padding = 0;
const std::vector<Detour>* all_detours = nullptr;

std::atomic<bool> are_hooks_in{false};

using StackBits = std::array<std::atomic<std::uint64_t>, (1U << runtime::kStackIdBits) / 64>;
StackBits* stacks_with_unseen_frees = nullptr;

// All memory that is not a recorded block counts as a root, so the pointers that are left in freed
// memory would hide leaks.
void ClearBeforeFree(Address block) {
  constexpr std::size_t kMostCleared = 64 << 10;
  if (usable_size == nullptr || !runtime::IsRecording()) return;
  // Never the size in a record, which may be that of an earlier block at this address.
  std::memset(runtime::PointerTo(block), 0, std::min(usable_size(block), kMostCleared));
}

[[gnu::always_inline]] inline void Record(Address begin, std::size_t size, EntryPoint entry,
                                          runtime::Origin origin) {
  // The table has room for one block in each granule, and Find gives that even if it is another.
  Block other;
  runtime::block_table.Find(begin, other);
  const bool overlaps =
      other.begin == begin || (other.begin < begin + size && begin < runtime::ExtentOf(other).end);
  if (overlaps) {
    NoteUnseenFree(other.stack);
    runtime::block_table.Erase(other.begin);
  }
  if (origin.stack != runtime::kEmptyStack && (overlaps || other.begin == 0)) {
    runtime::RecordBlock(entry, 0, runtime::PointerTo(begin), size, origin);
  }
}

template <std::size_t kIndex>
[[gnu::always_inline]] inline Address CallOriginal(const Arguments& arguments) {
  return originals[kIndex](arguments[0], arguments[1], arguments[2], arguments[3]);
}

runtime::Origin OriginOfCall(const runtime::CallSite& site, EntryPoint entry) {
  if (!runtime::IsTracking() || runtime::this_thread.internal_depth != 0 || AreStacksUsedUp()) {
    return {};
  }
  // The loader allocates a library's record before it maps the library, perhaps where another was.
  if (runtime::c_library.loader.Contains(site.return_address)) runtime::ForgetUnloadedCode();
  return runtime::CaptureOrigin(site, entry);
}

template <std::size_t kIndex>
[[gnu::always_inline]] inline Address Allocate(const runtime::CallSite& site, Arguments arguments) {
  constexpr Hooked kFunction = kHooked[kIndex];
  std::size_t size = arguments[kFunction.size_argument];
  if (kFunction.role == Role::kAllocatesZeroed &&
      __builtin_mul_overflow(size, arguments[1], &size)) {
    return CallOriginal<kIndex>(arguments);
  }
  const runtime::ScopedRuntime in_runtime;
  const runtime::Origin origin = OriginOfCall(site, kFunction.entry);
  if (origin.context != runtime::kNoContext && size != 0 && size + padding > size) {
    arguments[kFunction.size_argument] = size + padding;
    if (kFunction.role == Role::kAllocatesZeroed) arguments[1] = 1;
  }
  // If it fails, the block stays without a record, and so counts as held.
  if (kFunction.role == Role::kReallocates) runtime::ForgetBlock(runtime::PointerTo(arguments[0]));
  const Address result = CallOriginal<kIndex>(arguments);
  Address block = result;
  if (kFunction.role == Role::kAllocatesInto) {
    block = static_cast<int>(result) == 0 ? runtime::Load(arguments[0]) : 0;
  }
  if (block == 0) return result;
  Record(block, size, kFunction.entry, origin);
  return result;
}

// Takes four words, which is as many as any hooked function has.
template <std::size_t kIndex>
Address StandIn(Address first, Address second, Address third, Address fourth) {
  constexpr Role kRole = kHooked[kIndex].role;
  const Arguments arguments{first, second, third, fourth};
  if (!are_hooks_in.load(std::memory_order_relaxed)) return CallOriginal<kIndex>(arguments);
  if constexpr (kRole < Role::kFrees) {
    if (!runtime::this_thread.in_runtime)
      return Allocate<kIndex>(runtime::ThisCallSite(), arguments);
    if (kRole == Role::kReallocates) runtime::ForgetBlock(runtime::PointerTo(first));
  } else if (first != 0) {
    // Only the kernel may hold a signal stack. Without its record, it is never called lost.
    runtime::ForgetBlock(kRole == Role::kSetsSignalStack ? runtime::PointerTo<stack_t>(first)->ss_sp
                                                         : runtime::PointerTo(first));
    if (kRole == Role::kFrees) ClearBeforeFree(first);
  }
  return CallOriginal<kIndex>(arguments);
}

template <std::size_t... kIndexes>
std::array<Address, kHooked.size()> StandIns(std::index_sequence<kIndexes...> /*indexes*/) {
  return {runtime::AddressOf(&StandIn<kIndexes>)...};
}

// The definition that the loader binds calls to. dlsym could give a program's stub instead.
Detour FirstDefinition(const char* name) {
  Detour found{nullptr, name, 0, 0};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* argument) {
        auto& detour = *static_cast<Detour*>(argument);
        detour.library = runtime::LinkMapAt(runtime::AddressOf(info->dlpi_phdr));
        if (detour.library == nullptr) return 0;
        const runtime::DynamicSection section(*detour.library);
        section.ForEachFunctionNamed(
            detour.name, [&](const auto& symbol) { detour.from = section.TargetOf(symbol); });
        return detour.from != 0 ? 1 : 0;
      },
      &found);
  return found.from != 0 ? found : Detour{nullptr, name, 0, 0};
}

void RequireOrdinaryAllocator(const link_map* library) {
  if (library == nullptr || library == runtime::FirstModule()) {
    throw std::runtime_error(
        "its allocator is linked into the program, whose calls to it cannot be seen. Link the "
        "allocator as a shared library");
  }
  const runtime::DynamicSection section(*library);
  if (section.Defines("leakgate_begin_run")) {
    throw std::runtime_error("it runs with libleakgate.so already. Use `leakgate run --snapshots`");
  }
  if (section.Defines("__sanitizer_print_stack_trace")) {
    throw std::runtime_error("it runs with a sanitizer, whose allocator cannot be recorded");
  }
}

std::vector<Detour> FindAllocator() {
  const link_map* allocator = FirstDefinition("malloc").library;
  RequireOrdinaryAllocator(allocator);
  constexpr std::size_t kPastNextHeader = sizeof(Address) + 1;
  if (allocator == runtime::LinkMapAt(runtime::c_library.module.begin)) padding = kPastNextHeader;
  if (const Detour size = FirstDefinition("malloc_usable_size"); size.library == allocator) {
    usable_size = runtime::PointerTo<std::size_t(Address)>(size.from);
  }
  const auto stand_ins = StandIns(std::make_index_sequence<kHooked.size()>());
  std::vector<Detour> detours;
  for (std::size_t index = 0; index < kHooked.size(); ++index) {
    Detour detour = FirstDefinition(kHooked[index].name);
    const bool is_alias = std::any_of(detours.begin(), detours.end(),
                                      [&](const Detour& each) { return each.from == detour.from; });
    if (detour.from == 0 || is_alias || (index >= kHookedAnywhere && detour.library != allocator)) {
      continue;
    }
    originals[index] = runtime::PointerTo<Address(Address, Address, Address, Address)>(detour.from);
    detour.to = stand_ins[index];
    detours.push_back(detour);
  }
  return detours;
}

}  // namespace

void HookAllocator() {
  if (stacks_with_unseen_frees == nullptr)
    stacks_with_unseen_frees = runtime::MapZeroed<StackBits>();
  if (stacks_with_unseen_frees == nullptr) throw std::runtime_error("it has run out of memory");
  runtime::DropPages(runtime::RangeOf(*stacks_with_unseen_frees));
  if (all_detours == nullptr) all_detours = new std::vector<Detour>(FindAllocator());
  are_hooks_in.store(true);
  if (!Divert(*all_detours)) {
    throw std::runtime_error("the system does not let it change its import tables (mprotect)");
  }
}

void UnhookAllocator() {
  SilenceAllocatorHooks();
  if (all_detours == nullptr) return;
  std::vector<Detour> ways_back = *all_detours;
  for (Detour& detour : ways_back) std::swap(detour.from, detour.to);
  Divert(ways_back);
}

void SilenceAllocatorHooks() { are_hooks_in.store(false); }

void NoteUnseenFree(runtime::StackId stack) {
  (*stacks_with_unseen_frees)[stack / 64].fetch_or(std::uint64_t{1} << stack % 64);
}

bool HasUnseenFrees(runtime::StackId stack) {
  return ((*stacks_with_unseen_frees)[stack / 64].load() >> stack % 64 & 1) != 0;
}

bool AreStacksUsedUp() {
  constexpr runtime::StackId kMostFrames = 2 << 20;
  return runtime::stack_depot.last() > kMostFrames;
}

}  // namespace leakgate::attach
