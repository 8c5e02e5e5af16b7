// What static objects hold and drop. Each test needs a process of its own.
#include <gmock/gmock.h>
#include <link.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <leakgate/gtest.hpp>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "product/conformance/expect.hpp"

void KeepInLibrary(void* block);

namespace {

struct Registry {
  std::map<std::string, char*> plugins;  // Its destructor deletes none.
};
Registry* mains_registry = nullptr;

void AddPlugin() {
  static Registry registry;
  registry.plugins["a"] = new char[4096];
}

TEST(Dropped, ByARegistry) { AddPlugin(); }

TEST(Dropped, ByALibrary) { KeepInLibrary(std::malloc(77)); }

struct Session {
  std::function<void()> on_close;
};

TEST(Dropped, ByAWeakPointer) {
  static std::vector<std::weak_ptr<Session>> observers;
  const auto session = std::make_shared<Session>();
  session->on_close = [session] {};
  observers.push_back(session);
}

TEST(Clean, NeverDestroyed) {
  static auto* volatile registry = new Registry;
  registry->plugins["a"] = new char[10];
}

TEST(Clean, HeldByAnObjectOfMain) { mains_registry->plugins["a"] = new char[10]; }

struct Port {
  MOCK_METHOD(void, Send, ());
};

TEST(Clean, MocksThatMayLeak) {
  auto* called = new Port;
  EXPECT_CALL(*called, Send()).Times(testing::AnyNumber());
  testing::Mock::AllowLeak(called);
  testing::Mock::AllowLeak(new Port);
}

TEST(Clean, BesideABusyThread) {
  std::thread([] {
    for (;;) Use(std::make_unique<std::string>(100, 'x').get());
  }).detach();
}

// The thread must not run on, among destroyed statics, while the check takes its time.
TEST(Dropped, BesideASleepingThread) {
  AddPlugin();
  std::thread([] {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      // leakgate loads libdw only to name a leak.
      dl_iterate_phdr(
          [](dl_phdr_info* module, std::size_t, void*) {
            if (std::strstr(module->dlpi_name, "libdw") != nullptr) std::abort();
            return 0;
          },
          nullptr);
    }
  }).detach();
}

TEST(Crash, InADestructor) {
  static const struct Bomb {
    ~Bomb() { std::abort(); }
  } bomb;
}

TEST(Abrupt, Exits) { _exit(0); }

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  leakgate::Install(&argc, argv);
  mains_registry = new Registry;
  const int status = RUN_ALL_TESTS();
  mains_registry = nullptr;
  return status;
}
