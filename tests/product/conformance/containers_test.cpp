// Storage that its container no longer counts owns nothing, and whatever only looks so does.
#include <gmock/gmock.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <set>
#include <stack>
#include <thread>
#include <unordered_map>
#include <vector>

#include "expect.hpp"

namespace {

// Named, so that no optimiser can tell that nothing reads the containers.

constexpr int kSize = 72;

[[gnu::noinline]] void* NewItem() {
  void* item = std::calloc(1, kSize);
  Use(item);
  return item;
}

template <typename Container>
Container& Immortal() {
  static std::array<void*, 64> all;
  static std::size_t count = 0;
  auto* container = new Container;
  all.at(count++) = container;
  Use(&all);
  return *container;
}

struct Job {
  int priority;
  void* item;
  double deadline;
};

// How each kind of element wraps an item.
void* Wrap(void* item, void** /*kind*/) { return item; }
Job Wrap(void* item, Job* /*kind*/) { return {1, item, 2}; }
std::function<void()> Wrap(void* item, std::function<void()>* /*kind*/) {
  return [item] { Use(item); };
}

template <typename Container>
class Sequence : public testing::Test {
 protected:
  [[gnu::noinline]] void Push(int count) {
    using Element = typename Container::value_type;
    for (int index = 0; index < count; ++index) {
      container_.push_back(Wrap(NewItem(), static_cast<Element*>(nullptr)));
    }
    Use(&container_);
  }

  [[gnu::noinline]] void PopBack(int count) {
    for (int index = 0; index < count; ++index) container_.pop_back();
  }

  Container& container_ = Immortal<Container>();
};
using Sequences =
    testing::Types<std::vector<void*>, std::vector<Job>, std::vector<std::function<void()>>,
                   std::deque<void*>, std::deque<Job>, std::deque<std::function<void()>>>;
TYPED_TEST_SUITE(Sequence, Sequences, );

TYPED_TEST(Sequence, CleanWhileItCountsThem) { this->Push(1500); }

TYPED_TEST(Sequence, PoppedAtTheBack) {
  ExpectLeak(2 * kSize, "NewItem");
  this->Push(603);
  this->PopBack(2);
}

TYPED_TEST(Sequence, Cleared) {
  ExpectLeak(3 * kSize, "NewItem");
  this->Push(3);
  this->container_.clear();
}

TYPED_TEST(Sequence, ErasedAtTheFront) {
  ExpectLeak(5 * kSize, "NewItem");
  this->Push(700);
  this->container_.erase(this->container_.begin(), this->container_.begin() + 5);
}

TYPED_TEST(Sequence, CleanWithACopyInItsSpareRoom) {
  this->Push(3);
  this->container_.push_back(this->container_.front());
  this->PopBack(1);
}

TEST(Adapter, StackPopped) {
  ExpectLeak(kSize, "NewItem");
  auto& stack = Immortal<std::stack<void*>>();
  stack.push(NewItem());
  stack.push(NewItem());
  Use(&stack);
  stack.pop();
}

TEST(Adapter, CleanDequeFilledAtTheFront) {
  auto& jobs = Immortal<std::deque<Job>>();
  for (int count = 0; count < 400; ++count) jobs.push_front({1, NewItem(), 2});
}

template <typename Byte>
void UseAsArena() {
  auto& arena = Immortal<std::vector<Byte>>();
  arena.reserve(64);
  void* item = NewItem();
  std::memcpy(static_cast<void*>(arena.data()), static_cast<void*>(&item), sizeof(item));
  Use(arena.data());
}

TEST(LookAlike, CleanVectorOfBytesUsedPastItsSize) {
  UseAsArena<char>();
  UseAsArena<unsigned char>();
  UseAsArena<std::byte>();
  UseAsArena<std::uint64_t>();
  UseAsArena<std::array<char, 16>>();
  UseAsArena<std::max_align_t>();
}

struct Ring {
  Ring() : begin(std::allocator<void*>().allocate(4)), next(begin + 1), end(begin + 4) {
    for (void** slot = begin; slot != end; ++slot) *slot = NewItem();
  }
  void** begin;
  void** next;
  void** end;
};

TEST(LookAlike, CleanRingFromTheStandardAllocator) { Use(&Immortal<Ring>()); }

TEST(LookAlike, CleanRingThatAVectorBuilds) { Use(&Immortal<std::vector<Ring>>().emplace_back()); }

TEST(LookAlike, CleanCursorOverAFullVector) {
  struct Reader {
    std::array<void**, 3> cursor;
    std::vector<void*> items = std::vector<void*>(4);
  };
  auto& reader = Immortal<Reader>();
  for (void*& item : reader.items) item = NewItem();
  reader.cursor = {reader.items.data(), reader.items.data() + 1, reader.items.data() + 4};
  Use(&reader);
}

// Its constructor or destructor waits for ever, while the container does not count it.
struct Waiting {
  static inline std::atomic<bool> waits{false};

