#include "check/prebuilt/runner_frames.hpp"

#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

_Unwind_Reason_Code AddCall(_Unwind_Context* context, void* argument) {
  auto& stack = *static_cast<EventStack*>(argument);
  stack.calls[stack.size++] = {
      runtime::system_unwinder.get_stack_pointer(context),
      runtime::system_unwinder.get_program_counter(context) & runtime::kAddressMask};
  return stack.size == stack.calls.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool PassesThrough(runtime::StackId stack, runtime::Address return_address) {
  for (; stack != runtime::kEmptyStack; stack = runtime::stack_depot[stack].caller) {
    if (runtime::stack_depot[stack].return_address() == return_address) return true;
  }
  return false;
}

}  // namespace

EventStack CaptureEventStack() {
  EventStack stack;
  const runtime::ScopedRuntime in_runtime;
  runtime::WalkStack(AddCall, &stack);
  return stack;
}

std::optional<SenderFrame> FindSender(const EventStack& first, const EventStack& second) {
  // From the outside in. The stacks may have been cut off at different frames.
  const EventStack::Call* shared = nullptr;
  for (std::size_t left = first.size, right = second.size; left != 0 && right != 0;) {
    const EventStack::Call& earlier = first.calls[left - 1];
    const EventStack::Call& later = second.calls[right - 1];
    if (earlier.stack_pointer == later.stack_pointer &&
        earlier.return_address == later.return_address) {
      shared = &later;
    } else if (shared != nullptr) {
      return SenderFrame{later.return_address,
                         runtime::PointerTo(later.stack_pointer - sizeof(runtime::Address)),
                         runtime::PointerTo(shared->stack_pointer)};
    }
    if (earlier.stack_pointer >= later.stack_pointer) --left;
    if (later.stack_pointer >= earlier.stack_pointer) --right;
  }
  return std::nullopt;
}

void ExcuseBlocksOfEvent(Inspector& inspector, const SenderFrame& sender) {
  if (!inspector.scopes.AnyIsOpen()) return;
  runtime::MappedVector<runtime::Block> survivors;
  inspector.scopes.CollectSurvivors({&inspector.scopes.Innermost()}, survivors);
  runtime::StackId other_stack = runtime::kEmptyStack;  // Neighbours mostly share their stack.
  for (const runtime::Block& block : survivors) {
    if (block.stack != other_stack && PassesThrough(block.stack, sender.return_address)) {
      SetState(block, runtime::BlockState::kSettled);
    } else {
      other_stack = block.stack;
    }
  }
}

}  // namespace leakgate::check
