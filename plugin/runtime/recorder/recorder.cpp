#include "runtime/recorder/recorder.hpp"

#include "runtime/accounting/accounting.hpp"
#include "runtime/base/unused_stack.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/own_blocks.hpp"
#include "runtime/history/freed_blocks.hpp"
#include "runtime/process/tasks.hpp"
#include "runtime/recorder/stack_collection.hpp"

namespace leakgate::runtime {

void PrepareRecorder() {
  NoteEmulatorTasks();
  PrepareThreadRecords();
}

void RecordAllocation(const CallSite& site, EntryPoint entry, void* memory, std::size_t size) {
  if (memory == nullptr || !IsRecording()) return;
  EnterRuntime();
  RecordBlock(entry, site.return_address, memory, size, CaptureOrigin(site, entry));
}

void RecordFree(const CallSite& site, void* memory, std::size_t deleted_size) {
  if (memory == nullptr) return;
  ExamineFree(site, memory, deleted_size);
  const ScopedRuntime runtime;
  ForgetBlock(memory);
}

void* RecordBlock(EntryPoint entry, Address caller, void* memory, std::size_t size, Origin origin) {
  if (Likely(memory != nullptr)) {
    Block block{AddressOf(memory), size, origin.stack, origin.context};
    if (this_thread.ignore_depth != 0) block.state = BlockState::kRoot;
    if (this_thread.internal_depth != 0 && MakesOwnBlock(entry, caller))
      block.state = BlockState::kOwn;
    block_table.Insert(block);
    if (IsAccounting()) AccountAllocation(block.begin);
    if (Unlikely(stack_depot.IsCollectionDue()) && this_thread.internal_depth == 0) CollectStacks();
  }
  // The compiler copies addresses through them, and a worker may never overwrite them again.
  ClearScratchVectors();
  LeaveRuntime();
  return memory;
}

void ExamineFree(const CallSite& site, void* memory, std::size_t deleted_size) {
  Block block;
  if (!IsRecording() || this_thread.internal_depth != 0 ||
      !block_table.Find(AddressOf(memory), block) || !ShouldExamineFree(block.stack)) {
    return;
  }
  const ScopedRuntime runtime;
  // Copies of the pointers that it met could hide the very leaks that they are to explain.
  if (ExamineFreedBlock(block, deleted_size, site)) ClearUnusedStack<512>();
}

std::optional<Block> ForgetBlock(void* memory) {
  Block block;
  if (!block_table.Find(AddressOf(memory), block)) return std::nullopt;
  if (IsAccounting()) AccountFree(block);
  block_table.Erase(block.begin);
  return block;
}

void RestoreBlock(const Block& block) {
  block_table.Insert(block);
  if (IsAccounting()) AccountAllocation(block.begin);
}

}  // namespace leakgate::runtime
