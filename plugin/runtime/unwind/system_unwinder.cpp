#include "runtime/unwind/system_unwinder.hpp"

#include "runtime/platform/processor.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/unwind/readable_stack.hpp"
#include "runtime/unwind/rule_cache.hpp"

namespace leakgate::runtime {
namespace {

struct Walk {
  _Unwind_Trace_Fn visit;
  void* argument;
  ReadableStack stack;
};

// Whether libgcc can safely step to the caller. It reads the next return address unchecked and, if
// no unwind table covers that address, the code there too.
bool LeadsToCode(_Unwind_Context* context, Address return_address, ReadableStack& stack) {
  if constexpr (!kHasFastUnwinder) return true;
  const FrameRule rule = RuleOfProcess(return_address);
  if (rule.kind() == FrameRule::Kind::kInexpressible ||
      rule.kind() == FrameRule::Kind::kOutermost) {
    return true;
  }
  const Address* base = stack.BaseOf(rule, system_unwinder.get_stack_pointer(context),
                                     system_unwinder.get_register(context, kFramePointerRegister));
  return base != nullptr && (ModuleAt(base[-1] - 1) != kNoModule || CanRead(base[-1]));
}

_Unwind_Reason_Code VisitAndLookAhead(_Unwind_Context* context, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  const _Unwind_Reason_Code verdict = walk.visit(context, walk.argument);
  if (verdict != _URC_NO_REASON) return verdict;
  // After a signal, `place` is the next instruction to run, not a return address.
  int was_interrupted = 0;
  const Address place = system_unwinder.get_place(context, &was_interrupted);
  const Address return_address = place + (was_interrupted != 0 ? 1 : 0);
  const bool goes_on = ModuleAt(return_address - 1) != kNoModule &&
                       (was_interrupted != 0 || LeadsToCode(context, return_address, walk.stack));
  return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

_Unwind_Reason_Code WalkStack(_Unwind_Trace_Fn visit, void* argument) {
  Walk walk{visit, argument, ReadableStack(AddressOf(__builtin_frame_address(0)))};
  return system_unwinder.backtrace(VisitAndLookAhead, &walk);
}

}  // namespace leakgate::runtime
