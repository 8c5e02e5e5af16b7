// Hooks for blocking calls (see blocking_call.hpp): those that signal(7) lists as never restarted,
// those that a signal can end after a partial transfer, and those in which idle threads wait.
#include "runtime/hooks/blocking_call.hpp"

#define LEAKGATE_BLOCKING_VERSION(symbol, count, version) \
  LEAKGATE_BLOCKING_THROUGH(CallBlocking<Word>, symbol, count, version)
#define LEAKGATE_BLOCKING(symbol, count) LEAKGATE_BLOCKING_VERSION(symbol, count, nullptr)

namespace leakgate::runtime {

constexpr const char* kConditionVersion = "GLIBC_2.3.2";

// clang-format off
LEAKGATE_BLOCKING(read, 3)
LEAKGATE_BLOCKING(__read_chk, 4)
LEAKGATE_BLOCKING(readv, 3)
LEAKGATE_BLOCKING(writev, 3)
LEAKGATE_BLOCKING(sendfile, 4)
LEAKGATE_BLOCKING(sendfile64, 4)
LEAKGATE_BLOCKING(splice, 6)
LEAKGATE_BLOCKING(getrandom, 3)
LEAKGATE_BLOCKING(tcdrain, 1)
LEAKGATE_BLOCKING(aio_suspend, 3)
LEAKGATE_BLOCKING(aio_suspend64, 3)

LEAKGATE_BLOCKING(connect, 3)
LEAKGATE_BLOCKING(recv, 4)
LEAKGATE_BLOCKING(__recv_chk, 5)
LEAKGATE_BLOCKING(recvfrom, 6)
LEAKGATE_BLOCKING(__recvfrom_chk, 7)
LEAKGATE_BLOCKING(recvmsg, 3)
LEAKGATE_BLOCKING(recvmmsg, 5)
LEAKGATE_BLOCKING(send, 4)
LEAKGATE_BLOCKING(sendto, 6)
LEAKGATE_BLOCKING(sendmsg, 3)
LEAKGATE_BLOCKING(sendmmsg, 4)

LEAKGATE_BLOCKING(poll, 3)
LEAKGATE_BLOCKING(__poll_chk, 4)
LEAKGATE_BLOCKING(ppoll, 4)
LEAKGATE_BLOCKING(__ppoll_chk, 5)
LEAKGATE_BLOCKING(select, 5)
LEAKGATE_BLOCKING(pselect, 6)
LEAKGATE_BLOCKING(epoll_wait, 4)
LEAKGATE_BLOCKING(epoll_pwait, 5)
LEAKGATE_BLOCKING(epoll_pwait2, 5)

LEAKGATE_BLOCKING(sleep, 1)
LEAKGATE_BLOCKING(usleep, 1)
LEAKGATE_BLOCKING(nanosleep, 2)
LEAKGATE_BLOCKING(clock_nanosleep, 4)
LEAKGATE_BLOCKING(thrd_sleep, 2)

LEAKGATE_BLOCKING(sigsuspend, 1)
LEAKGATE_BLOCKING(sigwait, 2)
LEAKGATE_BLOCKING(sigwaitinfo, 2)
LEAKGATE_BLOCKING(sigtimedwait, 3)

LEAKGATE_BLOCKING(msgrcv, 5)
LEAKGATE_BLOCKING(msgsnd, 4)
LEAKGATE_BLOCKING(semop, 3)
LEAKGATE_BLOCKING(semtimedop, 4)
LEAKGATE_BLOCKING(sem_wait, 1)
LEAKGATE_BLOCKING(sem_timedwait, 2)
LEAKGATE_BLOCKING(sem_clockwait, 3)

LEAKGATE_BLOCKING_VERSION(pthread_cond_wait, 2, kConditionVersion)
LEAKGATE_BLOCKING_VERSION(pthread_cond_timedwait, 3, kConditionVersion)
LEAKGATE_BLOCKING(pthread_cond_clockwait, 4)
LEAKGATE_BLOCKING(pthread_barrier_wait, 1)
LEAKGATE_BLOCKING(cnd_wait, 2)
LEAKGATE_BLOCKING(cnd_timedwait, 3)

LEAKGATE_NEXT(next_pause, pause);
LEAKGATE_BLOCKING_HOOK(pause, 0) { return CallBlocking<Word>(next_pause); }
// clang-format on

}  // namespace leakgate::runtime
