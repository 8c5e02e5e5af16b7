#include <cstddef>
#include <cstdlib>
#include <deque>
#include <leakgate/gtest.hpp>
#include <list>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace {

class Journal {
 public:
  static Journal& Get() {
    static auto* journal = new Journal;
    return *journal;
  }
  void Record() { lines_.emplace_back(99, 'x'); }

 private:
  std::list<std::string> lines_;
};

class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}
  void Put(std::string value) {
    values_.push_back(std::move(value));
    if (values_.size() > capacity_) values_.pop_front();
  }

 private:
  std::size_t capacity_;
  std::list<std::string> values_;
};

Cache FullCache(std::size_t capacity) {
  Cache cache(capacity);
  for (std::size_t index = 0; index < capacity; ++index) cache.Put(std::string(100, 'x'));
  return cache;
}

void Append(std::vector<int>& numbers, int count) {
  for (int index = 0; index < count; ++index) numbers.push_back(0);
}

void AppendOne(std::vector<int>& numbers) { numbers.push_back(0); }

std::vector<int> samples;
std::vector<int> warmed_up;
Cache filled_before_main = FullCache(50);

// Under --gtest_repeat.

TEST(GrowingFails, Singleton) { Journal::Get().Record(); }

TEST(GrowingFails, DoublingVector) { Append(samples, 5); }

TEST(GrowingFails, VectorThatTwoFunctionsFill) {
  static std::vector<int> numbers;
  AppendOne(numbers);
  Append(numbers, 1);
  AppendOne(numbers);
}

TEST(GrowingFails, BesideACache) {
  static const std::vector<char> kTable(10000);
  static std::list<int> history;
  history.push_back(1);
}

TEST(GrowingFails, Realloc) {
  static void* buffer = nullptr;
  static std::size_t size = 0;
  size += 40;
  void* larger = std::realloc(buffer, size);
  ASSERT_NE(larger, nullptr);
  buffer = larger;
}

TEST(GrowingPasses, FilledOnce) {
  static std::map<int, std::string> names;
  names.try_emplace(1, 100, 'x');
}

TEST(GrowingPasses, Replaced) {
  static std::string last;
  last = std::string(100, 'x');
}

TEST(GrowingPasses, BoundedCache) {
  static Cache cache(2);
  cache.Put(std::string(100, 'x'));
}

TEST(GrowingPasses, CacheFilledBeforeMain) { filled_before_main.Put(std::string(100, 'x')); }

TEST(GrowingPasses, HashTableWhoseKeysMoveOn) {
  static std::unordered_map<int, int> table;
  static int key = 0;
  table[key] = 1;
  table.erase(key++ - 2);
}

TEST(GrowingPasses, ReservedBuffer) {
  static std::vector<int> ring;
  ring.reserve(1000);
  Append(ring, 1);
}

TEST(GrowingOverTheRun, VectorWithRoomLeft) { Append(warmed_up, warmed_up.empty() ? 600 : 1); }

// In one statement.

TEST(NoGrowthFails, Singleton) { EXPECT_NO_GROWTH(Journal::Get().Record()); }

TEST(NoGrowthFails, DoublingVector) {
  std::vector<int> numbers;
  EXPECT_NO_GROWTH(AppendOne(numbers));
}

TEST(NoGrowthFails, VectorWithRoomLeft) {
  std::vector<int> numbers;
  Append(numbers, 20000);
  EXPECT_NO_GROWTH(AppendOne(numbers));
}

TEST(NoGrowthFails, VectorThatDoublesLate) {
  std::vector<int> numbers;
  Append(numbers, 5000);
  EXPECT_NO_GROWTH(AppendOne(numbers));
}

TEST(NoGrowthFails, String) {
  std::string log;
  EXPECT_NO_GROWTH(log += "abc");
}

TEST(NoGrowthFails, Deque) {
  std::deque<int> queue;
  EXPECT_NO_GROWTH(queue.push_back(1));
}

TEST(NoGrowthFails, BesideAFullCache) {
  Cache cache = FullCache(5000);
  EXPECT_NO_GROWTH(cache.Put(std::string(100, 'x')); Journal::Get().Record());
}

TEST(NoGrowthFails, LargeBlocks) {
  std::list<void*> frames;
  EXPECT_NO_GROWTH(frames.push_back(std::malloc(8 << 20)));
  for (void* frame : frames) std::free(frame);
}

TEST(NoGrowthFails, LostBlocks) { EXPECT_NO_GROWTH(static_cast<void>(new std::list<int>)); }

TEST(NoGrowthFails, Assert) {
  ASSERT_NO_GROWTH(Journal::Get().Record()) << "streamed";
  ADD_FAILURE() << "went on";
}

TEST(NoGrowthPasses, Temporary) {
  int runs = 0;
  ASSERT_NO_GROWTH(const std::string text(100, 'x'); runs += text.empty() ? 0 : 1);
  EXPECT_GE(runs, 64);
}

TEST(NoGrowthPasses, CacheThatFills) {
  Cache cache(1000);
  EXPECT_NO_GROWTH(cache.Put(std::string(100, 'x')));
}

TEST(NoGrowthPasses, LargeCacheThatWasFull) {
  Cache cache = FullCache(5000);
  std::size_t runs = 0;
  EXPECT_NO_GROWTH(cache.Put(std::string(90 + ++runs % 21, 'x')));
}

TEST(NoGrowthPasses, BufferThatIsFlushed) {
  std::vector<int> pending;
  EXPECT_NO_GROWTH(AppendOne(pending); if (pending.size() == 1000) pending.clear());
}

TEST(NoGrowthPasses, BatchesOfManySizes) {
  for (const std::size_t size : {30, 100, 250, 500}) {
    std::list<int> batch;
    EXPECT_NO_GROWTH(batch.push_back(1); if (batch.size() == size) batch.clear());
  }
}

TEST(NoGrowthPasses, CacheThatFillsLate) {
  Cache cache(3000);
  EXPECT_NO_GROWTH(cache.Put(std::string(100, 'x')));
}

TEST(NoGrowthPasses, ReservedBuffer) {
  std::vector<int> ring;
  ring.reserve(20000);
  Append(ring, 12000);
  EXPECT_NO_GROWTH(AppendOne(ring));
}

TEST(NoGrowthPasses, SlidingWindow) {
  std::deque<int> window(100);
  EXPECT_NO_GROWTH(window.push_back(1); window.pop_front());
}

}  // namespace
