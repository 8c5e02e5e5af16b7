// Prints the stack of a double or invalid free, before the runtime aborts the program.
#include <fmt/format.h>

#include <cstdio>
#include <string>

#include "check/inspect/inspector.hpp"
#include "check/inspect/internal_work.hpp"
#include "check/inspect/process_arguments.hpp"
#include "check/program/roomy_stack.hpp"
#include "formats/console/finding_text.hpp"
#include "model/stacks/user_stack.hpp"
#include "runtime/hooks.hpp"

namespace leakgate::check {
namespace {

// The message has the wording of glibc's, because users' death tests match it.
void Describe(const runtime::BadFree& bad) {
  std::fprintf(stderr, "leakgate: free(): %s: %p\n",
               bad.is_double ? "double free detected" : "invalid pointer",
               runtime::PointerTo(bad.pointer));
  static std::atomic<bool> is_dying{false};
  if (is_dying.exchange(true)) return;
  const InternalWork work;
  CallOnRoomyStack(nullptr, [&bad](const void* /*frame*/) {
    StackNames names(NameJavaFrame);
    const formats::StackStyle style{runtime::settings.depth.load(), WorkingDirectory()};
    std::fputs(formats::DescribeFrames(model::UserFrames(names.Frames(bad.stack)), style).c_str(),
               stderr);
  });
}

__attribute__((constructor)) void DescribeBadFrees() { runtime::describe_bad_free = Describe; }

}  // namespace
}  // namespace leakgate::check