  explicit Waiting(bool waits_now) : item(NewItem()) {
    if (waits_now) Wait();
  }
  Waiting(const Waiting&) = default;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { Wait(); }

  [[gnu::noinline]] void Wait() const {
    waits = true;
    for (;;) {
      pause();
      Use(this);
    }
  }

  template <typename Work>
  static void OnAnotherThread(Work work) {
    std::thread(work).detach();
    while (!waits.exchange(false)) std::this_thread::yield();
    usleep(20'000);
  }

  void* item;
};

TEST(UnderWay, CleanWhileAConstructorWaits) {
  Waiting::OnAnotherThread([&list = Immortal<std::vector<Waiting>>()] {
    list.reserve(4);
    list.emplace_back(true);
  });
  Waiting::OnAnotherThread([&list = Immortal<std::deque<Waiting>>()] {
    list.emplace_front(false);
    list.emplace_front(true);
  });
}

TEST(UnderWay, CleanWhileADestructorWaits) {
  Waiting::OnAnotherThread([&list = Immortal<std::vector<Waiting>>()] {
    list.emplace_back(false);
    list.pop_back();
  });
}

TEST(Keys, DeletedWhileAnotherThreadHasAValue) {
  ExpectLeak(40 * kSize, "NewItem");
  // The values of all but the first 32 keys lie in a block.
  std::array<pthread_key_t, 40> keys{};
  for (pthread_key_t& key : keys) ASSERT_EQ(pthread_key_create(&key, nullptr), 0);
  std::promise<void> are_set;
  const std::future<void> have_been_set = are_set.get_future();
  std::thread([&keys, are_set = std::move(are_set)]() mutable {
    for (const pthread_key_t key : keys) pthread_setspecific(key, NewItem());
    // The last value of a register, or of a slot in the stack, is no value of a key.
    std::free(NewItem());
    are_set.set_value();
    for (;;) pause();
  }).detach();
  have_been_set.wait();
  for (const pthread_key_t key : keys) pthread_key_delete(key);
}

struct Port {
  virtual ~Port() = default;
  virtual void Send() = 0;
};

struct MockPort : Port {
  MOCK_METHOD(void, Send, (), (override));
};

template <typename Mock>
[[gnu::noinline]] Mock* NewPort() {
  auto* mock = new Mock;
  Use(mock);
  return mock;
}

TEST(Mocks, NiceOneThatWasNeverUsed) {
  ExpectLeak(0, "NewPort");
  NewPort<testing::NiceMock<MockPort>>();
}

TEST(Mocks, StrictOneThatWasCalled) {
  ExpectLeak(0, "NewPort");
  auto* mock = NewPort<testing::StrictMock<MockPort>>();
  EXPECT_CALL(*mock, Send());
  mock->Send();
}

TEST(Mocks, CleanNiceOneThatMayLeak) {
  auto* mock = NewPort<testing::NiceMock<MockPort>>();
  ON_CALL(*mock, Send()).WillByDefault([] {});
  testing::Mock::AllowLeak(mock);
}

TEST(Mocks, CleanTablesShapedLikeGmocks) {
  Immortal<std::unordered_map<Port*, int>>()[NewPort<MockPort>()] = 1;
  Immortal<std::set<Port*>>().insert(NewPort<MockPort>());
}

}  // namespace
