#include "check/children/death_test.hpp"

#include <unistd.h>

#include "formats/io/this_process.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

struct ForkSearch {
  bool has_reached_fork = false;
  runtime::Address call = 0;
};

// The stack has leakgate's frames, then the C library's, and then the caller of fork.
_Unwind_Reason_Code FindCallOfFork(_Unwind_Context* context, void* argument) {
  auto& search = *static_cast<ForkSearch*>(argument);
  const runtime::Address call = runtime::system_unwinder.get_program_counter(context) - 1;
  const bool is_in_c_library = runtime::c_library.module.Contains(call);
  if (search.has_reached_fork && !is_in_c_library) {
    search.call = call;
    return _URC_END_OF_STACK;
  }
  search.has_reached_fork |= is_in_c_library;
  return _URC_NO_REASON;
}

}  // namespace

// A death test captures standard error first. A test can do that too, so the caller of fork
// decides, if it has a name.
bool IsForkOfDeathTest(StackNames& names) {
  if (!model::Contains(formats::TargetOfDescriptor(STDERR_FILENO), "captured_stream."))
    return false;
  ForkSearch search;
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::WalkStack(FindCallOfFork, &search);
  }
  const runtime::ModuleId module = RecordModuleAt(search.call);
  if (module == runtime::kNoModule) return true;
  const model::Frame& caller =
      names.symbolizer()
          .Frames(names.FileOf(module), search.call - runtime::GetModule(module).bias)
          .front();
  return caller.function.empty() || model::RoleOf(caller) == model::FrameRole::kFramework;
}

}  // namespace leakgate::check
