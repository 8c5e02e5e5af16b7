// Programs that make a walk or a scan hard. Each test needs a process of its own.
#include <dlfcn.h>
#include <gtest/gtest-spi.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <leakgate/gtest.hpp>
#include <lua.hpp>
#include <thread>

#include "product/conformance/expect.hpp"
#include "runtime/platform/system_call.hpp"

#ifdef __x86_64__
// Its table says that the return address is where it has put its first argument, and that the
// caller's frame pointer is its second.
extern "C" void* MallocOnFalseFrame(const void* return_address, const void* frame_pointer);
asm(".pushsection .text\n .type MallocOnFalseFrame, @function\n MallocOnFalseFrame:\n"
    ".cfi_startproc\n push %rax\n push %rdi\n push %rsi\n"
    ".cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
    "mov $24, %edi\n call malloc@PLT\n add $24, %rsp\n ret\n .cfi_endproc\n .popsection");
#endif

namespace {

using leakgate::runtime::SystemCall;

constexpr std::size_t kPage = 4096;

void ScanEverything() {
  EXPECT_NONFATAL_FAILURE(EXPECT_NO_LEAKS(Use(new char[500'000])), "Leaked 500,000 bytes");
}

void RunLua(lua_State* lua) {
  luaL_openlibs(lua);
  EXPECT_EQ(luaL_dostring(lua,
                          "local t, x = {}, 0.5 for i = 1, 200000 do x = x * 1.000001 "
                          "if i % 7 == 0 then t[i] = {x} else t[i] = i .. 'x' end end "
                          "for i = 1, 2000 do pcall(error, {i}) end"),
            0);
  lua_close(lua);
}

TEST(Jit, MapsMemory) { RunLua(luaL_newstate()); }

TEST(Jit, CallsMalloc) {
  RunLua(lua_newstate(
      [](void*, void* block, std::size_t, std::size_t size) -> void* {
        if (size != 0) return std::realloc(block, size);
        std::free(block);
        return nullptr;
      },
      nullptr));
}

#ifdef __x86_64__
[[gnu::noinline]] const void* ReturnAddress() { return __builtin_return_address(0); }

TEST(Jit, HasTablesThatAreWrong) {
  void* sealed = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::array<const void*, 4> words{
      ReturnAddress(), sealed, &kPage, static_cast<char*>(__builtin_frame_address(0)) + (1 << 26)};
  for (const void* return_address : words) {
    for (const void* frame_pointer : words) {
      void* block = MallocOnFalseFrame(return_address, frame_pointer);
      EXPECT_NE(block, nullptr);
      std::free(block);
    }
  }
}
#endif

void MapPagesThatFault() {
  const int file = memfd_create("short", 0);
  ASSERT_EQ(ftruncate(file, kPage), 0);
  ASSERT_NE(mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), MAP_FAILED);
  // Guards and keys are there if the kernel and the processor have them.
  constexpr int kInstallGuard = 102;
  for (const std::size_t size : {2 * kPage, 100 * kPage}) {
    const auto pages = [size] {
      return static_cast<void**>(
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    };
    void** guarded = pages();
    guarded[kPage / sizeof(void*)] = std::malloc(10);
    madvise(static_cast<void*>(guarded), kPage, kInstallGuard);
    void** keyed = pages();
    *keyed = std::malloc(10);
    pkey_mprotect(static_cast<void*>(keyed), size, PROT_READ | PROT_WRITE,
                  pkey_alloc(0, PKEY_DISABLE_ACCESS));
  }
}

// Root may read its files in /proc whatever their mode.
void LoseAccessToProc() {
  if (getuid() == 0) {
    ASSERT_EQ(setuid(65534), 0);
  }
  ASSERT_EQ(prctl(PR_SET_DUMPABLE, 0), 0);
}

void RefuseCall(unsigned number) {
  std::array<sock_filter, 4> code{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{code.size(), code.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

TEST(Unreadable, Pages) {
  MapPagesThatFault();
  ScanEverything();
}

TEST(Unreadable, PagesWithoutThePageMap) {
  MapPagesThatFault();
  LoseAccessToProc();
  RefuseCall(SYS_prctl);
  ScanEverything();
}

TEST(Unreadable, ActivityOfThreads) {
  LoseAccessToProc();
  std::atomic<bool> has_started = false;
  std::thread sleeper([&has_started] {
    const timespec time{0, 500'000'000};
    has_started = true;
    EXPECT_EQ(SystemCall(SYS_nanosleep, &time, nullptr), 0);
  });
  while (!has_started) std::this_thread::yield();
  usleep(100'000);
  ScanEverything();
  sleeper.join();
  EXPECT_EQ(prctl(PR_GET_DUMPABLE), 0);
}

TEST(Stack, OfTheLeastSizeByDefault) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
  ASSERT_EQ(pthread_setattr_default_np(&attributes), 0);
  // Enough for the thread to sweep.
  std::thread([] {
    for (int block = 0; block < 100'000; ++block) std::free(std::malloc(1000));
  }).join();
}

TEST(Off, LeavesTheCLibraryAlone) {
  void* libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  Dl_info place{};
  ASSERT_NE(dladdr(dlsym(libc, "malloc"), &place), 0);
  EXPECT_NE(std::strstr(place.dli_fname, "libc.so"), nullptr);
  void* block = std::malloc(10);
  EXPECT_LT(block, sbrk(0));
  std::free(block);
  EXPECT_EQ(std::getenv("G_SLICE"), nullptr);
}

}  // namespace
