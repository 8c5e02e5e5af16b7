// Hooks for the calls that create file descriptors. They only record the stack to show: the check
// finds a leaked descriptor in /proc, whether or not a hook saw it.
#include "runtime/handles/descriptors.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <cstdio>

#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/handle_origin.hpp"

namespace leakgate::runtime {
namespace {

[[gnu::always_inline]] inline bool ShouldRecord() {
  return ShouldTrack() && Unlikely(settings.descriptors.load(std::memory_order_relaxed));
}

[[gnu::noinline]] void Record(const CallSite& site, const NextFunction& function, int descriptor) {
  if (descriptor < 0) return;
  const ScopedRuntime runtime;
  RecordDescriptor(descriptor, function.symbol, CaptureHandleOrigin(site, EntryPoint::kDescriptor));
}

int FromNumber(Word result) { return static_cast<int>(result); }
int FromStream(Word result) { return result == 0 ? -1 : fileno_unlocked(PointerTo<FILE>(result)); }
int FromDirectory(Word result) { return result == 0 ? -1 : dirfd(PointerTo<DIR>(result)); }

template <typename... Words>
[[gnu::always_inline]] inline Word Open(const NextFunction& next, int (*descriptor_of)(Word),
                                        Words... words) {
  if (!ShouldRecord()) return next.Call<Word>(words...);
  const Word result = next.Call<Word>(words...);
  Record(ThisCallSite(), next, descriptor_of(result));
  return result;
}

template <typename... Words>
[[gnu::always_inline]] inline int OpenPair(const NextFunction& next, Word pair, Words... words) {
  const bool recording = ShouldRecord();
  const int result = next.Call<int>(words...);
  if (recording && result == 0) {
    for (int end = 0; end < 2; ++end) Record(ThisCallSite(), next, PointerTo<int>(pair)[end]);
  }
  return result;
}

template <typename... Words>
[[gnu::always_inline]] inline int Accept(const NextFunction& next, Words... words) {
  const int descriptor = CallBlocking<int>(next, words...);
  if (ShouldRecord()) Record(ThisCallSite(), next, descriptor);
  return descriptor;
}

[[gnu::always_inline]] inline Word Control(const NextFunction& next, Word descriptor, Word command,
                                           Word argument) {
  const int number = FromNumber(command);
  if (number == F_DUPFD || number == F_DUPFD_CLOEXEC) {
    return Open(next, FromNumber, descriptor, command, argument);
  }
  EnsureStarted();
  return next.Call<Word>(descriptor, command, argument);
}

}  // namespace

#define LEAKGATE_FORWARDED(symbol, count, body) \
  LEAKGATE_NEXT(next_##symbol, symbol);         \
  LEAKGATE_HOOK(symbol, Word, Opening_##symbol, (LEAKGATE_WORDS_##count(Word))) { return body; }
#define LEAKGATE_OPENING(symbol, count, descriptor_of) \
  LEAKGATE_FORWARDED(symbol, count, Open(next_##symbol, descriptor_of, LEAKGATE_WORDS_##count()))

// clang-format off
LEAKGATE_OPENING(open, 3, FromNumber)
LEAKGATE_OPENING(open64, 3, FromNumber)
LEAKGATE_OPENING(__open_2, 2, FromNumber)
LEAKGATE_OPENING(__open64_2, 2, FromNumber)
LEAKGATE_OPENING(openat, 4, FromNumber)
LEAKGATE_OPENING(openat64, 4, FromNumber)
LEAKGATE_OPENING(__openat_2, 3, FromNumber)
LEAKGATE_OPENING(__openat64_2, 3, FromNumber)
LEAKGATE_OPENING(creat, 2, FromNumber)
LEAKGATE_OPENING(creat64, 2, FromNumber)
LEAKGATE_OPENING(mkstemp, 1, FromNumber)
LEAKGATE_OPENING(mkstemp64, 1, FromNumber)
LEAKGATE_OPENING(mkostemp, 2, FromNumber)
LEAKGATE_OPENING(mkostemp64, 2, FromNumber)
LEAKGATE_OPENING(mkstemps, 2, FromNumber)
LEAKGATE_OPENING(mkstemps64, 2, FromNumber)
LEAKGATE_OPENING(mkostemps, 3, FromNumber)
LEAKGATE_OPENING(mkostemps64, 3, FromNumber)
LEAKGATE_OPENING(shm_open, 3, FromNumber)
LEAKGATE_OPENING(memfd_create, 2, FromNumber)
LEAKGATE_OPENING(dup, 1, FromNumber)
LEAKGATE_OPENING(dup2, 2, FromNumber)
LEAKGATE_OPENING(dup3, 3, FromNumber)
LEAKGATE_OPENING(socket, 3, FromNumber)
LEAKGATE_OPENING(eventfd, 2, FromNumber)
LEAKGATE_OPENING(epoll_create, 1, FromNumber)
LEAKGATE_OPENING(epoll_create1, 1, FromNumber)
LEAKGATE_OPENING(timerfd_create, 2, FromNumber)
LEAKGATE_OPENING(signalfd, 3, FromNumber)
LEAKGATE_OPENING(inotify_init1, 1, FromNumber)
LEAKGATE_OPENING(posix_openpt, 1, FromNumber)
LEAKGATE_OPENING(fopen, 2, FromStream)
LEAKGATE_OPENING(fopen64, 2, FromStream)
LEAKGATE_OPENING(popen, 2, FromStream)
LEAKGATE_OPENING(opendir, 1, FromDirectory)

LEAKGATE_FORWARDED(pipe, 1, OpenPair(next_pipe, word1, word1))
LEAKGATE_FORWARDED(pipe2, 2, OpenPair(next_pipe2, word1, word1, word2))
LEAKGATE_FORWARDED(socketpair, 4, OpenPair(next_socketpair, word4, LEAKGATE_WORDS_4()))
LEAKGATE_BLOCKING_THROUGH(Accept, accept, 3, nullptr)
LEAKGATE_BLOCKING_THROUGH(Accept, accept4, 4, nullptr)
LEAKGATE_FORWARDED(fcntl, 3, Control(next_fcntl, LEAKGATE_WORDS_3()))
LEAKGATE_FORWARDED(fcntl64, 3, Control(next_fcntl64, LEAKGATE_WORDS_3()))

LEAKGATE_NEXT(next_tmpfile, tmpfile);
LEAKGATE_HOOK(tmpfile, Word, Tmpfile, ()) { return Open(next_tmpfile, FromStream); }
LEAKGATE_NEXT(next_tmpfile64, tmpfile64);
LEAKGATE_HOOK(tmpfile64, Word, Tmpfile64, ()) { return Open(next_tmpfile64, FromStream); }
LEAKGATE_NEXT(next_inotify_init, inotify_init);
LEAKGATE_HOOK(inotify_init, Word, InotifyInit, ()) { return Open(next_inotify_init, FromNumber); }
// clang-format on

}  // namespace leakgate::runtime
