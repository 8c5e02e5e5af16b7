#include "runtime/unwind/rule_cache.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/unwind/eh_frame.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {
namespace {

// The shared level: a set-associative cache. Readers take no lock.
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

  void Add(Address return_address, FrameRule rule) {
    const ScopedLock lock(LockFor(LockName::kRules));
    // The cache starts only after this many rules, so that a short run does not fault its pages in.
    constexpr std::size_t kRulesWithoutSets = 400;
    if (++rules_added_ < kRulesWithoutSets) return;
    if (rules_added_ == kRulesWithoutSets) {
      PrefaultPages(RangeOf(sets_));
      is_in_use_.store(true);
    }
    Set& set = SetOf(return_address);
    auto* way = std::find(set.begin(), set.end(), 0);
    if (way == set.end()) way = &set[rules_added_ % set.size()];
    way->store(RuleWord::Pack(return_address, rule), std::memory_order_relaxed);
  }

  // The lock covers both steps, so that no caller returns while another is still clearing the
  // cache.
  void ForgetUnloaded() {
    const ScopedLock lock(LockFor(LockName::kRules));
    if (!RetireUnloadedModules() || !is_in_use_.load()) return;
    for (Set& set : sets_) {
      for (std::atomic<std::uint64_t>& way : set) way.store(0, std::memory_order_relaxed);
    }
  }

 private:
  using Set = std::array<std::atomic<std::uint64_t>, 8>;  // One line of the processor's cache.

  Set& SetOf(Address address) { return sets_[address % sets_.size()]; }

  std::atomic<bool> is_in_use_{false};
  alignas(64) std::array<Set, 2U << RuleWord::kPlaceBits> sets_{};
  std::size_t rules_added_ = 0;
};

ProcessRules process_rules;

constexpr FrameRule kOutermost{FrameRule::Kind::kOutermost};

// Finds the entry with _Unwind_Find_FDE, so that both unwinders read the same one. libgcc allocates
// under the lock that this function takes, so the caller must hold no lock of ours.
RuledCode ReadRow(Address return_address, FrameEntryBookmark* bookmark = nullptr) {
  const Address call = return_address - 1;
  std::array<void*, 3> bases{};  // The base addresses of text, data and the function.
  const Address entry = AddressOf(system_unwinder.find_frame_entry(PointerTo(call), bases.data()));
  const RuledCode row =
      entry == 0 ? RuledCode{kOutermost, {}}
                 : ReadFrameRule({0, kAddressMask}, entry, AddressOf(bases[2]), call, bookmark);
  process_rules.Add(return_address, row.rule);
  return row;
}

}  // namespace

FrameRule RuleCache::Keep(Address return_address, FrameRule rule) {
  // A thread that hardly allocates is not worth the cache's pages.
  constexpr std::size_t kMissesWithoutCache = 100;
  if (++misses_ > kMissesWithoutCache) {
    words_[return_address % words_.size()] = RuleWord::Pack(return_address, rule);
  }
  return rule;
}

FrameRule RuleCache::LookFurther(Address return_address) {
  const Address call = return_address - 1;
  for (const RuledCode& row : latest_rows_) {
    if (row.code.Contains(call)) return Keep(return_address, row.rule);
  }
  if (const std::optional<FrameRule> rule = process_rules.Find(return_address)) {
    return Keep(return_address, *rule);
  }

  // A stack ends at JIT code. Such code is replaced without notice, so no rule is cached for it.
  if (ModuleAt(call) == kNoModule) return kOutermost;
  const RuledCode row = ReadRow(return_address, &bookmark_);
  latest_rows_[rows_read_++ % latest_rows_.size()] = row;
  return Keep(return_address, row.rule);
}

FrameRule RuleOfProcess(Address return_address) {
  const std::optional<FrameRule> rule = process_rules.Find(return_address);
  return rule ? *rule : ReadRow(return_address).rule;
}

void ForgetUnloadedCode() { process_rules.ForgetUnloaded(); }

}  // namespace leakgate::runtime
