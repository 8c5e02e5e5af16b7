#include "product/soak/crowd.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>

#include "support/opaque.hpp"

namespace leakgate::soak {
namespace {

using support::Opaque;
using Random = std::minstd_rand;

void Require(bool holds, const char* what) {
  if (holds) return;
  std::perror(what);
  std::abort();
}

std::size_t AnySize(Random& random) { return 1 + random() % (kCrowdSizeLimit - 2); }

void Nap() { Require(usleep(100) == 0, "usleep"); }

void Allocate(Random& random) {
  std::list<std::string> texts;
  for (int count = 0; count < 30; ++count) texts.emplace_back(AnySize(random), 'a');
  texts.sort();
}

// The table that moves holds the only pointers to its items.
void Reallocate(Random& random) {
  struct Item {
    void* block;
  };
  Item* table = nullptr;
  const std::size_t count = AnySize(random) / sizeof(void*);
  for (std::size_t index = 0; index < count; ++index) {
    auto* grown = static_cast<Item*>(reallocarray(table, index + 1, sizeof(Item)));
    Require(grown != nullptr, "reallocarray");
    table = grown;
    table[index].block = std::malloc(AnySize(random));
  }
  for (std::size_t index = 0; index < count; ++index) std::free(table[index].block);
  std::free(table);
}

void PassThroughQueue(Random& random) {
  static std::mutex mutex;
  static std::deque<std::unique_ptr<std::string>> queue;
  auto text = std::make_unique<std::string>(AnySize(random), 'q');
  const std::scoped_lock lock(mutex);
  queue.push_back(std::move(text));
  if (queue.size() > 50) queue.pop_front();
}

void PassWithoutLock(Random& random) {
  static std::array<std::atomic<void*>, 8> slots;
  void* block = std::malloc(AnySize(random));
  for (int hop = 0; hop < 500; ++hop) block = slots[random() % slots.size()].exchange(block);
  std::free(block);
}

void Throw(Random& random) {
  try {
    const std::string unwound(AnySize(random), 'u');
    throw std::runtime_error(unwound.substr(unwound.size() / 2));
  } catch (const std::runtime_error&) {
    Nap();
  }
}

void HoldInMapping(Random& random) {
  constexpr std::size_t kSize = 1 << 16;
  void* pages = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Require(pages != MAP_FAILED, "mmap");
  *static_cast<void**>(pages) = std::malloc(AnySize(random));
  pages = mremap(pages, kSize, 4 * kSize, MREMAP_MAYMOVE);
  Require(pages != MAP_FAILED, "mremap");
  Require(poll(nullptr, 0, 1) == 0, "poll");
  std::free(*static_cast<void**>(pages));
  munmap(pages, 4 * kSize);
}

void StartThread(Random& random) {
  const auto swap_block = [](void* block) {
    thread_local const std::string local(40, 'l');
    std::free(block);
    return std::malloc(local.size());
  };
  pthread_t thread{};
  Require(pthread_create(&thread, nullptr, swap_block, std::malloc(AnySize(random))) == 0,
          "pthread_create");
  Nap();
  void* result = nullptr;
  Require(pthread_join(thread, &result) == 0, "pthread_join");
  std::free(result);
}

void DetachThread(Random& random) {
  std::packaged_task<std::string()> task(
      [size = AnySize(random)] { return std::string(size, 't'); });
  std::future<std::string> result = task.get_future();
  std::thread(std::move(task)).detach();
  Require(!result.get().empty(), "future");
}

void LoadLibrary(Random& /*random*/) {
  void* library = dlopen(LEAKGATE_SOAK_PLUGIN, RTLD_NOW);
  Require(library != nullptr, "dlopen");
  reinterpret_cast<void (*)(void (*)())>(dlsym(library, "UsePlugin"))(Nap);
  dlclose(library);
}

void AwaitSuccess(pid_t child) {
  int status = -1;
  Require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child process");
}

void Fork(Random& random) {
  void* held = std::malloc(AnySize(random));
  const pid_t child = fork();
  if (child == 0) {
    Allocate(random);
    _exit(0);
  }
  AwaitSuccess(child);
  std::free(Opaque(held));
}

void Spawn(Random& random) {
  std::string name = "true";
  void* held = std::malloc(AnySize(random));
  const std::array<char*, 2> arguments{name.data(), nullptr};
  pid_t child = 0;
  posix_spawnp(&child, name.c_str(), nullptr, nullptr, arguments.data(), environ);
  AwaitSuccess(child);
  std::free(Opaque(held));
}

struct Chore {
  void (*run)(Random&);
  unsigned one_in;
};

constexpr std::array<Chore, 11> kChores{{
    {Allocate, 1},
    {Reallocate, 1},
    {PassThroughQueue, 1},
    {PassWithoutLock, 1},
    {Throw, 1},
    {HoldInMapping, 2},
    {StartThread, 2},
    {DetachThread, 2},
    {LoadLibrary, 4},
    {Fork, 40},
    {Spawn, 40},
}};

}  // namespace

Crowd::Crowd(unsigned threads, unsigned seed) {
  sem_init(&roused_, 0, 0);
  for (unsigned index = 0; index < threads; ++index) {
    threads_.emplace_back(&Crowd::Work, this, seed * threads + index);
  }
}

Crowd::~Crowd() {
  leaving_ = true;
  Rouse(static_cast<unsigned>(threads_.size()));
  for (std::thread& thread : threads_) thread.join();
  sem_destroy(&roused_);
}

void Crowd::Rouse(unsigned threads) {
  for (unsigned count = 0; count < threads; ++count) sem_post(&roused_);
}

void Crowd::Work(unsigned seed) {
  Random random(seed);
  for (;;) {
    Require(sem_wait(&roused_) == 0, "sem_wait");
    if (leaving_) return;
    for (int burst = 0; burst < 10; ++burst) {
      const Chore& chore = kChores[random() % kChores.size()];
      if (random() % chore.one_in != 0) continue;
      chore.run(random);
      ++chores_done_;
    }
  }
}

}  // namespace leakgate::soak
