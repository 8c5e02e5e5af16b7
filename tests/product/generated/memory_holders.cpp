// Cells in each kind of memory that a program can keep pointers in.
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "product/generated/model.hpp"

namespace leakgate::generated {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

using Area = std::array<std::uintptr_t, 8>;

// Whole pages, which the program protects now and then. A shared page can lose its page-table
// entry.
class Pages : public Cells {
 public:
  Pages(void* memory, std::size_t size, bool is_shared)
      : Cells(memory, size), is_shared_(is_shared) {
    if (memory == MAP_FAILED) std::abort();
  }

  void Disturb(Random& random) override {
    // Without keys in the processor, this is -1, which is no key.
    static const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    Protect(kReadWrite, key < 0 ? -1 : 0);
    if (is_shared_) madvise(memory(), size(), MADV_DONTNEED);
    const std::size_t choice = random.Below(can_be_sealed ? 5 : 1);
    is_sealed_ = choice > 1;
    if (choice == 2) Protect(PROT_READ, -1);
    if (choice == 3) Protect(PROT_NONE, -1);
    if (choice == 4) Protect(kReadWrite, key);
    unseal_key_ = key < 0 ? -1 : 0;
  }

  bool can_be_sealed = true;

 protected:
  void Store(char* cell, std::size_t offset, std::uintptr_t word) override {
    if (std::exchange(is_sealed_, false)) Protect(kReadWrite, unseal_key_);
    Cells::Store(cell, offset, word);
  }

 private:
  void Protect(int protection, int key) {
    if (pkey_mprotect(memory(), size(), protection, key) != 0) std::abort();
  }

  bool is_shared_;
  bool is_sealed_ = false;
  int unseal_key_ = -1;
};

std::unique_ptr<Pages> Map(std::size_t size, int flags, int file = -1) {
  if (file >= 0 && ftruncate(file, static_cast<off_t>(size)) != 0) std::abort();
  // A mapping of a file reaches past the file's end.
  void* memory = mmap(nullptr, file >= 0 ? 4 * size : size, kReadWrite,
                      flags | (file < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0), file, 0);
  return std::make_unique<Pages>(memory, size, (flags & MAP_SHARED) != 0);
}

std::unique_ptr<Pages> MapFile(int flags) {
  std::FILE* file = std::tmpfile();
  std::unique_ptr<Pages> pages = Map(8 * kPage, flags, fileno(file));
  pages->can_be_sealed = false;  // A file that cannot be written is no root.
  std::fclose(file);
  return pages;
}

std::unique_ptr<Pages> AttachSegment() {
  const int segment = shmget(IPC_PRIVATE, 6 * kPage, 0600);
  void* memory = shmat(segment, nullptr, 0);
  shmctl(segment, IPC_RMID, nullptr);
  return std::make_unique<Pages>(memory, 6 * kPage, true);
}

// The one whole page of a block that a global holds.
std::unique_ptr<Pages> PageInBlock() {
  static auto* volatile blocks = new std::vector<std::vector<char>>;
  static void* page = nullptr;
  // LeakSanitizer would crash on it.
  std::atexit([] {
    if (pkey_mprotect(page, kPage, kReadWrite, 0) != 0) mprotect(page, kPage, kReadWrite);
  });
  for (;;) {
    std::size_t room = 8000;
    page = blocks->emplace_back(room).data();
    if (std::align(kPage, kPage, page, room) != nullptr) {
      return std::make_unique<Pages>(page, kPage, false);
    }
  }
}

// Starts a thread that waits for ever, and gives an area on its stack or among its thread-locals.
Area* AreaOfWaitingThread(bool is_on_stack) {
  std::promise<HiddenAddress> promise;
  std::future<HiddenAddress> area = promise.get_future();
  std::thread([is_on_stack, promise = std::move(promise)]() mutable {
    thread_local Area own{};
    Area local{};
    promise.set_value(HiddenAddress(is_on_stack ? &local : &own));
    for (;;) {
      pause();
      Use(&local);
    }
  }).detach();
  return reinterpret_cast<Area*>(area.get().get());
}

}  // namespace

std::vector<std::unique_ptr<Holder>> MakeMemoryHolders(Random& random) {
  static Area global;
  static thread_local Area main_threads;
  std::vector<std::unique_ptr<Holder>> holders;
  const auto add = [&holders](void* area) {
    holders.push_back(std::make_unique<Cells>(area, sizeof(Area)));
  };
  add(&global);
  add(&main_threads);
  add(sbrk(sizeof(Area)));
  // With one thread, a sweep reads memory in another way.
  if (random.OneIn(2)) {
    add(AreaOfWaitingThread(true));
    add(AreaOfWaitingThread(false));
  }
  holders.push_back(Map(kPage, MAP_PRIVATE));
  holders.push_back(Map(std::size_t{2} << 30, MAP_PRIVATE));
  holders.push_back(Map(kPage, MAP_SHARED));
  holders.push_back(Map(64 * kPage, MAP_SHARED));
  holders.push_back(Map(8 * kPage, MAP_SHARED, memfd_create("generated", 0)));
  holders.push_back(MapFile(MAP_SHARED));
  holders.push_back(MapFile(MAP_PRIVATE));
  holders.push_back(AttachSegment());
  holders.push_back(PageInBlock());
  return holders;
}

}  // namespace leakgate::generated
