// The standard library's and Abseil's containers as holders, with views into their buffers.
#include <array>
#include <deque>
#include <functional>
#include <iterator>
#include <list>
#include <unordered_map>
#include <vector>

#ifdef WITH_ABSEIL
#include <absl/container/flat_hash_map.h>
#endif
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

#include "product/generated/model.hpp"

namespace leakgate::generated {
namespace {

template <std::size_t kAlignment>
struct alignas(kAlignment) Job {
  std::size_t number;
  void* object;
  double deadline;
};

void Wrap(void* object, void*& element) { element = object; }
template <std::size_t kAlignment>
void Wrap(void* object, Job<kAlignment>& element) {
  element = {7, object, 0.5};
}
void Wrap(void* object, std::function<void()>& element) {
  element = [object] { Use(object); };
}

// Reachable from a global by a shorter path than any container is.
std::array<std::array<const void*, 3>, 16> views;
std::size_t views_taken = 0;

template <typename Container>
class Sequence : public Holder {
 public:
  void Put(const Target& target, Random& random) override {
    const std::size_t index = random.OneIn(3) ? random.Below(ids_.size() + 1) : ids_.size();
    typename Container::value_type element{};
    Wrap(target.begin, element);
    elements_.insert(std::next(elements_.begin(), static_cast<long>(index)), std::move(element));
    ids_.insert(std::next(ids_.begin(), static_cast<long>(index)), target.id);
  }

  void Drop(Random& random) override {
    if (ids_.empty()) return;
    const std::size_t count = random.OneIn(20) ? ids_.size() : 1;
    const std::array choices{std::size_t{0}, ids_.size() - count,
                             random.Below(ids_.size() - count + 1)};
    const auto first = static_cast<long>(choices.at(random.Below(choices.size())));
    const auto last = first + static_cast<long>(count);
    elements_.erase(std::next(elements_.begin(), first), std::next(elements_.begin(), last));
    left_behind.insert(left_behind.end(), ids_.begin() + first, ids_.begin() + last);
    ids_.erase(ids_.begin() + first, ids_.begin() + last);
  }

  void Disturb(Random& random) override {
    view_ = {};
    const std::size_t choice = random.Below(5);
    if (choice == 0) elements_.shrink_to_fit();
    if (choice == 1) Container(elements_).swap(elements_);
    if (choice > 2 && !elements_.empty()) View(random);
    Use(&view_);
  }

  [[nodiscard]] std::vector<Id> Held() const override { return ids_; }
  [[nodiscard]] bool IsInDoubt() const override { return view_[0] != nullptr; }

 private:
  // A pointer to an element or, for a vector, a cursor that looks like a shorter vector.
  void View(Random& random) {
    const auto at = [](const auto* place) { return static_cast<const void*>(place); };
    const void* element = at(&elements_[random.Below(elements_.size())]);
    view_ = {element};
    if constexpr (!std::is_same_v<Container, std::deque<typename Container::value_type>>) {
      if (random.OneIn(2))
        view_ = {at(elements_.data()), element, at(elements_.data() + elements_.capacity())};
    }
  }

  Container elements_;
  std::vector<Id> ids_;
  std::array<const void*, 3>& view_ = views.at(views_taken++);
};

// Its `ballast` of empty entries makes scans long enough for their shortcut.
template <typename Map>
class Table : public Holder {
 public:
  Table(std::size_t ballast, Random& random) {
    for (; ballast != 0; --ballast) entries_[random.Below(kKeys)];
  }

  void Put(const Target& target, Random& random) override {
    const std::size_t key = random.Below(kKeys);
    Wrap(target.begin, entries_[key]);
    ids_[key] = target.id;
  }

  void Drop(Random& random) override {
    if (ids_.empty()) return;
    const auto chosen = std::next(ids_.begin(), static_cast<long>(random.Below(ids_.size())));
    entries_.erase(chosen->first);
    left_behind.push_back(chosen->second);
    ids_.erase(chosen);
  }

  [[nodiscard]] std::vector<Id> Held() const override {
    std::vector<Id> held;
    held.reserve(ids_.size());
    for (const auto& [key, id] : ids_) held.push_back(id);
    return held;
  }

 protected:
  Map entries_;

 private:
  static constexpr std::size_t kKeys = 1 << 30;

  std::map<std::size_t, Id> ids_;
};

#ifdef WITH_ABSEIL
// Its layout depends on its capacity, and on how it came by that.
template <typename Value>
class FlatTable : public Table<absl::flat_hash_map<std::size_t, Value>> {
 public:
  explicit FlatTable(Random& random) : FlatTable::Table(0, random) {}

  void Disturb(Random& random) override {
    absl::flat_hash_map<std::size_t, Value> other;
    other.reserve(this->entries_.size() + random.Below(3));
    other.insert(this->entries_.begin(), this->entries_.end());
    other.swap(this->entries_);
  }

  // Newer versions keep a single small slot inside the table.
  [[nodiscard]] bool IsInDoubt() const override {
    return sizeof(Value) == sizeof(void*) && this->entries_.capacity() <= 1;
  }
};
#endif

}  // namespace

std::vector<std::unique_ptr<Holder>> MakeContainers(Random& random) {
  std::vector<std::unique_ptr<Holder>> holders;
  holders.push_back(std::make_unique<Sequence<std::vector<void*>>>());
  holders.push_back(std::make_unique<Sequence<std::vector<Job<8>>>>());
  holders.push_back(std::make_unique<Sequence<std::vector<Job<64>>>>());
  holders.push_back(std::make_unique<Sequence<std::deque<void*>>>());
  holders.push_back(std::make_unique<Sequence<std::deque<Job<8>>>>());
  holders.push_back(std::make_unique<Sequence<std::deque<std::function<void()>>>>());
#if __has_include(<memory_resource>)
  holders.push_back(std::make_unique<Sequence<std::pmr::vector<void*>>>());
#endif
  const std::size_t ballast = random.OneIn(4) ? 3000 : 30;
  holders.push_back(std::make_unique<Table<std::map<std::size_t, void*>>>(ballast, random));
  holders.push_back(
      std::make_unique<Table<std::unordered_map<std::size_t, void*>>>(ballast, random));
#ifdef WITH_ABSEIL
  holders.push_back(std::make_unique<FlatTable<void*>>(random));
  holders.push_back(std::make_unique<FlatTable<Job<8>>>(random));
  holders.push_back(std::make_unique<FlatTable<Job<128>>>(random));
#endif
  return holders;
}

}  // namespace leakgate::generated
