// Correct programs that a scan could take for leaking, or could crash, beside leaks that resemble
// them. tests/product/conformance/score judges the results.
#include <fontconfig/fontconfig.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <boost/interprocess/offset_ptr.hpp>
#include <csignal>
#include <cstdlib>
#include <list>
#include <thread>
#include <vector>

#include "product/conformance/expect.hpp"

namespace {

using boost::interprocess::offset_ptr;

TEST(Offsets, OfFontconfig) { EXPECT_TRUE(FcInit()); }

TEST(Offsets, BetweenNeighbours) {
  struct Node {
    offset_ptr<Node> next;
  };
  static offset_ptr<Node> head;
  head = new Node;
  Node* last = head.get();
  for (int count = 0; count < 1000; ++count) last = (last->next = new Node).get();
  Use(&head);
}

TEST(Offsets, ToAContainerWhoseNodesPointBack) {
  static auto* holder = new offset_ptr<std::list<long>>;
  *holder = new std::list<long>(100);
  Use(static_cast<void*>(&holder));
}

// Some of the numbers equal the distance to a node, and every node leads to all the others.
TEST(Offsets, NumbersHideNoLargeStructure) {
  constexpr std::size_t kNodes = 20'000;
  ExpectLeak(0, "NumbersHideNoLargeStructure");
  static std::list<std::size_t> numbers;
  for (std::size_t count = 0; count < 100; ++count) numbers.push_back(100'000 + 8 * count);
  Use(new std::list<long>(kNodes));
}

struct Job {
  long id = 0;
};

struct Cursor {
  Job** begin;
  Job** next;
  Job** end;
};

// The cursor looks like an empty vector, and the scan meets it first.
TEST(Views, OfAVectorOnAWaitingThreadsStack) {
  static Cursor cursor;
  static std::atomic<bool> is_ready;
  is_ready = false;
  std::thread([] {
    std::vector<Job*> jobs(4);
    cursor = {jobs.data(), jobs.data(), jobs.data() + jobs.size()};
    is_ready = true;
    for (;;) pause();
  }).detach();
  while (!is_ready) std::this_thread::yield();
  usleep(20'000);
  cursor.begin[3] = new Job;
}

// Runs `work` on another thread, and returns once that has set `has_started`.
std::atomic<bool> has_started;
std::atomic<bool> should_stop;
std::thread worker;

class BusyThread : public testing::Test {
 protected:
  static void Start(void (*work)()) {
    TearDownTestSuite();
    has_started = should_stop = false;
    worker = std::thread(work);
    while (!has_started) std::this_thread::yield();
  }

  static void TearDownTestSuite() {
    should_stop = true;
    if (worker.joinable()) worker.join();
  }

  static void Spin() {
    for (has_started = true; !should_stop;) {
    }
  }
};

TEST_F(BusyThread, OnATinyFiberStack) {
  Start([] {
    constexpr std::size_t kPage = 4096;
    auto* pages =
        static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(pages + kPage, kPage, PROT_READ | PROT_WRITE);
    ucontext_t caller{};
    ucontext_t fiber{};
    getcontext(&fiber);
    fiber.uc_stack = {pages + kPage, 0, 1024};
    fiber.uc_link = &caller;
    makecontext(&fiber, Spin, 0);
    swapcontext(&caller, &fiber);
    munmap(pages, 2 * kPage);
  });
}

TEST_F(BusyThread, InAHandlerThatAskedForASignalStackAndHasNone) {
  Start([] {
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    EXPECT_EQ(stack.ss_flags, SS_DISABLE);
    struct sigaction action {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
      void* volatile const block = std::malloc(100);
      Spin();
      std::free(block);
    };
    sigaction(SIGUSR2, &action, nullptr);
    raise(SIGUSR2);
  });
}

}  // namespace
