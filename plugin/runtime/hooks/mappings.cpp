#include "runtime/handles/mappings.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "runtime/base/pages.hpp"
#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/handle_origin.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/unwind/rule_cache.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_mmap, mmap);
LEAKGATE_NEXT(next_mmap64, mmap64);
LEAKGATE_NEXT(next_munmap, munmap);
LEAKGATE_NEXT(next_mremap, mremap);
LEAKGATE_NEXT(next_syscall, syscall);

constexpr Word kFailed = -1;

Range PagesAt(Word address, Word size) {
  const auto begin = static_cast<Address>(address);
  return {begin, begin + AlignUp(size, PageSize())};
}

// The allocator's mappings are not recorded: as roots, they would make the whole heap reachable.
bool IsProgramCall(const CallSite& site) {
  return ShouldTrack() && !next_allocator.module.Contains(site.return_address);
}

template <typename Call>
Word Map(const CallSite& site, Word size, Word flags, Call call) {
  WakeUpFor(site.return_address);
  if (!IsProgramCall(site)) return call();
  const ScopedRuntime runtime;
  const Origin origin = CaptureHandleOrigin(site, EntryPoint::kMmap);
  const Word address = call();
  if (address == kFailed) return address;
  // MAP_FIXED inside one of the program's mappings takes no new addresses, so the old record stays.
  const Range pages = PagesAt(address, size);
  if ((flags & MAP_FIXED) == 0 || !IsInsideProgramMapping(pages)) {
    RecordMapping({pages, origin, (flags & MAP_ANONYMOUS) == 0});
  }
  ForgetUnloadedCode();
  return address;
}

template <typename Call>
Word Unmap(Word address, Word size, Call call) {
  const Range pages = PagesAt(address, size);
  if (!ShouldTrack() || pages.empty() || pages.begin % PageSize() != 0) return call();
  const ScopedRuntime runtime;
  // Forget before unmapping, because another thread can be given the address at once.
  ForgetMappings(pages);
  return call();
}

template <typename Call>
Word Remap(const CallSite& site, Word old_address, Word old_size, Word size, Call call) {
  if (!IsProgramCall(site)) return call();
  const ScopedRuntime runtime;
  const Origin origin = CaptureHandleOrigin(site, EntryPoint::kMremap);
  const Range old_pages = PagesAt(old_address, old_size);
  const bool known = !old_pages.empty() && ForgetMappings(old_pages);
  const Word address = call();
  if (address != kFailed) {
    RecordMapping({PagesAt(address, size), origin});
  } else if (known) {
    RecordMapping({old_pages, origin});
  }
  return address;
}

}  // namespace

LEAKGATE_HOOK(mmap, Word, Mmap, (LEAKGATE_WORDS_6(Word))) {
  return Map(ThisCallSite(), word2, word4,
             [&] { return next_mmap.Call<Word>(LEAKGATE_WORDS_6()); });
}

LEAKGATE_HOOK(mmap64, Word, Mmap64, (LEAKGATE_WORDS_6(Word))) {
  return Map(ThisCallSite(), word2, word4,
             [&] { return next_mmap64.Call<Word>(LEAKGATE_WORDS_6()); });
}

LEAKGATE_HOOK(munmap, Word, Munmap, (LEAKGATE_WORDS_2(Word))) {
  return Unmap(word1, word2, [&] { return next_munmap.Call<Word>(LEAKGATE_WORDS_2()); });
}

LEAKGATE_HOOK(mremap, Word, Mremap, (LEAKGATE_WORDS_5(Word))) {
  return Remap(ThisCallSite(), word1, word2, word3,
               [&] { return next_mremap.Call<Word>(LEAKGATE_WORDS_5()); });
}

// Abseil maps its arenas through syscall(), and the C++ library waits for futures through it.
LEAKGATE_HOOK(syscall, Word, Syscall, (LEAKGATE_WORDS_7(Word))) {
  const auto call = [=] { return next_syscall.Call<Word>(LEAKGATE_WORDS_7()); };
  switch (word1) {
    case SYS_mmap:
      return Map(ThisCallSite(), word3, word5, call);
    case SYS_munmap:
      return Unmap(word2, word3, call);
    case SYS_mremap:
      return Remap(ThisCallSite(), word2, word3, word4, call);
    default:
      return CallBlocking<Word>(next_syscall, LEAKGATE_WORDS_7());
  }
}

}  // namespace leakgate::runtime
