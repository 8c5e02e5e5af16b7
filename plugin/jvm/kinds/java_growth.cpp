#include "jvm/kinds/java_growth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "jvm/heap/collection.hpp"
#include "jvm/heap/java_holders.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/java_vm.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::jvm {
namespace {

using model::FormatCount;
using Names = std::vector<std::string>;

// A Java object has no allocation stack, so a single frame with its class's name stands in: in the
// message, in the fingerprint and for suppressions.
model::Finding Gain(const std::string& name, model::Amount amount, std::string note) {
  model::Finding finding;
  finding.kind = model::Kind::kJava;
  model::Frame& frame = finding.frames.emplace_back().Edit();
  frame.function = name;
  frame.language = model::Language::kJava;
  finding.total = amount;
  finding.notes.push_back(std::move(note));
  return finding;
}

model::Amount Increase(const model::Amount& before, const model::Amount& after) {
  return {after.bytes - std::min(before.bytes, after.bytes),
          after.blocks - std::min(before.blocks, after.blocks)};
}

std::string ListNew(const Names& before, const Names& after) {
  constexpr std::size_t kMostListed = 5;
  Names added;
  std::set_difference(after.begin(), after.end(), before.begin(), before.end(),
                      std::back_inserter(added));
  if (added.size() > kMostListed) {
    added.resize(kMostListed);
    added.emplace_back("...");
  }
  return fmt::to_string(fmt::join(added, ", "));
}

std::string FastestGrowing(const std::map<std::string, std::uint64_t>& before,
                           const std::map<std::string, std::uint64_t>& after) {
  std::pair<std::uint64_t, std::string> most;
  for (const auto& [holder, count] : after) {
    const auto earlier = before.find(holder);
    const std::uint64_t had = earlier == before.end() ? 0 : earlier->second;
    most = std::max(most, {count - std::min(had, count), holder});
  }
  return most.second;
}

void WaitForFinishingThreads(std::size_t expected) {
  const Visit visit;
  const runtime::Nanoseconds deadline = runtime::ReadClock() + 250 * runtime::kMillisecond;
  while (NamesOfJavaThreads(visit.env()).size() > expected && runtime::ReadClock() < deadline) {
    runtime::Sleep(2 * runtime::kMillisecond);
  }
}

}  // namespace

JavaGrowth::Snapshot JavaGrowth::TakeSnapshot() {
  const Visit visit;
  CollectAndClean(visit.env());
  Snapshot snapshot;
  snapshot.threads = NamesOfJavaThreads(visit.env());
  snapshot.unsafe_memory = OutstandingUnsafeMemory();
  JavaHolders holders(visit.env());
  snapshot.classes = holders.ApplicationClasses();
  for (const JavaHolders::Population& population : holders.Populations()) {
    Snapshot::Class& counted = snapshot.objects[population.class_name];
    counted.amount += population.amount;
    counted.source_file = population.source_file;
    counted.objects_by_holder[population.holder] += population.amount.blocks;
  }
  return snapshot;
}

JavaGrowth::Gains JavaGrowth::Compare(const Snapshot& before, const Snapshot& after) {
  Gains gains;
  const auto add = [&gains](const std::string& name, model::Amount amount,
                            std::string note) -> model::Finding& {
    return gains[name] = Gain(name, amount, std::move(note));
  };
  for (const auto& [name, now] : after.objects) {
    const auto known = before.objects.find(name);
    const Snapshot::Class was = known == before.objects.end() ? Snapshot::Class{} : known->second;
    const model::Amount gain = Increase(was.amount, now.amount);
    if (gain.blocks == 0) continue;
    model::Finding& finding =
        add(name, gain,
            fmt::format("The Java side grows: {} of this class a round, to {} now.",
                        FormatCount(gain.blocks, "object"), FormatCount(now.amount.blocks)));
    finding.frames.front().Edit().file = now.source_file;
    const std::string holder = FastestGrowing(was.objects_by_holder, now.objects_by_holder);
    if (!holder.empty()) finding.holders.push_back({holder, {}});
  }
  if (after.classes.size() > before.classes.size()) {
    add("java.lang.Class", {0, after.classes.size() - before.classes.size()},
        fmt::format("The Java side grows: classes are loaded in every round and stay: {}.",
                    ListNew(before.classes, after.classes)));
  }
  if (after.threads.size() > before.threads.size()) {
    add("java.lang.Thread", {0, after.threads.size() - before.threads.size()},
        fmt::format("The Java side grows: threads start in every round and do not end: {}.",
                    ListNew(before.threads, after.threads)));
  }
  model::Amount native = Increase(before.unsafe_memory, after.unsafe_memory);
  if (native.bytes != 0) {
    native.blocks = std::max<std::uint64_t>(native.blocks, 1);
    add("jdk.internal.misc.Unsafe.allocateMemory", native,
        fmt::format("The native side grows: {} a round, through direct buffers or Unsafe.",
                    FormatCount(native.bytes, "byte")));
  }
  return gains;
}

void JavaGrowth::TestOpened(const check::Scope& test) {
  opening_.reset();
  if (test.result.round > 0 && java_vm.alive.load()) opening_ = TakeSnapshot();
}

std::vector<model::Finding> JavaGrowth::TestClosed(const check::Scope& test, int rounds) {
  Gains& steady = steady_gains_[test.result.name];
  const std::optional<Snapshot> opening = std::exchange(opening_, std::nullopt);
  Gains gains;
  if (opening && java_vm.alive.load() && (test.result.round == 1 || !steady.empty())) {
    WaitForFinishingThreads(opening->threads.size());
    gains = Compare(*opening, TakeSnapshot());
  }
  for (auto gain = gains.begin(); test.result.round > 1 && gain != gains.end();) {
    gain = steady.count(gain->first) == 0 ? gains.erase(gain) : std::next(gain);
  }
  steady = std::move(gains);

  std::vector<model::Finding> findings;
  if (test.result.round + 1 != rounds) return findings;
  for (auto& [name, finding] : steady) findings.push_back(std::move(finding));
  steady_gains_.erase(test.result.name);
  return findings;
}

}  // namespace leakgate::jvm
