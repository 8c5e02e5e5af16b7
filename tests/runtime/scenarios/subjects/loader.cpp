// What leakgate does in different ways for different versions of glibc. ci/matrix runs these cases
// on each version, and tests/product/conformance/score judges the results.
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "product/conformance/expect.hpp"

// glibc has it from 2.35 on.
extern "C" __attribute__((weak)) void WeakEpollWait() __asm__("epoll_pwait2");

namespace {

void* OpenPlugin() { return dlopen("libnative_plugin.so", RTLD_NOW); }

void Call(void* plugin, const char* name) { reinterpret_cast<void (*)()>(dlsym(plugin, name))(); }

// Runs `work` while another thread has the loader's lock. If a hook waits for it, the test hangs.
template <typename Work>
void WhileTheLoaderIsLocked(Work work) {
  static std::atomic<bool> is_held;
  std::thread holder([] {
    dl_iterate_phdr(
        [](dl_phdr_info* /*module*/, std::size_t /*size*/, void* /*unused*/) {
          is_held = true;
          while (is_held) std::this_thread::yield();
          return 1;
        },
        nullptr);
  });
  while (!is_held) std::this_thread::yield();
  work();
  is_held = false;
  holder.join();
}

TEST(LoadersLock, IsNotNeededInALoadedLibrary) {
  ExpectLeak(333, "PluginDropsBlock");
  void* plugin = OpenPlugin();
  WhileTheLoaderIsLocked(reinterpret_cast<void (*)()>(dlsym(plugin, "PluginDropsBlock")));
  dlclose(plugin);
}

[[gnu::noinline]] void RaiseSignal() { EXPECT_EQ(std::raise(SIGUSR1), 0); }

TEST(LoadersLock, IsNotNeededInASignalHandler) {
  ExpectLeak(44, "RaiseSignal");
  const auto before = std::signal(SIGUSR1, [](int /*signal*/) { Use(std::calloc(1, 44)); });
  WhileTheLoaderIsLocked(RaiseSignal);
  EXPECT_NE(std::signal(SIGUSR1, before), SIG_ERR);
}

TEST(Modules, AreFoundWhileOthersComeAndGo) {
  constexpr int kRounds = 300;
  ExpectLeak(333 * kRounds, "PluginDropsBlock");
  std::atomic<bool> is_done{false};
  std::thread other([&is_done] {
    while (!is_done) dlclose(dlopen("libholding_plugin.so", RTLD_NOW));
  });
  for (int round = 0; round < kRounds; ++round) {
    void* plugin = OpenPlugin();
    Call(plugin, "PluginDropsBlock");
    dlclose(plugin);
  }
  is_done = true;
  other.join();
}

TEST(Modules, OfAnotherNamespaceHoldPointers) {
  static void* plugin = dlmopen(LM_ID_NEWLM, "libholding_plugin.so", RTLD_NOW);
  ASSERT_NE(plugin, nullptr) << dlerror();
  void** slot = reinterpret_cast<void** (*)()>(dlsym(plugin, "PluginGlobal"))();
  std::free(*slot);
  *slot = std::malloc(55);
}

TEST(Probes, FindOnlyTheFunctionsThatGlibcHas) {
  const int minor = std::stoi(std::string(gnu_get_libc_version()).substr(2));
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "sem_clockwait") != nullptr, minor >= 30);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "mallinfo2") != nullptr, minor >= 33);
  EXPECT_EQ(&WeakEpollWait != nullptr, minor >= 35);
  EXPECT_NE(dlsym(RTLD_DEFAULT, "shm_open"), nullptr);
}

}  // namespace
