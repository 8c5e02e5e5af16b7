#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "runtime/base/pages.hpp"
#include "runtime/core/branch.hpp"

namespace leakgate::runtime {

// A vector that takes its memory from mmap. It has no destructor, so a global one is still valid
// when malloc is called during exit. When memory runs out, it records a fault and drops new items.
template <typename T>
class ImmortalVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  constexpr ImmortalVector() = default;
  ImmortalVector(const ImmortalVector&) = delete;
  ImmortalVector& operator=(const ImmortalVector&) = delete;

  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) const { return items_[index]; }

  bool Append(const T& item) {
    if (Unlikely(size_ == capacity_) && !Reserve(size_ + 1)) return false;
    items_[size_++] = item;
    return true;
  }

  void Insert(std::size_t index, const T& item) {
    if (Append(item)) std::rotate(begin() + index, end() - 1, end());
  }

  void Erase(T* from, T* to) { size_ = std::copy(to, end(), from) - begin(); }

  template <typename Predicate>
  void EraseIf(Predicate predicate) {
    Erase(std::remove_if(begin(), end(), predicate), end());
  }

  T TakeLast() { return items_[--size_]; }
  void Clear() { size_ = 0; }

  // New items are uninitialised.
  bool Resize(std::size_t size) {
    if (size > capacity_ && !Reserve(size)) return false;
    size_ = size;
    return true;
  }

 protected:
  void Release() {
    if (capacity_ == kFirstCapacity) {
      GiveBackScratchPages(items_);
    } else if (items_ != nullptr) {
      UnmapPages(items_, capacity_ * kItemSize);
    }
  }

 private:
  static constexpr std::size_t kItemSize = sizeof(T[1]);
  static constexpr std::size_t kFirstCapacity = kScratchBytes / kItemSize;
  // kFirstCapacity items must reach the last scratch page, or mremap would leave that page behind.
  static_assert(kItemSize <= 4096);

  [[gnu::noinline]] bool Reserve(std::size_t wanted) {
    const std::size_t capacity = std::max({wanted, 2 * capacity_, kFirstCapacity});
    void* pages = nullptr;
    if (items_ != nullptr) {
      pages = RemapPages(items_, capacity_ * kItemSize, capacity * kItemSize);
    } else {
      pages = capacity == kFirstCapacity ? TakeScratchPages() : MapPages(capacity * kItemSize);
    }
    if (pages == nullptr) return false;
    items_ = static_cast<T*>(pages);
    capacity_ = capacity;
    return true;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// An ImmortalVector that frees its pages when destroyed, for locals and members.
template <typename T>
class MappedVector : public ImmortalVector<T> {
 public:
  MappedVector() = default;
  MappedVector(const MappedVector&) = delete;
  MappedVector& operator=(const MappedVector&) = delete;
  ~MappedVector() { this->Release(); }
};

}  // namespace leakgate::runtime
