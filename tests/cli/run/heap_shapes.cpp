// Heaps for snapshots. The argument chooses one.
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <leakgate/annotations.hpp>
#include <map>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t kBlockSize = 1000;
constexpr std::size_t kBlocks = 32000;
std::vector<void*> blocks;

void FillCache() {
  for (void*& block : blocks) block = std::malloc(kBlockSize);
}

void EmptyCache(std::size_t keep_every) {
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (index % keep_every != 0) std::free(blocks[index]);
  }
}

// With one block in 16 left, an allocator can give back next to nothing.
template <std::size_t kKeepEvery>
bool SnapshotAroundCache() {
  blocks.resize(kBlocks);
  const bool wrote_first = leakgate::WriteSnapshot();
  FillCache();
  EmptyCache(kKeepEvery);
  const bool wrote_second = leakgate::WriteSnapshot();
  for (std::size_t index = 0; index < kBlocks; index += kKeepEvery) std::free(blocks[index]);
  return wrote_first && wrote_second;
}

// 4 threads allocate 8,000,000 bytes each, while this one forks and signals them into snapshots.
bool Contend() {
  static_cast<void>(std::signal(SIGUSR1, [](int) { leakgate::WriteSnapshot(); }));
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      for (int count = 0; count < 80000; ++count) {
        void* volatile block = std::malloc(100);
        std::free(block);
      }
    });
  }
  for (std::thread& thread : threads) {
    pthread_kill(thread.native_handle(), SIGUSR1);
    if (fork() == 0) _exit(leakgate::WriteSnapshot() ? 0 : 1);
    wait(nullptr);
  }
  for (std::thread& thread : threads) thread.join();
  return leakgate::WriteSnapshot();
}

bool Idle() {
  const auto start = std::chrono::steady_clock::now();
  return usleep(300000) == 0 && poll(nullptr, 0, 300) == 0 &&
         std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(600);
}

// Unlike read, poll is never restarted after a signal's handler.
bool AwaitInput() {
  std::printf("%d\n", getpid());
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return std::fflush(stdout) == 0 && poll(&input, 1, -1) == 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, bool (*)()> shapes{{"grow", SnapshotAroundCache<1>},
                                                      {"fragment", SnapshotAroundCache<16>},
                                                      {"contend", Contend},
                                                      {"idle", Idle},
                                                      {"await", AwaitInput}};
  return argc == 2 && shapes.at(argv[1])() ? 0 : 9;
}
