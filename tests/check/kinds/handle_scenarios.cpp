#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <future>
#include <leakgate/gtest.hpp>
#include <list>
#include <thread>
#include <utility>
#include <vector>

namespace {

int OpenLog() { return open("/dev/null", O_WRONLY); }

TEST(FdFails, File) { EXPECT_GE(OpenLog(), 0); }

TEST(FdFails, Stream) {
  static std::list<std::ifstream> streams;
  EXPECT_TRUE(streams.emplace_back("/dev/zero").is_open());
}

TEST(FdFails, HalfOfAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
}

TEST(FdFails, Socket) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  ASSERT_EQ(bind(server, reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
  ASSERT_EQ(listen(server, 1), 0);
}

TEST(FdFails, Event) { EXPECT_GE(eventfd(0, 0), 0); }

TEST(FdFails, Duplicate) { EXPECT_GE(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), 0); }

TEST(FdFails, CallThatIsNotHooked) {
  EXPECT_GE(syscall(SYS_openat, AT_FDCWD, "/dev/full", O_RDONLY), 0);
}

TEST(FdPasses, Closed) { EXPECT_EQ(close(OpenLog()), 0); }

TEST(FdPasses, FailedToOpen) { EXPECT_LT(open("/no/such/file", O_RDONLY), 0); }

TEST(FdPasses, CapturedOutput) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
}

TEST(FdPasses, ClosedByAFinishingThread) {
  std::thread([log = OpenLog()] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    close(log);
  }).detach();
}

TEST(FdPasses, ScopedIgnore) {
  const leakgate::ScopedIgnore ignore;
  EXPECT_GE(OpenLog(), 0);
}

class FdOfSuitePasses : public testing::Test {
 protected:
  static void SetUpTestSuite() { log = OpenLog(); }
  static void TearDownTestSuite() { close(log); }
  static inline int log = -1;
};

TEST_F(FdOfSuitePasses, Uses) { EXPECT_EQ(write(log, "x", 1), 1); }

void StartPoller() {
  std::promise<void> named;
  std::future<void> ready = named.get_future();
  std::thread([named = std::move(named)]() mutable {
    pthread_setname_np(pthread_self(), "poller");
    named.set_value();
    for (;;) pause();
  }).detach();
  ready.wait();
}

void* Finish(void* /*argument*/) {
  pthread_setname_np(pthread_self(), "quick");
  return nullptr;
}

int Answer(void* /*argument*/) { return 42; }

TEST(ThreadFails, StillRunning) { StartPoller(); }

TEST(ThreadFails, NeverJoined) {
  pthread_t thread{};
  EXPECT_EQ(pthread_create(&thread, nullptr, Finish, nullptr), 0);
}

TEST(ThreadFails, C11NeverJoined) {
  thrd_t thread{};
  EXPECT_EQ(thrd_create(&thread, Answer, nullptr), thrd_success);
}

TEST(ThreadPasses, Joined) { std::thread(Finish, nullptr).join(); }

TEST(ThreadPasses, Async) { EXPECT_EQ(std::async(std::launch::async, Answer, nullptr).get(), 42); }

TEST(ThreadPasses, Finishing) {
  std::thread([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }).detach();
}

TEST(ThreadPasses, C11JoinedOrDetached) {
  thrd_t thread{};
  int result = 0;
  ASSERT_EQ(thrd_create(&thread, Answer, nullptr), thrd_success);
  ASSERT_EQ(thrd_join(thread, &result), thrd_success);
  EXPECT_EQ(result, 42);
  ASSERT_EQ(thrd_create(&thread, Answer, nullptr), thrd_success);
  EXPECT_EQ(thrd_detach(thread), thrd_success);
}

TEST(ThreadPasses, ScopedIgnore) {
  const leakgate::ScopedIgnore ignore;
  StartPoller();
}

constexpr std::size_t kChunk = 64 << 10;  // Whole pages on every system.

char* MapArena(std::size_t size, int protection = PROT_READ | PROT_WRITE) {
  return static_cast<char*>(mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

char* const kReservation = MapArena(4 * kChunk, PROT_NONE);

TEST(MmapFails, Anonymous) { EXPECT_NE(MapArena(kChunk), MAP_FAILED); }

TEST(MmapFails, File) {
  const int file = open("/proc/self/exe", O_RDONLY);
  EXPECT_NE(mmap(nullptr, kChunk, PROT_READ, MAP_PRIVATE, file, 0), MAP_FAILED);
  close(file);
}

TEST(MmapFails, PartlyUnmapped) { EXPECT_EQ(munmap(MapArena(3 * kChunk), kChunk), 0); }

TEST(MmapFails, Remapped) {
  EXPECT_NE(mremap(MapArena(kChunk), kChunk, 4 * kChunk, MREMAP_MAYMOVE), MAP_FAILED);
}

TEST(MmapPasses, UnmappedInPieces) {
  char* arena = MapArena(2 * kChunk);
  EXPECT_EQ(munmap(arena + kChunk, kChunk), 0);
  EXPECT_EQ(munmap(arena, kChunk), 0);
}

TEST(MmapPasses, LargeBlocksAndThreadStacks) {
  std::thread([] { const std::vector<char> large(4 << 20); }).join();
}

TEST(MmapPasses, InsideAnOlderReservation) {
  EXPECT_NE(mmap(kReservation + kChunk, kChunk, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            MAP_FAILED);
}

TEST(MmapPasses, ScopedIgnore) {
  const leakgate::ScopedIgnore ignore;
  EXPECT_NE(MapArena(kChunk), MAP_FAILED);
}

}  // namespace
