#include "jvm/origins/last_java_stack.hpp"

#include <pthread.h>

#include <array>
#include <cstring>
#include <mutex>

#include "runtime/process.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;
using runtime::Range;

// One cache for the process. A thread that finds it locked goes without.
struct LastStack {
  std::mutex mutex;
  Range memory;
  runtime::StackId stack = runtime::kEmptyStack;
  std::array<char, 64 << 10> bytes{};
} last;

}  // namespace

Range JavaPartOfStack(runtime::StackId native) {
  const runtime::ThreadHeapState* state = runtime::this_thread.heap;
  const Address begin = state == nullptr ? 0 : state->trace.OutermostStackPointer(native);
  if (begin == 0) return {};
  for (const Address top :
       {runtime::ThreadStorage(pthread_self()).begin, runtime::c_library.main_stack_top}) {
    if (top - begin <= last.bytes.size()) return {begin, top};
  }
  return {};
}

runtime::StackId RecallJavaStack(Range memory) {
  const std::unique_lock lock(last.mutex, std::try_to_lock);
  const bool is_same =
      lock.owns_lock() && !memory.empty() && memory.begin == last.memory.begin &&
      memory.end == last.memory.end &&
      std::memcmp(last.bytes.data(), runtime::PointerTo(memory.begin), memory.size()) == 0;
  return is_same ? last.stack : runtime::kEmptyStack;
}

void RememberJavaStack(Range memory, runtime::StackId stack) {
  const std::unique_lock lock(last.mutex, std::try_to_lock);
  if (!lock.owns_lock() || memory.empty()) return;
  last.memory = memory;
  last.stack = stack;
  std::memcpy(last.bytes.data(), runtime::PointerTo(memory.begin), memory.size());
}

}  // namespace leakgate::jvm
