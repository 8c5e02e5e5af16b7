// Holders that are not in plain memory, and other checkers' annotations. As in roots.cpp, a case is
// clean while the holder has the only pointer, and leaks once it has let go.
#include <absl/debugging/leak_check.h>
#include <gperftools/heap-checker.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <leakgate/annotations.hpp>
#include <thread>
#include <vector>

#include "product/conformance/expect.hpp"
#include "support/unscanned.hpp"

namespace {

constexpr int kSize = 65536;

class Holder : public testing::TestWithParam<bool> {
 protected:
  static bool Holds() { return GetParam(); }

  static void* NewBlock() {
    if (!Holds()) ExpectLeak(kSize, "NewBlock");
    return std::malloc(kSize);
  }

  static void SetSignalStack() {
    // The kernel forgets the one before.
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    std::free(stack.ss_sp);
    stack = {NewBlock(), 0, kSize};
    ASSERT_EQ(sigaltstack(&stack, nullptr), 0);
    stack = {nullptr, SS_DISABLE, 0};
    if (!Holds()) sigaltstack(&stack, nullptr);
  }
};
INSTANTIATE_TEST_SUITE_P(, Holder, testing::Bool());

TEST_P(Holder, SignalStack) { SetSignalStack(); }

TEST_P(Holder, SignalStackOfAnotherThread) {
  static std::atomic<bool> is_set;
  is_set = false;
  std::thread([] {
    SetSignalStack();
    // Over what that call has left on the stack.
    std::array<char, 4096> dead{};
    explicit_bzero(dead.data(), dead.size());
    for (is_set = true;;) pause();
  }).detach();
  while (!is_set) std::this_thread::yield();
}

TEST_P(Holder, EpollRegistration) {
  const int poller = epoll_create1(0);
  epoll_event event{};
  // So many that the list is longer than one read.
  for (int other = 0; other < 100; ++other) epoll_ctl(poller, EPOLL_CTL_ADD, eventfd(0, 0), &event);
  event.data.ptr = NewBlock();
  const int source = eventfd(0, 0);
  ASSERT_EQ(epoll_ctl(poller, EPOLL_CTL_ADD, source, &event), 0);
  if (!Holds()) close(source);
}

TEST_P(Holder, Timer) {
  sigevent event{};
  event.sigev_signo = SIGALRM;
  event.sigev_value.sival_ptr = NewBlock();
  timer_t timer{};
  ASSERT_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  if (!Holds()) timer_delete(timer);
}

struct [[gnu::packed]] Packed {
  std::array<char, 3> kind;
  void* next;
};

TEST_P(Holder, PackedMembers) {
  static auto* lists = new std::vector<Packed*>;
  Packed* link = lists->emplace_back(new Packed{});
  for (int links = 0; links < 3; ++links) link = static_cast<Packed*>(link->next = new Packed{});
  link->next = NewBlock();
  if (!Holds()) link->next = nullptr;
}

TEST_P(Holder, LsanIgnoreObject) {
  void* block = NewBlock();
  if (Holds()) __lsan_ignore_object(block);
}

TEST_P(Holder, LsanDisable) {
  __lsan_disable();
  __lsan_disable();
  __lsan_enable();
  if (Holds()) NewBlock();
  __lsan_enable();
  if (!Holds()) NewBlock();
}

TEST_P(Holder, LsanRootRegion) {
  void** slot = leakgate::support::MapUnscannedPage();
  *slot = NewBlock();
  __lsan_register_root_region(static_cast<void*>(slot), sizeof(*slot));
  if (!Holds()) __lsan_unregister_root_region(static_cast<void*>(slot), sizeof(*slot));
}

TEST_P(Holder, AbseilIgnoreLeak) {
  void* block = NewBlock();
  if (Holds()) absl::IgnoreLeak(block);
}

TEST_P(Holder, AbseilDisabler) {
  {
    const absl::LeakCheckDisabler disabler;
    if (Holds()) NewBlock();
  }
  if (!Holds()) NewBlock();
}

TEST_P(Holder, AbseilLivePointers) {
  void** slot = leakgate::support::MapUnscannedPage();
  *slot = NewBlock();
  absl::RegisterLivePointers(static_cast<void*>(slot), sizeof(*slot));
  if (!Holds()) absl::UnRegisterLivePointers(static_cast<void*>(slot), sizeof(*slot));
}

TEST_P(Holder, GperftoolsIgnoreObject) {
  void* block = HeapLeakChecker::IgnoreObject(NewBlock());
  if (!Holds()) HeapLeakChecker::UnIgnoreObject(block);
}

TEST_P(Holder, GperftoolsDisabler) {
  {
    const HeapLeakChecker::Disabler disabler;
    if (Holds()) NewBlock();
  }
  if (!Holds()) NewBlock();
}

}  // namespace
