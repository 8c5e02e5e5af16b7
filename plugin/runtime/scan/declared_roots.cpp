#include "runtime/scan/declared_roots.hpp"

#include <algorithm>

#include "runtime/base/locks.hpp"

namespace leakgate::runtime {
namespace {

ImmortalVector<Range> declared;

}  // namespace

void DeclareRoot(Range range) {
  const ScopedLock lock(LockFor(LockName::kDeclaredRoots));
  declared.Append(range);
}

void WithdrawRoot(Range range) {
  const ScopedLock lock(LockFor(LockName::kDeclaredRoots));
  Range* found = std::find_if(declared.begin(), declared.end(), [range](Range other) {
    return other.begin == range.begin && other.end == range.end;
  });
  if (found != declared.end()) declared.Erase(found, found + 1);
}

void CopyDeclaredRoots(MappedVector<Range>& ranges) {
  const ScopedLock lock(LockFor(LockName::kDeclaredRoots));
  for (const Range range : declared) ranges.Append(range);
}

}  // namespace leakgate::runtime
