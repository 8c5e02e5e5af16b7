#include "runtime/unwind/caller_frames.hpp"

#include "runtime/process/safepoint.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {
namespace {

struct Search {
  Address frame;
  CallerState* state;
};

_Unwind_Reason_Code VisitFrame(_Unwind_Context* context, void* argument) {
  const auto& search = *static_cast<Search*>(argument);
  const Address stack_pointer = system_unwinder.get_stack_pointer(context);
  if (stack_pointer <= search.frame) return _URC_NO_REASON;
  search.state->stack_pointer = stack_pointer;
  for (std::size_t index = 0; index < kPreservedRegisters.size(); ++index) {
    search.state->registers[index] =
        system_unwinder.get_register(context, kPreservedRegisters[index]);
  }
  return _URC_END_OF_STACK;
}

struct FunctionSearch {
  Address function;
  Address stack_pointer;
};

_Unwind_Reason_Code VisitFunction(_Unwind_Context* context, void* argument) {
  auto& search = *static_cast<FunctionSearch*>(argument);
  if (system_unwinder.get_function(context) != search.function) return _URC_NO_REASON;
  search.stack_pointer = system_unwinder.get_stack_pointer(context);
  return _URC_END_OF_STACK;
}

}  // namespace

const void* FrameOf(const void* function) {
  // A signal handler has interrupted a hook, which may hold a lock that the walk needs.
  if (this_thread.in_runtime) return nullptr;
  FunctionSearch search{AddressOf(function), 0};
  const ScopedRuntime runtime;
  WalkStack(VisitFunction, &search);
  return PointerTo(search.stack_pointer);
}

void UnwindToCallerOf(const void* frame, CallerState& state) {
  Search search{AddressOf(frame), &state};
  WalkStack(VisitFrame, &search);
}

}  // namespace leakgate::runtime
