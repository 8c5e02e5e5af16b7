// Does one step for each argument, and so leaks, forks and ends in any order. A number is the size
// of a block to lose. Whatever way it ends, its status is 7.
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <thread>
#include <vector>

// NOLINTBEGIN(clang-analyzer-*, cert-*, bugprone-signal-handler, bugprone-unsafe-functions)
namespace {

constexpr int kStatus = 7;
constexpr const char* kSelf = "/proc/self/exe";
void* volatile kept = nullptr;
char** steps = nullptr;  // The current one, and those to come.

void LoseBlock(std::size_t size) {
  kept = std::malloc(size);
  kept = nullptr;
}

// The frames to come must not find a pointer to a lost block in their unused slots.
void ClearStack() {
  std::array<char, 4096> below;
  explicit_bzero(below.data(), below.size());
}

__attribute__((constructor)) void LoseBeforeMain() {
  if (std::getenv("LOSE_BEFORE_MAIN") != nullptr) LoseBlock(77);
}

// The child does the steps up to the next that ends it, and the parent those after "parent".
void Fork() {
  if (fork() == 0) return;
  wait(nullptr);
  while (std::strcmp(*steps, "parent") != 0) ++steps;
}

void SpawnRest() {
  pid_t child = 0;
  posix_spawn(&child, kSelf, nullptr, nullptr, steps, environ);
  wait(nullptr);
  std::exit(kStatus);
}

void VforkRest() {
  if (vfork() == 0) {
    execv(kSelf, steps);
    _exit(1);
  }
  wait(nullptr);
  std::exit(kStatus);
}

void ExitOnSmallThread() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread{};
  pthread_create(
      &thread, &attributes, [](void*) -> void* { std::exit(kStatus); }, nullptr);
  pthread_join(thread, nullptr);
}

void ExitOnSignalStack() {
  constexpr std::size_t kSize = 32 << 10;
  const stack_t stack{std::malloc(kSize), 0, kSize};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = [](int) { _exit(kStatus); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
}

void AwaitTermination() {
  std::signal(SIGTERM, [](int) { _exit(kStatus); });
  std::puts("ready");
  std::fflush(stdout);
  for (;;) pause();
}

void LeaveFolder() {
  if (chdir("/") != 0) std::abort();
}

void Churn() {
  for (;;) const std::vector<int> numbers(100);
}

const std::map<std::string_view, void (*)()> kSteps{
    {"keep", [] { kept = std::malloc(500); }},
    {"open", [] { open("/dev/null", O_RDONLY); }},
    {"churn", [] { std::thread(Churn).detach(); }},
    {"lose_at_exit", [] { std::atexit([] { LoseBlock(33); }); }},
    {"chdir", LeaveFolder},
    {"fork", Fork},
    {"spawn", SpawnRest},
    {"vfork", VforkRest},
    {"execv", [] { execv(kSelf, steps); }},
    {"execl", [] { execl(kSelf, "again", steps[1], nullptr); }},
    {"execle", [] { execle(kSelf, "again", steps[1], nullptr, environ); }},
    {"execlp", [] { execlp(kSelf, "again", steps[1], nullptr); }},
    {"fexecve", [] { fexecve(open(kSelf, O_RDONLY | O_CLOEXEC), steps, environ); }},
    {"failed_exec", [] { execv("/", steps); }},
    {"return", [] {}},
    {"exit", [] { std::exit(kStatus); }},
    {"_exit", [] { _exit(kStatus); }},
    {"_Exit", [] { std::_Exit(kStatus); }},
    {"quick_exit", [] { std::quick_exit(kStatus); }},
    {"small_thread_exit", ExitOnSmallThread},
    {"signal_stack_exit", ExitOnSignalStack},
    {"pthread_exit", [] { pthread_exit(nullptr); }},
    {"kill", [] { raise(SIGKILL); }},
    {"await", AwaitTermination},
};

}  // namespace

int main(int /*argc*/, char** argv) {
  // A block that only a live frame points to.
  void* volatile held = std::malloc(900);
  for (steps = argv + 1; *steps != nullptr; ++steps) {
    if (const auto step = kSteps.find(*steps); step != kSteps.end()) {
      step->second();
    } else {
      LoseBlock(std::strtoul(*steps, nullptr, 10));
      ClearStack();
    }
  }
  std::free(held);
  return kStatus;
}
// NOLINTEND(clang-analyzer-*, cert-*, bugprone-signal-handler, bugprone-unsafe-functions)
