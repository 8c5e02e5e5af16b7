// A service to attach to. It reads lines of "COMMAND COUNT", and answers each with a number.
#include <dlfcn.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

// NOLINTBEGIN(clang-analyzer-*): it leaks on purpose.
namespace {

std::atomic<long> interruptions{0};
std::atomic<long> requests{0};
std::vector<void*> cache;
void (*volatile global_free)(void*) = nullptr;
std::vector<void (*)(void*)> free_on_heap;
void** uncopied_page = nullptr;
int epoll = -1;

void* Use(void* block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

struct Request {
  void* body;
  std::array<char, 40> rest;
};

[[gnu::noinline]] long Lose(long count) {
  for (long index = 0; index < count; ++index) {
    auto* request = new Request{Use(std::malloc(100)), {}};  // Loses the body.
    delete static_cast<Request*>(Use(request));
  }
  return 0;
}

[[gnu::noinline]] long LoseStreams(long count) {
  for (long index = 0; index < count; ++index) Use(std::fopen("/dev/null", "r"));
  return 0;
}

[[gnu::noinline]] long Hold(long count) {
  for (long index = 0; index < count; ++index) cache.push_back(new std::array<char, 200>);
  return 0;
}

// Each of these blocks has one pointer, in a place that a scan could overlook.
long HoldOddly(long /*count*/) {
  cache.push_back(static_cast<char*>(Use(std::malloc(24))) + 16);
  *uncopied_page = std::malloc(301);
  epoll_event event{0, {std::malloc(302)}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, STDOUT_FILENO, &event);
  explicit_bzero(&event, sizeof event);
  std::atomic<bool> has_block{false};
  std::thread([&has_block] {
    void* in_register = Use(std::malloc(303));
    has_block = true;
    std::this_thread::sleep_for(std::chrono::hours(1));
    Use(in_register);
  }).detach();
  while (!has_block) std::this_thread::yield();
  void* aligned = nullptr;
  cache.push_back(posix_memalign(&aligned, 256, 304) == 0 ? aligned : nullptr);
  cache.push_back(std::realloc(Use(std::calloc(3, 5)), 100'000));
  return 0;
}

template <bool kIsOnHeap>
long FreeByPointer(long count) {
  std::vector<void*> blocks(count);
  for (int round = 0; round < (kIsOnHeap ? 2 : 1); ++round) {
    for (void*& block : blocks) block = std::malloc(500);
    for (void* block : blocks) (kIsOnHeap ? free_on_heap[0] : global_free)(block);
  }
  return 0;
}

long UsePlugin(long count) {
  void* function = dlsym(dlopen("libattach_plugin.so", RTLD_LAZY), "FreeAndLoseInPlugin");
  for (; count > 0; --count) reinterpret_cast<void (*)(void*)>(function)(std::malloc(600));
  return 0;
}

long Fork(long /*count*/) {
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(Hold(100)));
  int status = -1;
  return wait(&status) == child ? status : -1;
}

// Does little but allocate.
long Serve(long count) {
  for (long index = 0; index < count; ++index, ++requests) {
    std::map<std::string, std::string> headers;
    for (int line = 0; line < 8; ++line) {
      headers["a-long-header-name-" + std::to_string(line)] = std::string(60, 'x');
    }
    Use(&headers);
  }
  return requests;
}

// Threads that allocate between short waits of each sort, and count the waits that fail.
long StartWorkers(long count) {
  for (long worker = 0; worker < count; ++worker) {
    std::thread([worker, own_epoll = epoll_create1(0)] {
      const timespec pause{0, 1'000'000};
      for (epoll_event event{};; Serve(5)) {
        if (worker % 3 == 0 && epoll_wait(own_epoll, &event, 1, 1) != 0) ++interruptions;
        if (worker % 3 == 1 && poll(nullptr, 0, 1) != 0) ++interruptions;
        if (worker % 3 == 2 && nanosleep(&pause, nullptr) != 0) ++interruptions;
      }
    }).detach();
  }
  return 0;
}

long Fill(long mebibytes) {
  for (long index = 0; index < mebibytes * 256; ++index) {
    cache.push_back(std::memset(std::malloc(4080), 1, 4080));
  }
  return 0;
}

// Gives the milliseconds that it took, or -1.
long Poll(long milliseconds) {
  const auto start = std::chrono::steady_clock::now();
  if (poll(nullptr, 0, static_cast<int>(milliseconds)) != 0) return -1;
  return (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
}

}  // namespace

int main() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);  // For machines with Yama.
  global_free = std::free;
  free_on_heap.push_back(std::free);
  epoll = epoll_create1(0);
  void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(page, 4096, MADV_DONTFORK);
  uncopied_page = static_cast<void**>(page);
  cache.reserve(1 << 20);
  const std::map<std::string_view, long (*)(long)> commands{
      {"lose", Lose},
      {"lose-streams", LoseStreams},
      {"hold", Hold},
      {"hold-oddly", HoldOddly},
      {"free-by-global", FreeByPointer<false>},
      {"free-by-member", FreeByPointer<true>},
      {"plugin", UsePlugin},
      {"fork", Fork},
      {"serve", Serve},
      {"workers", StartWorkers},
      {"fill", Fill},
      {"poll", Poll},
      {"interruptions", [](long) { return interruptions.load(); }},
      {"hooked", [](long) -> long { return global_free != free_on_heap[0] ? 1 : 0; }},
  };
  std::array<char, 32> name{};
  std::array<char, 32> count{};
  while (std::scanf("%31s %31s", name.data(), count.data()) == 2) {
    std::printf("%ld\n", commands.at(name.data())(std::stol(count.data())));
    std::fflush(stdout);
  }
  _exit(std::ferror(stdin));
}
// NOLINTEND(clang-analyzer-*)
