#include "product/soak/service.hpp"

#include <algorithm>
#include <utility>

namespace leakgate::soak {

ThreadPool::ThreadPool(int threads) {
  threads_.reserve(threads);
  for (int count = 0; count < threads; ++count) threads_.emplace_back(&ThreadPool::Work, this);
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::Post(std::function<void()> job) {
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
}

void ThreadPool::Work() {
  for (;;) {
    std::function<void()> job;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return is_ending_ || !jobs_.empty(); });
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
    job();
  }
}

Service& Service::Get() {
  static auto* service = new Service;
  return *service;
}

void Service::Submit(Request* request) {
  {
    const std::scoped_lock lock(mutex_);
    observers_.push_back(request);
  }
  pool_.Post([this, request] { Handle(request); });
}

void Service::Handle(Request* request) {
  const std::scoped_lock lock(mutex_);
  answered_bytes_ += LookUp(request->path).size() + request->body.size();
  observers_.erase(std::remove(observers_.begin(), observers_.end(), request), observers_.end());
  finished_.push(request);
  answered_.notify_one();
}

const std::string& Service::LookUp(const std::string& path) {
  constexpr std::size_t kEntries = 200;
  if (const auto known = cache_.find(path); known != cache_.end()) {
    recent_.splice(recent_.begin(), recent_, known->second);
  } else {
    recent_.emplace_front(path, "the page at " + path);
    cache_[path] = recent_.begin();
  }
  if (recent_.size() > kEntries) {
    cache_.erase(recent_.back().first);
    recent_.pop_back();
  }
  return recent_.front().second;
}

std::size_t Service::Drain() {
  constexpr std::size_t kStatistics = 5000;
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [this] { return observers_.empty(); });
  for (; !finished_.empty(); finished_.pop()) {
    Request* request = finished_.front();
    if (request->is_mishandled) continue;
    if (statistics_.size() == kStatistics) statistics_.erase(statistics_.begin());
    ++statistics_[request];
    last_deleted_ = request;
    last_body_ = request->body.data();
    delete request;
  }
  return std::exchange(answered_bytes_, 0);
}

}  // namespace leakgate::soak
