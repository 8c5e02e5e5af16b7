#include "runtime/process/rule_cache.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/process/eh_frame.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/process/system_unwinder.hpp"

namespace leakgate::runtime {
namespace {

// Read without a lock.
class ProcessRules {
 public:
  std::optional<FrameRule> Find(Address return_address) {
    if (!is_in_use_.load(std::memory_order_relaxed)) return std::nullopt;
    for (const std::atomic<std::uint64_t>& way : SetOf(return_address)) {
      const std::uint64_t word = way.load(std::memory_order_relaxed);
      if (RuleWord::Holds(word, return_address)) return FrameRule::FromLowBits(word);
    }
    return std::nullopt;
  }

  // One row of an unwind table serves most calls in its function.
  std::optional<FrameRule> LearnFromLatestRows(Address return_address) {
    const ScopedLock lock(LockFor(LockName::kRules));
    for (const RuledCode& row : latest_rows_) {
      if (!row.code.Contains(return_address - 1)) continue;
      Add(return_address, row.rule);
      return row.rule;
    }
    return std::nullopt;
  }

  void Learn(Address return_address, const RuledCode& row) {
    const ScopedLock lock(LockFor(LockName::kRules));
    latest_rows_[rows_learned_++ % latest_rows_.size()] = row;
    Add(return_address, row.rule);
  }

  // Under one lock, so that no caller returns while another is still half-way.
  void ForgetUnloaded() {
    const ScopedLock lock(LockFor(LockName::kRules));
    if (!RetireUnloadedModules()) return;
    latest_rows_.fill({});
    if (!is_in_use_.load()) return;
    for (Set& set : sets_) {
      for (std::atomic<std::uint64_t>& way : set) way.store(0, std::memory_order_relaxed);
    }
  }

 private:
  using Set = std::array<std::atomic<std::uint64_t>, 8>;  // One line of the processor's cache.

  Set& SetOf(Address address) { return sets_[address % sets_.size()]; }

  void Add(Address return_address, FrameRule rule) {
    // A short run is not worth the pages.
    constexpr std::size_t kRulesWithoutSets = 400;
    if (++rules_learned_ < kRulesWithoutSets) return;
    if (rules_learned_ == kRulesWithoutSets) {
      PrefaultPages(RangeOf(sets_));
      is_in_use_.store(true);
    }
    Set& set = SetOf(return_address);
    auto* way = std::find(set.begin(), set.end(), 0);
    if (way == set.end()) way = &set[rules_learned_ % set.size()];
    way->store(RuleWord::Pack(return_address, rule), std::memory_order_relaxed);
  }

  std::atomic<bool> is_in_use_{false};
  alignas(64) std::array<Set, 2U << RuleWord::kPlaceBits> sets_{};
  std::array<RuledCode, 16> latest_rows_{};
  std::size_t rows_learned_ = 0;
  std::size_t rules_learned_ = 0;
};

ProcessRules process_rules;

// By the system's own look-up, so that both unwinders read the same entry. libgcc allocates under
// the lock that this takes, so hold none of ours.
std::optional<RuledCode> ReadRow(Address call) {
  std::array<void*, 3> bases{};  // Of text, of data, and of the function.
  const Address entry = AddressOf(system_unwinder.find_frame_entry(PointerTo(call), bases.data()));
  if (entry == 0) return std::nullopt;
  return ReadFrameRule({0, kAddressMask}, entry, AddressOf(bases[2]), call);
}

}  // namespace

FrameRule RuleCache::LookFurther(Address return_address) {
  constexpr FrameRule kOutermost{FrameRule::Kind::kOutermost};
  const Address call = return_address - 1;
  std::optional<FrameRule> rule = process_rules.Find(return_address);
  // Generated code comes and goes unannounced, so nothing is cached for it.
  if (!rule && ModuleAt(call) == kNoModule) return ReadRow(call) ? FrameRule{} : kOutermost;
  if (!rule) rule = process_rules.LearnFromLatestRows(return_address);
  if (!rule) {
    const RuledCode row = ReadRow(call).value_or(RuledCode{kOutermost, {}});
    process_rules.Learn(return_address, row);
    rule = row.rule;
  }
  words_[return_address % words_.size()] = RuleWord::Pack(return_address, *rule);
  return *rule;
}

void ForgetUnloadedCode() { process_rules.ForgetUnloaded(); }

}  // namespace leakgate::runtime
