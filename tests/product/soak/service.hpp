#pragma once

// A long-lived service, written as such things are. It has job queues, observers, caches and
// dangling pointers, and takes no care to hide any of them from a leak checker.

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <queue>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace leakgate::soak {

struct Request {
  std::string path;
  std::vector<char> body;
  bool is_mishandled = false;  // The bug: the service forgets to delete it.
};

class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  void Post(std::function<void()> job);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool is_ending_ = false;
  std::vector<std::thread> threads_;
};

class Service {
 public:
  static Service& Get();

  void Submit(Request* request);
  // Until every request is answered. Gives the bytes of the answers.
  std::size_t Drain();

 private:
  void Handle(Request* request);
  const std::string& LookUp(const std::string& path);

  std::mutex mutex_;
  std::condition_variable answered_;
  std::queue<Request*> finished_;
  std::vector<Request*> observers_;  // Of the requests under way.
  std::list<std::pair<std::string, std::string>> recent_;
  std::unordered_map<std::string, decltype(recent_)::iterator> cache_;
  std::map<const void*, int> statistics_;  // By the addresses of requests that are long gone.
  const Request* last_deleted_ = nullptr;
  const char* last_body_ = nullptr;
  std::size_t answered_bytes_ = 0;
  ThreadPool pool_{3};
};

}  // namespace leakgate::soak
