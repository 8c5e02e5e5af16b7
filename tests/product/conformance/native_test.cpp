// Right answers for a per-test leak check with default options and no suppressions.
#include <dirent.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <link.h>
#include <malloc.h>
#include <netdb.h>
#include <poll.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <clocale>
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <regex>
#include <thread>
#include <utility>

#include "expect.hpp"

namespace {

[[gnu::noinline]] void* TakeBlock(std::size_t bytes) {
  void* block = std::malloc(bytes);
  Use(block);
  return block;
}

// Leaves copies of a pointer all over the dead part of the stack.
[[gnu::noinline]] void Spray(void* pointer) {
  void* volatile slots[1024];
  for (auto& slot : slots) slot = pointer;
}

// One thread that lives until the process ends and runs jobs on request.
class Pool {
 public:
  explicit Pool(bool block_signals) {
    std::thread([this, block_signals] { Serve(block_signals); }).detach();
  }
  void Run(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    job_ = std::move(job);
    changed_.notify_all();
    changed_.wait(lock, [this] { return !job_; });
  }

 private:
  void Serve(bool block_signals) {
    sigset_t all;
    sigfillset(&all);
    if (block_signals) pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const std::string only_on_this_stack(500, 'x');
    Use(only_on_this_stack.data());
    for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
      changed_.wait(lock, [this] { return bool{job_}; });
      std::exchange(job_, nullptr)();
    }
  }
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
};

Pool& SharedPool() {
  static auto* pool = new Pool(false);
  return *pool;
}

void* OpenPlugin() { return dlopen("libnative_plugin.so", RTLD_NOW); }

