#include "runtime/hooks/sanitizer_calls.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/base/pages.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/caller_state.hpp"
#include "runtime/unwind/rule_cache.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {
namespace {

struct Interceptor {
  Address code;
  EntryPoint entry;
};
std::array<Interceptor, 48> interceptors{};
Range sanitizers_module;

// All that a step needs to know of a return address in the sanitizer's module, in one word.
struct Step {
  std::uint64_t offset : 32;  // In the module. 0 in an unused slot.
  std::uint64_t rule : FrameRule::kBits;
  std::uint64_t entry : 32 - FrameRule::kBits;  // Of its function.
};
static_assert(static_cast<unsigned>(EntryPoint::kFree) < 1U << (32 - FrameRule::kBits));

// Never emptied: the module stays loaded, and only its few paths to a hook come here.
std::array<std::atomic<Step>, 512> steps{};

[[gnu::noinline]] Step LearnStep(Address return_address) {
  std::array<void*, 3> bases{};
  system_unwinder.find_frame_entry(PointerTo(return_address - 1), bases.data());
  const auto* found = std::find_if(interceptors.begin(), interceptors.end(), [&](Interceptor each) {
    return each.code == AddressOf(bases[2]);
  });
  const EntryPoint entry = found != interceptors.end() ? found->entry : EntryPoint::kNone;
  return {static_cast<std::uint32_t>(return_address - sanitizers_module.begin),
          RuleOfProcess(return_address).bits() % (1U << FrameRule::kBits),
          static_cast<unsigned>(entry) % (1U << (32 - FrameRule::kBits))};
}

[[gnu::always_inline]] inline Step StepAt(Address return_address) {
  constexpr std::size_t kMostProbes = 4;
  const Address offset = return_address - sanitizers_module.begin;
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    std::atomic<Step>& slot = steps[(offset + probe) % steps.size()];
    const Step known = slot.load(std::memory_order_relaxed);
    if (Likely(known.offset == offset)) return known;
    if (known.offset != 0) continue;
    const Step learned = LearnStep(return_address);
    slot.store(learned, std::memory_order_relaxed);
    return learned;
  }
  return LearnStep(return_address);
}

}  // namespace

void LearnSanitizersEntryPoints(SanitizerSymbols& symbols) {
  sanitizers_module = ModuleRangeAt(AddressOf(sanitizer.module->l_ld));
  std::size_t count = 0;
  const auto learn = [&](const char* name, EntryPoint entry) {
    if (const Address code = symbols.FindInterceptor(name)) interceptors[count++] = {code, entry};
  };
  ForEachAllocatorFunction(learn);
  learn("__strdup", EntryPoint::kStrdup);
  learn("__strndup", EntryPoint::kStrndup);
  learn("pthread_create", EntryPoint::kPthreadCreate);
}

EntryPoint StepOutOfSanitizer(CallSite& site) {
  constexpr int kMostFrames = 8;
  auto [return_address, stack_pointer, frame_pointer] = site;
  for (int frames = 0; frames < kMostFrames && sanitizers_module.Contains(return_address);
       ++frames) {
    const Step step = StepAt(return_address);
    const FrameRule rule = FrameRule::FromLowBits(step.rule);
    const bool from_frame = rule.kind() == FrameRule::Kind::kFromFramePointer;
    if (!from_frame && rule.kind() != FrameRule::Kind::kFromStackPointer) break;
    const Address* base =
        PointerTo<const Address>(from_frame ? frame_pointer : stack_pointer) + rule.base_words();
    return_address = base[-1];
    stack_pointer = AddressOf(base);
    if (rule.saved_words() != 0) frame_pointer = *(base - rule.saved_words());
    if (step.entry == 0) continue;
    site = {return_address, stack_pointer, frame_pointer};
    return static_cast<EntryPoint>(step.entry);
  }
  return EntryPoint::kNone;
}

[[gnu::noinline]] void HoldProgramsArgument(ThreadRecord& record, const CallSite& program) {
  // Before LLVM 17 and GCC 14, the sanitizer's argument starts with the routine and the program's.
  const auto* words = static_cast<const Address*>(record.argument);
  for (std::size_t index = 0; index < 2 && CanRead(AddressOf(words + index)); ++index) {
    if (LinkMapAt(words[index]) == nullptr) continue;
    record.hidden_argument.known = words[index + 1];
    return;
  }
  // Later ones keep it in memory of their own, and until this call returns in their frames too.
  CallerState state{};
  SaveCallerState(state);
  std::size_t count = 0;
  auto& kept = record.hidden_argument.candidates;
  for (Address place = state.stack_pointer; place < program.stack_pointer && count < kept.size();
       place += sizeof(Address)) {
    const Address word = Load(place);
    if (Block block; block_table.FindAround(word & kAddressMask, block) &&
                     std::find(kept.begin(), kept.end(), word) == kept.end()) {
      kept[count++] = word;
    }
  }
}

}  // namespace leakgate::runtime
