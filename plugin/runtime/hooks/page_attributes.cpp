// Hooks for the calls that can alter pages inside a block. See blocks/altered_pages.hpp.
#include <sys/mman.h>

#include "runtime/blocks/altered_pages.hpp"
#include "runtime/hooks/hook.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_mprotect, mprotect);
LEAKGATE_NEXT(next_pkey_mprotect, pkey_mprotect);
LEAKGATE_NEXT(next_mlock, mlock);
LEAKGATE_NEXT(next_mlock2, mlock2);
LEAKGATE_NEXT(next_madvise, madvise);

template <typename... Rest>
int AlterPages(const NextFunction& next, Address begin, std::size_t size, Rest... rest) {
  if (ShouldTrack()) NoteAlteredPages({begin, begin + size});
  return next.Call<int>(begin, size, rest...);
}

}  // namespace

LEAKGATE_HOOK(mprotect, int, Mprotect, (Address begin, std::size_t size, int protection)) {
  return AlterPages(next_mprotect, begin, size, protection);
}

LEAKGATE_HOOK(pkey_mprotect, int, PkeyMprotect,
              (Address begin, std::size_t size, int protection, int key)) {
  return AlterPages(next_pkey_mprotect, begin, size, protection, key);
}

LEAKGATE_HOOK(mlock, int, Mlock, (Address begin, std::size_t size)) {
  return AlterPages(next_mlock, begin, size);
}

LEAKGATE_HOOK(mlock2, int, Mlock2, (Address begin, std::size_t size, unsigned flags)) {
  return AlterPages(next_mlock2, begin, size, flags);
}

LEAKGATE_HOOK(madvise, int, Madvise, (Address begin, std::size_t size, int advice)) {
  const bool is_harmless =
      advice <= MADV_DONTNEED || advice == MADV_FREE || advice == MADV_HUGEPAGE;
  if (!is_harmless) return AlterPages(next_madvise, begin, size, advice);
  EnsureStarted();
  return next_madvise.Call<int>(begin, size, advice);
}

}  // namespace leakgate::runtime
