#include "runtime/unwind/portable_unwinder.hpp"

#include <algorithm>

#include "runtime/unwind/system_unwinder.hpp"

// Boost calls these two by name.
#define _Unwind_Backtrace leakgate::runtime::WalkStack
#define _Unwind_GetIP leakgate::runtime::system_unwinder.get_program_counter
#include <boost/stacktrace/safe_dump_to.hpp>

namespace leakgate::runtime {

std::size_t UnwindWithBoost(Address innermost, Address* frames, std::size_t depth) {
  Address* end = frames;
  if (!system_unwinder.module.Contains(innermost)) {
    end += boost::stacktrace::safe_dump_to(frames, (depth + kOwnFramesAllowance) * sizeof(Address));
  }
  end = std::find(frames, end, 0);
  const Address* first = std::find(frames, end, innermost);
  if (first == end) {
    frames[0] = innermost;
    return 1;
  }
  const std::size_t count = std::min<std::size_t>(end - first, depth);
  std::memmove(frames, first, count * sizeof(Address));
  return count;
}

}  // namespace leakgate::runtime
