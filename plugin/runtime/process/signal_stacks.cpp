#include "runtime/process/signal_stacks.hpp"

#include <sys/mman.h>

#include "runtime/platform/kernel.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kSignalStackSize = 256 << 10;

}  // namespace

void ProvideSignalStack() {
  ThreadRecord* record = ThisThreadRecord();
  if (record == nullptr || (kernel::SignalStack().ss_flags & SS_DISABLE) == 0) return;
  if (record->spare_signal_stack == 0) {
    // Not MapPages: a thread can do without, so a failure here is no fault.
    const long pages = kernel::Map(0, kSignalStackSize, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK);
    if (IsSystemError(pages)) return;
    record->spare_signal_stack = pages;
  }
  kernel::SetSignalStack({PointerTo(record->spare_signal_stack), 0, kSignalStackSize});
}

void HideSpareSignalStack(stack_t& reported) {
  if (this_thread.record != nullptr &&
      AddressOf(reported.ss_sp) == this_thread.record->spare_signal_stack) {
    reported = {nullptr, SS_DISABLE, 0};
  }
}

Range UsedPartOfSpareSignalStack(Address stack_pointer) {
  Range used;
  ForEachThreadRecord([&](const ThreadRecord& record) {
    const Range stack{record.spare_signal_stack, record.spare_signal_stack + kSignalStackSize};
    if (stack.begin != 0 && stack.Contains(stack_pointer)) used = {stack_pointer, stack.end};
  });
  return used;
}

}  // namespace leakgate::runtime