void* MapPages(std::size_t bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// ---- Every way to allocate

TEST(Leaks, Malloc) {
  ExpectLeak(100, "TakeBlock");
  TakeBlock(100);
}
TEST(Leaks, New) {
  ExpectLeak(24, "Leaks_New_Test");
  Use(new std::array<char, 24>());
}
TEST(Leaks, NewArray) {
  ExpectLeak(40, "Leaks_NewArray_Test");
  Use(new int[10]());
}
TEST(Leaks, Calloc) {
  ExpectLeak(77, "Leaks_Calloc_Test");
  Use(std::calloc(7, 11));
}
TEST(Leaks, OneByte) {
  ExpectLeak(1, "TakeBlock");
  TakeBlock(1);
}
TEST(Leaks, Huge) {
  ExpectLeak(64 << 20, "TakeBlock");
  TakeBlock(64 << 20);
}
TEST(Leaks, Strdup) {
  ExpectLeak(6, "Leaks_Strdup_Test");
  Use(strdup("hello"));
}
TEST(Leaks, Realloc) {
  ExpectLeak(5000, "Leaks_Realloc_Test");
  Use(std::realloc(TakeBlock(10), 5000));
}

TEST(Leaks, AlignedNew) {
  ExpectLeak(512, "Leaks_AlignedNew_Test");
  Use(::operator new (512, std::align_val_t{256}, std::nothrow));
}

TEST(Leaks, PosixMemalign) {
  ExpectLeak(200, "Leaks_PosixMemalign_Test");
  void* block = nullptr;
  ASSERT_EQ(posix_memalign(&block, 64, 200), 0);
  Use(block);
}

TEST(Leaks, OriginalOfFailedRealloc) {
  ExpectLeak(120, "TakeBlock");
  volatile std::size_t too_much = PTRDIFF_MAX - 4096;
  void* block = TakeBlock(120);
  block = std::realloc(block, too_much);
  Use(block);
}

// ---- Ordinary bugs

[[gnu::noinline]] std::string Encrypt(const std::string& text) {
  char* scratch = strdup(text.c_str());
  for (char* c = scratch; *c != 0; ++c) *c ^= 1;
  return scratch;
}

TEST(Leaks, SameStackManyTimes) {
  ExpectLeak(7 * 1024, "Encrypt");
  for (int i = 0; i < 7; ++i) Use(Encrypt(std::string(1023, 'a')).data());
}

[[gnu::noinline]] void ThrowBeforeDelete() {
  Use(new char[140]);
  throw std::runtime_error("a message too long for the inline buffer");
}

TEST(Leaks, ExceptionPath) {
  ExpectLeak(140, "ThrowBeforeDelete");
  EXPECT_THROW(ThrowBeforeDelete(), std::runtime_error);
}

TEST(Leaks, Longjmp) {
  ExpectLeak(260, "TakeBlock");
  static std::jmp_buf target;
  if (setjmp(target) == 0) {
    TakeBlock(260);
    std::longjmp(target, 1);
  }
}

struct Link {
  Link* next;
  char payload[24];
};

TEST(Leaks, Cycle) {
  ExpectLeak(2 * sizeof(Link), "Leaks_Cycle_Test");
  auto* first = new Link();
  first->next = new Link{first, {}};
  Use(first);
}

TEST(Leaks, SharedPtrCycle) {
  ExpectHandleLeak("Leaks_SharedPtrCycle_Test");
  struct Peer {
    std::shared_ptr<Peer> other;
  };
  auto peer = std::make_shared<Peer>();
  peer->other = std::make_shared<Peer>(Peer{peer});
  Use(peer.get());
}

TEST(Leaks, MillionNodeList) {
  ExpectLeak(1'000'000 * sizeof(Link), "Leaks_MillionNodeList_Test");
  Link* head = nullptr;
  for (int i = 0; i < 1'000'000; ++i) head = new Link{head, {}};
  Use(head);
}

class LeakyFixture : public testing::Test {
 protected:
  void SetUp() override { buffer_ = TakeBlock(88); }
  void* buffer_ = nullptr;
};
TEST_F(LeakyFixture, MemberNeverFreed) { ExpectLeak(88, "LeakyFixture::SetUp"); }

void* older_than_every_test = TakeBlock(330);

TEST(Leaks, NetBytesAreZero) {
  ExpectLeak(330, "TakeBlock");
  TakeBlock(330);
  std::free(std::exchange(older_than_every_test, nullptr));
}

// The C library's own list of open streams is no owner.
TEST(Leaks, StreamNeverClosed) {
  ExpectHandleLeak("Leaks_StreamNeverClosed_Test");
  Use(std::fopen("/dev/null", "r"));
}

TEST(Leaks, DirectoryNeverClosed) {
  ExpectHandleLeak("Leaks_DirectoryNeverClosed_Test");
  Use(opendir("."));
}

// ---- A stale copy of the pointer must not hide the leak

TEST(Leaks, PointerInDeadStack) {
  ExpectLeak(104, "TakeBlock");
  Spray(TakeBlock(104));
}

TEST(Leaks, PointerInFreedBlock) {
  ExpectLeak(106, "TakeBlock");
  std::vector<void*> slots(8, TakeBlock(106));
  Use(slots.data());
}

TEST(Leaks, PointerInReusedBlock) {
  ExpectLeak(107, "TakeBlock");
  auto** slots = static_cast<void**>(TakeBlock(600));
  slots[40] = TakeBlock(107);
  Use(slots);
  std::free(slots);
  static void* volatile never_written = TakeBlock(600);
  Use(never_written);
}

TEST(Leaks, OnJoinedThread) {
  ExpectLeak(112, "TakeBlock");
  std::thread([] { Spray(TakeBlock(112)); }).join();
}

TEST(Leaks, InThreadLocalOfEndedThread) {
  ExpectLeak(113, "TakeBlock");
  static thread_local void* volatile slot;
  std::thread([] { slot = TakeBlock(113); }).join();
  Use(slot);
}

TEST(Leaks, OnIdlePoolThread) {
  ExpectLeak(121, "TakeBlock");
  SharedPool().Run([] { TakeBlock(121); });
}

TEST(Leaks, BesideThreadThatBlocksSignals) {
  ExpectLeak(122, "TakeBlock");
  static auto* deaf = new Pool(true);
  deaf->Run([] {});
  TakeBlock(122);
}

TEST(Leaks, InUnloadedLibrary) {
  ExpectLeak(333, "PluginDropsBlock");
  void* plugin = OpenPlugin();
  ASSERT_NE(plugin, nullptr);
  reinterpret_cast<void (*)()>(dlsym(plugin, "PluginDropsBlock"))();
  dlclose(plugin);
}

// ---- GoogleTest's own records

TEST(Clean, Empty) {}
TEST(Clean, Skip) { GTEST_SKIP() << std::string(100, 's'); }

TEST(Clean, FrameworkRecords) {
  SCOPED_TRACE(std::string(100, 't'));
  RecordProperty("note", std::string(100, 'p'));
  SUCCEED() << std::string(100, 's');
}

struct Turtle {
  virtual ~Turtle() = default;
  MOCK_METHOD(void, Walk, ());
};

TEST(Clean, StrictMockInSequence) {
  testing::StrictMock<Turtle> turtle;
  testing::InSequence in_order;
  EXPECT_CALL(turtle, Walk());
  turtle.Walk();
}

TEST(Clean, MockAllowedToLeak) {
  auto* turtle = new Turtle;
  ON_CALL(*turtle, Walk()).WillByDefault(testing::Return());
  testing::Mock::AllowLeak(turtle);
}

TEST(CleanDeathTest, BothStyles) {
  for (const char* style : {"fast", "threadsafe"}) {
    testing::FLAGS_gtest_death_test_style = style;
    EXPECT_EXIT((TakeBlock(50), std::exit(3)), testing::ExitedWithCode(3), "");
  }
}

class SuiteOwned : public testing::Test {
 protected:
  static void TearDownTestSuite() { std::free(std::exchange(block_, nullptr)); }
  static inline void* block_ = nullptr;
};
TEST_F(SuiteOwned, FreedAtSuiteEnd) { block_ = TakeBlock(70); }

// ---- Caches and long-lived owners

TEST(Clean, FunctionLocalStatic) {
  static const std::regex word("[a-z]+");
  EXPECT_TRUE(std::regex_match("abc", word));
}

TEST(Clean, SingletonNeverDeleted) {
  static auto* volatile table = new std::map<int, std::string>{{1, std::string(50, 'x')}};
  EXPECT_EQ(table->size(), 1U);
}

TEST(Clean, CLibraryCaches) {
  const std::time_t epoch = 0;
  Use(std::localtime(&epoch));
  Use(std::setlocale(LC_ALL, "C.UTF-8"));
  Use(getpwuid(0));
  Use(std::strerror(12345));
  setenv("CONFORMANCE_VALUE", "first", 1);
  setenv("CONFORMANCE_VALUE", "second", 1);
  for (int i = 0; i < 100; ++i) std::atexit([] {});
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST;
  addrinfo* found = nullptr;
  ASSERT_EQ(getaddrinfo("127.0.0.1", nullptr, &hints, &found), 0);
  freeaddrinfo(found);
}

TEST(Clean, StreamKeptOpenInStatic) {
  static FILE* volatile log = std::fopen("/dev/null", "w");
  std::fputs("line", log);
}

TEST(Clean, Loader) {
  EXPECT_EQ(dlopen("libthere-is-no-such-library.so", RTLD_NOW), nullptr);
  void* plugin = OpenPlugin();
  ASSERT_NE(plugin, nullptr);
  EXPECT_GT(reinterpret_cast<int (*)()>(dlsym(plugin, "PluginUsesThreadLocal"))(), 0);
  dlclose(plugin);
}

TEST(Clean, AllocatesUnderLoaderLock) {
  dl_iterate_phdr([](dl_phdr_info*, std::size_t, void*) { return std::free(TakeBlock(8)), 0; },
                  nullptr);
}

TEST(Clean, OnlyInteriorPointer) {
  static char* volatile middle = static_cast<char*>(TakeBlock(400)) + 100;
  Use(middle);
}

TEST(Clean, OnlyTaggedPointer) {
  static volatile std::uintptr_t tagged =
      reinterpret_cast<std::uintptr_t>(TakeBlock(41)) | 0xABULL << 56 | 1;
  EXPECT_NE(std::uintptr_t{tagged}, 0U);
}

TEST(Clean, EmptyArrayWithCookie) {
  static std::string* volatile none = new std::string[0];
  Use(none);
}

TEST(Clean, OnlyPointerInMappedArena) {
  static auto** volatile arena = static_cast<void**>(MapPages(4096));
  if (arena[3] == nullptr) arena[3] = TakeBlock(42);
}

TEST(Clean, OnlyPointerOnSuspendedFiber) {
  static ucontext_t caller, fiber;
  void* stack = MapPages(256 << 10);
  mprotect(stack, 4096, PROT_NONE);
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, 256 << 10};
  makecontext(
      &fiber,
      [] {
        void* volatile held = TakeBlock(43);
        swapcontext(&fiber, &caller);
        std::free(held);
      },
      0);
  swapcontext(&caller, &fiber);
}

