#include <dlfcn.h>
#include <gmock/gmock.h>
#include <pthread.h>
#include <pwd.h>
#include <unistd.h>

#include <chrono>
#include <clocale>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iostream>
#include <iterator>
#include <leakgate/gtest.hpp>
#include <list>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// NOLINTBEGIN(misc-use-internal-linkage): the holder is to be named as in a real program.
struct Entry {
  std::list<std::string> tags;
};

struct Registry {
  static std::list<Entry> entries;
};
std::list<Entry> Registry::entries;
// NOLINTEND(misc-use-internal-linkage)

namespace {

Entry* MakeOwner() { return new Entry; }
Entry* const kOwner = MakeOwner();

void Tag(Entry& entry) { entry.tags.emplace_back(99, 'x'); }
void Register() { Tag(Registry::entries.emplace_back()); }

thread_local std::list<int> per_thread;

class Catalogue : public testing::Environment {
 public:
  Entry entry;
};
// GoogleTest alone holds it: the complement is no pointer.
const std::uintptr_t kCatalogue =
    ~reinterpret_cast<std::uintptr_t>(testing::AddGlobalTestEnvironment(new Catalogue));

TEST(RetainedFails, Global) { Register(); }

TEST(RetainedFails, ThroughAnOlderBlock) { Tag(*kOwner); }

TEST(RetainedFails, FunctionStatic) {
  static std::list<int> seen;
  seen.push_back(1);
}

TEST(RetainedFails, ThreadLocal) { per_thread.push_back(1); }

TEST(RetainedFails, ThreadLocalOfAPlugin) {
  void* plugin = dlopen(PLUGIN, RTLD_NOW);
  ASSERT_NE(plugin, nullptr);
  reinterpret_cast<std::size_t (*)()>(dlsym(plugin, "FillPluginBuffer"))();
}

TEST(RetainedFails, PthreadKey) {
  pthread_key_t key{};
  ASSERT_EQ(pthread_key_create(&key, nullptr), 0);
  pthread_setspecific(key, strdup("per thread"));
}

TEST(RetainedFails, FromAnotherThread) { std::thread(Register).join(); }

TEST(RetainedFails, InAGlobalEnvironment) {
  Tag(reinterpret_cast<Catalogue*>(~kCatalogue)->entry);  // NOLINT(performance-no-int-to-ptr)
}

std::list<std::unique_ptr<char[]>> frames(100);

// GoogleTest's data has a word that falls inside the block, and is nearer to a root than the node
// that holds it.
TEST(RetainedFails, BesideALookAlikePointer) {
  auto& frame = *std::next(frames.begin(), 50);
  frame = std::make_unique<char[]>(1 << 20);
  const char* inside = frame.get() + (1 << 19);
  RecordProperty("digest", std::string(reinterpret_cast<const char*>(&inside), sizeof inside));
}

class Store {
 public:
  virtual ~Store() = default;
  virtual std::string Get(int key) = 0;
};

class MockStore : public Store {
 public:
  MOCK_METHOD(std::string, Get, (int key), (override));
  std::vector<int> history = std::vector<int>(10);
};

TEST(RetainedPasses, Empty) {}

TEST(RetainedPasses, Skip) { GTEST_SKIP() << std::string(100, 'x'); }

TEST(RetainedPasses, Mock) {
  testing::NiceMock<MockStore> store;
  const testing::InSequence in_order;
  EXPECT_CALL(store, Get(1)).WillOnce(testing::Return(std::string(100, 'x')));
  EXPECT_EQ(store.Get(1).size(), 100U);
}

TEST(RetainedPasses, MockThatMayLeak) {
  auto* store = new MockStore;
  testing::Mock::AllowLeak(store);
  EXPECT_CALL(*store, Get(1)).WillOnce(testing::Return(std::string(100, 'x')));
  EXPECT_EQ(store->Get(1).size(), 100U);
}

TEST(RetainedPasses, TraceAndProperty) {
  SCOPED_TRACE(std::string(100, 'x'));
  RecordProperty("key", std::string(100, 'x'));
  SUCCEED() << std::string(100, 'x');
}

TEST(RetainedPasses, DeathTest) { EXPECT_EXIT(_exit(3), testing::ExitedWithCode(3), ""); }

TEST(RetainedPasses, FirstUseOfTheCLibrary) {
  const std::time_t now = std::time(nullptr);
  EXPECT_NE(std::localtime(&now), nullptr);
  EXPECT_NE(std::strerror(12345), nullptr);
  getpwuid(getuid());
  setenv("KINDS_SCENARIO", std::to_string(now).c_str(), 1);
  std::setlocale(LC_ALL, "C.UTF-8");
  std::setlocale(LC_ALL, "C");
  EXPECT_EQ(dlopen("/no/such/library.so", RTLD_NOW), nullptr);
}

TEST(RetainedPasses, FirstUseOfTheCppLibrary) {
  std::ostringstream text;
  text << 1.5;
  std::cout << text.str() << '\n';
  EXPECT_THROW(throw std::runtime_error("thrown"), std::runtime_error);
}

TEST(RetainedPasses, LoadedLibrary) { EXPECT_NE(dlopen(PLUGIN, RTLD_NOW), nullptr); }

TEST(RetainedPasses, GivenBack) {
  Register();
  Registry::entries.pop_back();
}

TEST(RetainedPasses, HeldByAnIgnoredBlock) {
  static Entry* const kIgnored = leakgate::IgnoreObject(new Entry);
  Tag(*kIgnored);
}

TEST(RetainedPasses, ScopedIgnore) {
  const leakgate::ScopedIgnore ignore;
  Register();
}

TEST(RetainedPasses, FinishingThread) {
  std::thread([data = std::make_unique<Entry>()] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }).detach();
}

}  // namespace
