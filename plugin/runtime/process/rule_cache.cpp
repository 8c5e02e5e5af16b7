#include "runtime/process/rule_cache.hpp"

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/process/system_unwinder.hpp"

namespace leakgate::runtime {

FrameRule RuleCache::LookFurther(Address return_address) {
  for (const std::atomic<std::uint64_t>& way : SetOf(return_address)) {
    const std::uint64_t word = way.load(std::memory_order_relaxed);
    if (!Holds(word, return_address)) continue;
    if (Lock& lock = LockFor(LockName::kRules); lock.TryAcquire()) {
      PutFirst(return_address, FrameRule::FromLowBits(word));
      lock.Release();
    }
    return FrameRule::FromLowBits(word);
  }
  return Learn(return_address);
}

FrameRule RuleCache::Learn(Address return_address) {
  const Address call = return_address - 1;
  const bool is_generated = ModuleAt(call) == kNoModule;
  if (!is_generated) {
    const ScopedLock lock(LockFor(LockName::kRules));
    for (const RuledCode& row : latest_rows_) {
      if (!row.code.Contains(call)) continue;
      PutFirst(return_address, row.rule);
      return row.rule;
    }
  }

  std::array<void*, 3> bases{};  // Of text, of data, and of the function.
  // The system's own look-up, so that both unwinders read the same entry. It takes a lock under
  // which libgcc allocates, so ours is not held.
  const Address entry = AddressOf(system_unwinder.find_frame_entry(PointerTo(call), bases.data()));
  RuledCode row{FrameRule{FrameRule::Kind::kOutermost}, {}};
  // Generated code comes and goes unannounced, so nothing is cached for it.
  if (is_generated) return entry == 0 ? row.rule : FrameRule{};
  if (entry != 0) row = ReadFrameRule({0, kAddressMask}, entry, AddressOf(bases[2]), call);

  const ScopedLock lock(LockFor(LockName::kRules));
  latest_rows_[rows_read_++ % latest_rows_.size()] = row;
  PutFirst(return_address, row.rule);
  return row.rule;
}

void RuleCache::PutFirst(Address return_address, FrameRule rule) {
  std::uint64_t moved = TagOf(return_address) << kRuleBits | rule.bits();
  for (std::atomic<std::uint64_t>& way : SetOf(return_address)) {
    const std::uint64_t word = way.load(std::memory_order_relaxed);
    way.store(moved, std::memory_order_relaxed);
    if (word == 0 || Holds(word, return_address)) return;
    moved = word;
  }
}

void RuleCache::Prefault() const { PrefaultPages(RangeOf(sets_)); }

void RuleCache::Clear() {
  const ScopedLock lock(LockFor(LockName::kRules));
  for (Set& set : sets_) {
    for (std::atomic<std::uint64_t>& way : set) way.store(0, std::memory_order_relaxed);
  }
  latest_rows_.fill({});
}

void ForgetUnloadedCode() {
  if (RetireUnloadedModules()) rule_cache.Clear();
}

}  // namespace leakgate::runtime