// ---- Threads and processes

TEST(Clean, ThreadLocalOnMainThread) {
  static thread_local const std::string text(100, 'x');
  Use(text.data());
}

TEST(Clean, ManyJoinedThreads) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 32; ++i) {
    threads.emplace_back([] {
      static thread_local const std::string text(100, 'x');
      Use(text.data());
    });
  }
  for (auto& thread : threads) thread.join();
}

TEST(Clean, ThreadSpecificDataOnPoolThread) {
  SharedPool().Run([] {
    pthread_key_t key;
    for (int i = 0; i < 40; ++i) pthread_key_create(&key, std::free);
    pthread_setspecific(key, TakeBlock(44));
  });
}

TEST(Clean, WorkerFreesAfterTheTestEnds) {
  std::thread([held = std::string(300, 'x')] { usleep(20'000); }).detach();
}

TEST(Clean, ResultOfThreadNotYetJoined) {
  static pthread_t thread;
  ASSERT_EQ(pthread_create(
                &thread, nullptr, [](void*) { return TakeBlock(45); }, nullptr),
            0);
  usleep(20'000);
  static const int joined_at_exit = std::atexit([] {
    void* result = nullptr;
    if (pthread_join(thread, &result) == 0) std::free(result);
  });
  EXPECT_EQ(joined_at_exit, 0);
}

TEST(Clean, BusyThreadOutlivesTheTest) {
  std::thread([] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    for (std::size_t i = 0; std::chrono::steady_clock::now() < end; ++i) {
      std::free(std::realloc(TakeBlock(16 + i % 500), 1 + i % 300'000));
    }
  }).detach();
  usleep(1000);
}

// The thread stays for the rest of the run. No check may make its call return early.
TEST(Clean, BlockedCallIsNeverInterrupted) {
  std::thread([] {
    void* volatile held = TakeBlock(46);
    poll(nullptr, 0, -1);
    Use(held);
    std::abort();
  }).detach();
  usleep(5000);
}

TEST(Clean, ForkedChildAllocates) {
  const pid_t child = fork();
  if (child == 0) _exit(TakeBlock(60) != nullptr ? 7 : 8);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), 7);
}

// ---- The allocator's contract

TEST(Clean, AllocatorContract) {
  volatile std::size_t too_much = SIZE_MAX - 3;
  errno = 0;
  void* refused = std::malloc(too_much);
  Use(refused);
  EXPECT_EQ(refused, nullptr);
  EXPECT_EQ(errno, ENOMEM);
  EXPECT_THROW(Use(::operator new(too_much)), std::bad_alloc);

  void* block = TakeBlock(33);
  ASSERT_GE(malloc_usable_size(block), 33U);
  std::memset(block, 0xFF, malloc_usable_size(block));
  const std::size_t usable = malloc_usable_size(block);
  auto* grown = static_cast<unsigned char*>(std::realloc(block, 4000));
  EXPECT_EQ(grown[usable - 1], 0xFF);
  errno = EDOM;
  std::free(grown);
  EXPECT_EQ(errno, EDOM);
}

}  // namespace
