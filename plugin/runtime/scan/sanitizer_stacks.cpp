#include "runtime/scan/sanitizer_stacks.hpp"

#include <cstdint>

#include "runtime/process/fake_stack.hpp"
#include "runtime/process/sanitizer.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kWord = sizeof(Address);

// The compiler writes these values, so they are the same in every version of the runtime. What the
// program poisons by hand has another, and may hold pointers, as a pool's free list does.
bool IsPoisonedByCompiler(Address word) {
  switch (Load<std::uint8_t>(word / kWord + sanitizer.shadow_offset)) {
    case 0xF1:  // The red zones before, between and after the variables.
    case 0xF2:
    case 0xF3:
    case 0xF8:  // Out of scope.
    case 0xCA:  // The red zones of alloca.
    case 0xCB:
      return true;
    default:
      return false;
  }
}

}  // namespace

void AddFakeFrames(Address descriptor, const Root& stack, Range left_stack,
                   MappedVector<Root>& roots) {
  // A frame's place on the real stack is noted by a callee, so it lies a little too low.
  constexpr std::size_t kCalleesFrame = 512;
  if (sanitizer.fake_stack_slot == 0 || descriptor == 0) return;
  ForEachFakeFrame(Load(descriptor + sanitizer.fake_stack_slot), [&](Range frame, Address real) {
    // An exception leaves its frames in use.
    if (left_stack.Contains(real) && left_stack.Contains(real + kCalleesFrame)) return;
    roots.Append({stack.kind, frame, stack.tid, stack.activity});
  });
}

void AddPoisonedStackWords(const MappedVector<Root>& roots, DeadRanges& dead) {
  if (!sanitizer.is_observed()) return;
  for (const Root& root : roots) {
    if (root.kind != Root::Kind::kStack) continue;
    for (Address word = AlignUp(root.extent.begin, kWord); word < root.extent.end; word += kWord) {
      const Address begin = word;
      while (word < root.extent.end && IsPoisonedByCompiler(word)) word += kWord;
      dead.Add({begin, word}, "a red zone, or a variable out of scope");
    }
  }
}

}  // namespace leakgate::runtime
