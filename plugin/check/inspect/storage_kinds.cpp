#include "check/inspect/storage_kinds.hpp"

#include "check/inspect/storage_frames.hpp"

namespace leakgate::check {

runtime::StorageKind ProveStorageKind(StackNames& names, runtime::StackId stack) {
  const model::Stack& frames = names.Frames(stack);
  const runtime::StackNode& call = runtime::stack_depot[stack];
  const model::Frame* sized_by = nullptr;
  runtime::StorageKind kind =
      LacksAllocatorsFrames(frames)
          ? StorageKindAfterCall(names.FramesAt(call.module, call.return_address()))
          : StorageKindOf(frames, sized_by);
  const bool is_table = kind.container == runtime::Container::kFlatTable;
  if (const symbols::ModuleFile* file = sized_by != nullptr ? names.FileOf(*sized_by) : nullptr) {
    kind.element_size = static_cast<std::uint32_t>(names.symbolizer().MemberTypeSize(
        *file, sized_by->offset, is_table ? "raw_hash_set<" : "deque<",
        is_table ? "slot_type" : "value_type"));
  }
  if (is_table && kind.element_size == 0) kind = {};
  kind.stack = stack;
  kind.has_no_offsets = HasNoOffsets(frames);
  return kind;
}

}  // namespace leakgate::check
