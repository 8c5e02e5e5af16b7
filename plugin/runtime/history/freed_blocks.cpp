#include "runtime/history/freed_blocks.hpp"

#include <optional>

#include "runtime/blocks/block_table.hpp"
#include "runtime/history/exceptions.hpp"
#include "runtime/history/last_holders.hpp"
#include "runtime/process/memory_reader.hpp"

namespace leakgate::runtime {
namespace {

// An owner points to the start of its block, or past the element count of a `new T[n]`.
bool FindOwned(Address pointer, Block& block) {
  return pointer - BlockTable::kLowestBlock <= kAddressMask &&
         (block_table.Find(pointer, block) ||
          (pointer % SmallHeap::kAlignment != 0 &&
           block_table.Find(pointer - sizeof(Address), block) && block.stack != kEmptyStack &&
           stack_depot[block.stack].entry() == EntryPoint::kNewArray));
}

void CountExaminedFree(StackId stack) {
  if (settings.examines_every_free.load(std::memory_order_relaxed)) return;
  if (++this_thread.heap->ExaminedFrees(stack) == kMostExaminedFrees) {
    last_epoch_with_unexamined_frees.store(current_epoch.load(), std::memory_order_relaxed);
  }
}

}  // namespace

bool ExamineFreedBlock(const Block& block, std::size_t deleted_size, const CallSite& site) {
  if (this_thread.heap == nullptr && RenewThreadHeapState() == nullptr) return false;
  CountExaminedFree(block.stack);
  // What is lost before the first scope fails nothing.
  if (block.context == kNoContext || current_epoch.load(std::memory_order_relaxed) == kFirstEpoch)
    return false;
  const std::size_t most_bytes =
      settings.examines_every_free.load(std::memory_order_relaxed) ? 1 << 20 : 2 << 10;
  const Range contents =
      ReadableStartOfBlock(
          {block.begin, block.begin + std::min(block.size, most_bytes + kLeastPage)})
          .ClippedTo({0, block.begin + most_bytes});

  if (const std::optional<ExceptionHeader> header = ExceptionIn(contents)) {
    RecordException(block, *header, CaptureOrigin(site, EntryPoint::kFree).stack);
    return false;
  }
  const auto word_at = [contents](Address at) {
    return at >= contents.begin && at + sizeof(Address) <= contents.end ? Load(at) : 0;
  };
  StackId free_stack = kEmptyStack;
  for (Address at = contents.begin; at + sizeof(Address) <= contents.end; at += sizeof(Address)) {
    Block target;
    if (!FindOwned(Load(at), target) || target.begin == block.begin || target.context == kNoContext)
      continue;
    if (free_stack == kEmptyStack) {
      free_stack = CaptureNativeOrigin(site, EntryPoint::kFree, settings.beside_jvm.load()).stack;
    }
    RecordLastHolder(target,
                     {block.stack,
                      free_stack,
                      static_cast<std::uint32_t>(std::min<std::size_t>(block.size, UINT32_MAX)),
                      static_cast<std::uint32_t>(deleted_size),
                      static_cast<std::uint32_t>(at - block.begin),
                      Load(block.begin),
                      {word_at(at - sizeof(Address)), word_at(at + sizeof(Address))}});
  }
  return free_stack != kEmptyStack;
}

}  // namespace leakgate::runtime
