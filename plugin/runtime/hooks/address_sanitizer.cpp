#include "runtime/hooks/address_sanitizer.hpp"

#include <dlfcn.h>

#include "runtime/accounting/accounting.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/history/freed_blocks.hpp"
#include "runtime/hooks/sanitizer_calls.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/fake_stack.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/recorder/recorder.hpp"

namespace leakgate::runtime {
namespace {

// The sanitizer fills only the start of a block with its pattern, and old pointers in the rest
// would hide leaks. It maps larger blocks afresh.
void ClearRest(Range block) {
  constexpr std::size_t kFilledBytes = 4 << 10;
  constexpr std::size_t kLargestReusedBlock = 256 << 10;
  if (block.size() > kFilledBytes && block.size() <= kLargestReusedBlock) {
    ClearMemory({block.begin + kFilledBytes, block.end});
  }
}

void AfterAllocation(void* memory, std::size_t size) {
  if (!IsRecording()) return;
  CallSite site = ThisCallSite();
  EnterRuntime();
  EntryPoint entry = StepOutOfSanitizer(site);
  if (entry == EntryPoint::kNone || entry >= EntryPoint::kPthreadCreate)
    entry = EntryPoint::kMalloc;
  const Origin origin = CaptureOrigin(site, entry);
  if (settings.zero_fill.load(std::memory_order_relaxed) && this_thread.internal_depth == 0) {
    ClearRest({AddressOf(memory), AddressOf(memory) + size});
  }
  RecordBlock(entry, site.return_address, memory, size, origin);
}

void BeforeFree(void* memory) {
  Block block;
  if (!block_table.Find(AddressOf(memory), block)) return;
  if (IsRecording() && this_thread.internal_depth == 0 && ShouldExamineFree(block.stack)) {
    CallSite site = ThisCallSite();
    EnterRuntime();
    const EntryPoint entry = StepOutOfSanitizer(site);
    LeaveRuntime();
    // A block that realloc has copied was nobody's last owner. GCC moves the body of free to a
    // function without a name, which has no EntryPoint.
    if (entry == EntryPoint::kFree || entry == EntryPoint::kNone) ExamineFree(site, memory, 0);
  }
  if (Likely(!IsAccounting())) {
    block_table.Erase(AddressOf(memory));
  } else {
    const ScopedRuntime runtime;
    ForgetBlock(memory);
  }
}

// A scan reads red zones, which the sanitizer's versions of these would report.
void BypassInterceptors() {
  void* libc = dlopen(LinkMapAt(c_library.module.begin)->l_name, RTLD_LAZY | RTLD_NOLOAD);
  for (const char* name : {"bcmp", "memchr", "memcmp", "memcpy", "memmove", "memset", "strcmp",
                           "strlen", "strnlen", "strstr", "swapcontext", "makecontext"}) {
    RebindImport(*LinkMapAt(AddressOf(&sanitizer)), name, AddressOf(dlsym(libc, name)));
  }
}

bool LearnShadow(SanitizerSymbols& symbols) {
  const Address describe = symbols.Find("__asan_get_shadow_mapping");
  Address scale = 0;
  if (describe != 0)
    PointerTo<void(Address*, Address*)>(describe)(&scale, &sanitizer.shadow_offset);
  return Address{1} << scale == sizeof(Address);
}

// Takes a frame as instrumented code does, and looks for the thread-local that leads to it.
bool LearnFakeStacks(SanitizerSymbols& symbols) {
  constexpr std::size_t kFrameSize = 64;
  Address take = symbols.Find("__asan_stack_malloc_always_0");
  if (take == 0) take = symbols.Find("__asan_stack_malloc_0");
  const Address give_back = symbols.Find("__asan_stack_free_0");
  if (take == 0 || give_back == 0) return false;
  const Address frame = PointerTo<Address(std::size_t)>(take)(kFrameSize);
  if (frame == 0) return true;
  const Range storage = ThreadStorage(pthread_self());
  for (Address place = storage.begin; place < storage.end; place += sizeof(Address)) {
    if (Load(place) >= frame) continue;
    ForEachFakeFrame(Load(place), [&](Range extent, Address /*real_frame*/) {
      if (extent.end == frame + kFrameSize) sanitizer.fake_stack_slot = place - pthread_self();
    });
  }
  PointerTo<void(Address, std::size_t)>(give_back)(frame, kFrameSize);
  return sanitizer.fake_stack_slot != 0;
}

template <typename Function>
void Choose(Function*& function, Address code) {
  if (code != 0) function = PointerTo<Function>(code);
}

}  // namespace

bool ObserveAddressSanitizer(SanitizerSymbols& symbols) {
  using Install = int(void (*)(void*, std::size_t), void (*)(void*));
  const Address install = symbols.Find("__sanitizer_install_malloc_and_free_hooks");
  if (install == 0 || symbols.FindInterceptor("malloc") == 0 || !LearnShadow(symbols) ||
      !LearnFakeStacks(symbols))
    return false;
  // A static runtime may lack operator new, and our own must then take its memory from there.
  NextAllocator& next = next_allocator;
  next.ForEachFunction([&](auto& function, const char* symbol) {
    Choose(function, symbols.FindInterceptor(symbol));
  });
  next.smallest_request = 1;
  next.module = {};
  settings.quarantine.store(false);
  BypassInterceptors();
  return PointerTo<Install>(install)(AfterAllocation, BeforeFree) != 0;
}

}  // namespace leakgate::runtime
