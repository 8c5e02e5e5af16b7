#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace leakgate::soak {

// The crowd asks for no block this large.
constexpr std::size_t kCrowdSizeLimit = 600;

// Threads that leak nothing, and do all that makes a scan hard: they allocate, reallocate, pass
// blocks on, throw, fork, start threads and load libraries. One that sees a call misbehave aborts.
class Crowd {
 public:
  Crowd(unsigned threads, unsigned seed);
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;
  ~Crowd();

  // Sets that many threads to work for a while. Were they always at work, the checking thread would
  // hardly get a turn.
  void Rouse(unsigned threads);

  [[nodiscard]] std::uint64_t chores_done() const { return chores_done_; }

 private:
  void Work(unsigned seed);

  sem_t roused_{};
  std::atomic<bool> leaving_{false};
  std::atomic<std::uint64_t> chores_done_{0};
  std::vector<std::thread> threads_;
};

}  // namespace leakgate::soak
