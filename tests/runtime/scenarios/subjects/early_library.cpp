// Like a C library that is not linked directly, its constructor runs before the first malloc.
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace {

void* table = nullptr;
pthread_t worker{};
bool has_worker = false;
sem_t stop{};

// As OpenBLAS does before a fork.
void StopWorker() {
  if (!has_worker) return;
  sem_post(&stop);
  pthread_join(worker, nullptr);
  has_worker = false;
}

// Either call can be the first. The C library has no environment yet.
[[gnu::constructor]] void SetUp(int /*argc*/, char** argv) {
  if (std::strstr(argv[1], "Fork") != nullptr) pthread_atfork(StopWorker, nullptr, nullptr);
  table = mmap(nullptr, sizeof(void*), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace

extern "C" void KeepInTable() { *static_cast<void**>(table) = std::malloc(77); }

extern "C" void StartWorker() {
  sem_init(&stop, 0, 0);
  const auto work = [](void* result) { return sem_wait(&stop) == 0 ? result : nullptr; };
  has_worker = pthread_create(&worker, nullptr, work, nullptr) == 0;
}
