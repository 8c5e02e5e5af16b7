// Frames that are hard to unwind. It is compiled sixteen times, so it includes little.
#include <alloca.h>
#include <ucontext.h>

#include <csignal>
#include <cstdlib>

namespace {

unsigned random_state = 1;

unsigned Random(unsigned end) {
  random_state = random_state * 1103515245 + 12345;
  return (random_state >> 16) % end;
}

void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

[[gnu::noinline]] void Allocate() {
  void* block = std::malloc(8);
  Use(block);
  std::free(block);
}

void Descend(int depth);

[[gnu::noinline]] void Plain(int depth) {
  Descend(depth);
  Use(&depth);
}

[[gnu::noinline]] void PlainTwin(int depth) {
  Descend(depth + 1);
  Use(&depth);
}

// Few sizes, so that different stacks often have a frame at the same address.
[[gnu::noinline]] void WithAlloca(int depth) {
  void* memory = alloca(16 + 16 * Random(6));
  Descend(depth);
  Use(memory);
}

[[gnu::noinline]] void OverAligned(int depth) {
  alignas(256) char memory[100];
  Descend(depth);
  Use(memory);
}

[[gnu::noinline]] void OverAlignedWithAlloca(int depth) {
  alignas(64) char memory[100];
  Use(alloca(16 + Random(100)));
  Descend(depth);
  Use(memory);
}

[[gnu::noinline]] void Large(int depth) {
  char memory[10'000];
  Descend(depth);
  Use(memory);
}

[[gnu::noinline]] void Deep(int depth, unsigned levels) {
  levels == 0 ? Descend(depth) : Deep(depth, levels - 1);
  Allocate();
  Use(&levels);
}

[[gnu::noinline]] void Throwing(int depth) {
  try {
    Descend(depth);
    throw 1;
  } catch (int) {
    Allocate();
  }
}

int depth_handed_over = 0;

[[gnu::noinline]] void InSignalHandler(int depth) {
  struct sigaction action {};
  action.sa_handler = [](int) { Descend(depth_handed_over); };
  action.sa_flags = SA_NODEFER;
  sigaction(SIGUSR1, &action, nullptr);
  depth_handed_over = depth;
  std::raise(SIGUSR1);
}

[[gnu::noinline]] void OnFiber(int depth) {
  constexpr std::size_t kStack = 256 << 10;
  ucontext_t caller;
  ucontext_t fiber;
  getcontext(&fiber);
  void* stack = std::malloc(kStack);
  fiber.uc_stack = {stack, 0, kStack};
  fiber.uc_link = &caller;
  makecontext(
      &fiber, [] { Descend(depth_handed_over); }, 0);
  depth_handed_over = depth;
  swapcontext(&caller, &fiber);
  std::free(stack);
}

void Descend(int depth) {
  if (Random(2) == 0) Allocate();
  for (unsigned child = 1 + Random(2); depth != 0 && child != 0; --child) {
    switch (Random(32)) {
      case 0:
        InSignalHandler(depth - 1);
        break;
      case 1:
        OnFiber(depth - 1);
        break;
      case 2:
        Deep(depth - 1, Random(150));
        break;
      case 3:
        OverAlignedWithAlloca(depth - 1);
        break;
      case 4:
        Throwing(depth - 1);
        break;
      case 5:
        Large(depth - 1);
        break;
      case 6:
        OverAligned(depth - 1);
        break;
      default:
        (Random(2) == 0 ? Plain : WithAlloca)(depth - 1);
    }
  }
}

}  // namespace

extern "C" void Wander() {
  for (int round = 0; round < 8; ++round) Descend(7);
  Deep(0, 600);
}

// The same stacks again and again, so that the unwinder learns to expect them. Now and then they
// lie under another frame of the same size, which only the outer part of a proof shows.
extern "C" void Rehearse() {
  for (unsigned round = 0; round < 400; ++round) {
    random_state = 1 + round / 100;
    round % 7 == 0 ? PlainTwin(2) : Plain(3);
  }
}

extern "C" void* DropBlock() {
  void* block = std::malloc(24);
  Use(block);
  return block;
}
