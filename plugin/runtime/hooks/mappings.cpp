#include "runtime/handles/mappings.hpp"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <optional>

#include "runtime/base/pages.hpp"
#include "runtime/blocks/altered_pages.hpp"
#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/handle_origin.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/unwind/rule_cache.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_mmap, mmap);
LEAKGATE_NEXT(next_mmap64, mmap64);
LEAKGATE_NEXT(next_munmap, munmap);
LEAKGATE_NEXT(next_mremap, mremap);
LEAKGATE_NEXT(next_shmat, shmat);
LEAKGATE_NEXT(next_shmdt, shmdt);
LEAKGATE_NEXT(next_sbrk, sbrk);
LEAKGATE_NEXT(next_brk, brk);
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

bool IsRegularFile(Word descriptor) {
  struct stat status {};
  return kernel::Status(descriptor, status) == 0 && S_ISREG(status.st_mode);
}

template <typename Call>
Word Map(const CallSite& site, Word size, Word protection, Word flags, Word descriptor, Call call) {
  WakeUpFor(site.return_address);
  if (!IsProgramCall(site)) return call();
  const ScopedRuntime runtime;
  const Origin origin = CaptureHandleOrigin(site, EntryPoint::kMmap);
  const Word address = call();
  if (address == kFailed) return address;
  // MAP_FIXED inside one of the program's mappings takes no new addresses, so the old record stays.
  const Range pages = PagesAt(address, size);
  if ((flags & MAP_FIXED) != 0) NoteAlteredPages(pages);
  if ((flags & MAP_FIXED) == 0 || !IsInsideProgramMapping(pages)) {
    RecordMapping({pages, origin,
                   (flags & MAP_ANONYMOUS) != 0 ||
                       ((protection & PROT_WRITE) != 0 && IsRegularFile(descriptor))});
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
  if (!ForgetMappings(pages)) NoteAlteredPages(pages);
  return call();
}

template <typename Call>
Word Remap(const CallSite& site, Word old_address, Word old_size, Word size, Call call) {
  if (!IsProgramCall(site)) return call();
  const ScopedRuntime runtime;
  const Origin origin = CaptureHandleOrigin(site, EntryPoint::kMremap);
  const Range old_pages = PagesAt(old_address, old_size);
  const bool is_swept = IsSwept(old_address);
  const bool known = !old_pages.empty() && ForgetMappings(old_pages);
  const Word address = call();
  if (address != kFailed) {
    RecordMapping({PagesAt(address, size), origin, is_swept});
  } else if (known) {
    RecordMapping({old_pages, origin, is_swept});
  }
  return address;
}

// Records the memory that `call` takes from the break, or gives back. Like a System V segment, it
// is a root but belongs to no scope, since the kind mmap is about what munmap should release.
template <typename Call>
Word MoveBreak(const CallSite& site, Call call) {
  WakeUpFor(site.return_address);
  if (!IsProgramCall(site)) return call();
  const ScopedRuntime runtime;
  const auto before = next_sbrk.Call<Address>(0L);
  const Word result = call();
  const auto after = next_sbrk.Call<Address>(0L);
  if (after > before) RecordMapping({{before, after}, {}});
  if (after < before) ForgetMappings({after, before});
  return result;
}

}  // namespace

LEAKGATE_HOOK(sbrk, Word, Sbrk, (Word bytes)) {
  return MoveBreak(ThisCallSite(), [=] { return next_sbrk.Call<Word>(bytes); });
}

LEAKGATE_HOOK(brk, int, Brk, (Word end)) {
  return static_cast<int>(MoveBreak(ThisCallSite(), [=] { return next_brk.Call<int>(end); }));
}

LEAKGATE_HOOK(shmat, Word, AttachSegment, (int id, Word wanted, int flags)) {
  WakeUpFor(AddressOf(__builtin_return_address(0)));
  if (!ShouldTrack()) return next_shmat.Call<Word>(id, wanted, flags);
  const ScopedRuntime runtime;
  const Word address = next_shmat.Call<Word>(id, wanted, flags);
  shmid_ds segment{};
  if (address != kFailed && kernel::SegmentStatus(id, segment) == 0) {
    RecordMapping({PagesAt(address, static_cast<Word>(segment.shm_segsz)), {}});
  }
  return address;
}

LEAKGATE_HOOK(shmdt, int, DetachSegment, (Word address)) {
  if (!ShouldTrack()) return next_shmdt.Call<int>(address);
  const ScopedRuntime runtime;
  const std::optional<ProgramMapping> segment = TakeMappingAt(address);
  const int result = next_shmdt.Call<int>(address);
  if (result != 0 && segment) RecordMapping(*segment);
  return result;
}

LEAKGATE_HOOK(mmap, Word, Mmap, (LEAKGATE_WORDS_6(Word))) {
  return Map(ThisCallSite(), word2, word3, word4, word5,
             [&] { return next_mmap.Call<Word>(LEAKGATE_WORDS_6()); });
}

LEAKGATE_HOOK(mmap64, Word, Mmap64, (LEAKGATE_WORDS_6(Word))) {
  return Map(ThisCallSite(), word2, word3, word4, word5,
             [&] { return next_mmap64.Call<Word>(LEAKGATE_WORDS_6()); });
}

LEAKGATE_HOOK(munmap, Word, Munmap, (LEAKGATE_WORDS_2(Word))) {
  return Unmap(word1, word2, [&] { return next_munmap.Call<Word>(LEAKGATE_WORDS_2()); });
}

LEAKGATE_HOOK(mremap, Word, Mremap, (LEAKGATE_WORDS_5(Word))) {
  return Remap(ThisCallSite(), word1, word2, word3,
               [&] { return next_mremap.Call<Word>(LEAKGATE_WORDS_5()); });
}

namespace {

// Apart from the hook, so that the frame of a waiting thread is small enough to be cleared.
[[gnu::noinline]] Word CallForMapping(LEAKGATE_WORDS_7(Word)) {
  const auto call = [=] { return next_syscall.Call<Word>(LEAKGATE_WORDS_7()); };
  if (word1 == SYS_mmap) return Map(ThisCallSite(), word3, word4, word5, word6, call);
  if (word1 == SYS_munmap) return Unmap(word2, word3, call);
  if (word1 == SYS_mremap) return Remap(ThisCallSite(), word2, word3, word4, call);
  if (ShouldTrack()) NoteAlteredPages(PagesAt(word2, word3));
  return call();
}

}  // namespace

// Abseil maps its arenas through syscall(), and the C++ library waits for futures through it.
LEAKGATE_BLOCKING_HOOK(syscall, 7) {
  switch (word1) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_madvise:
    case SYS_mlock:
    case SYS_mlock2:
      return CallForMapping(LEAKGATE_WORDS_7());
    default:
      return CallBlocking<Word>(next_syscall, LEAKGATE_WORDS_7());
  }
}

}  // namespace leakgate::runtime
