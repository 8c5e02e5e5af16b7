#include "check/kinds/growth_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "check/kinds/containers.hpp"
#include "check/kinds/evictions.hpp"
#include "check/kinds/holder_chains.hpp"
#include "check/kinds/holder_kinds.hpp"
#include "model/stacks/fingerprint.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using model::Amount;

std::uint64_t Gain(std::uint64_t first, std::uint64_t last) { return last - std::min(first, last); }

std::uint64_t PerRound(std::uint64_t first, std::uint64_t last, std::uint64_t rounds) {
  return (Gain(first, last) + rounds - 1) / rounds;
}

bool IsReserved(const model::Stack& frames) {
  return std::any_of(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return model::Contains(frame.function, "std::") && model::Contains(frame.function, "reserve");
  });
}

bool IsFromRealloc(const runtime::Block& block) {
  const runtime::EntryPoint entry = runtime::stack_depot[block.stack].entry();
  return entry == runtime::EntryPoint::kRealloc || entry == runtime::EntryPoint::kReallocarray;
}

// Whether the figures rise above their highest value up to `first`. If they never fall after
// `first`, the last figure must be higher. If they fluctuate, all of the last two thirds must be.
bool GoesOnRising(const std::vector<std::uint64_t>& figures, std::size_t first) {
  const auto start = figures.begin() + static_cast<std::ptrdiff_t>(first);
  const std::uint64_t highest_before = *std::max_element(figures.begin(), start + 1);
  const auto late = start + (figures.end() - start) / 3;
  return (std::is_sorted(start, figures.end())
              ? figures.back()
              : *std::min_element(late, figures.end())) > highest_before;
}

// The program's function that allocated, whoever called it.
std::string Site(const model::Stack& frames) {
  const std::vector<std::string> names = model::ShortCause(frames);
  return names.empty() ? "" : names.front();
}

}  // namespace

void GrowthTracker::Follow(const std::vector<runtime::Block>& blocks) {
  blocks_.insert(blocks_.end(), blocks.begin(), blocks.end());
}

void GrowthTracker::Measure(Inspector& inspector, std::uint64_t rounds, const void* frame) {
  HolderChains chains(inspector, blocks_, model::Kind::kGrowing, frame);
  rounds_.push_back(rounds);
  for (auto& [fingerprint, cause] : causes_) cause.history.emplace_back();
  blocks_.clear();
  for (const std::uint32_t index : chains.kept()) blocks_.push_back(chains.links()[index].block);
  Shares shares = MeasureShares(inspector, chains);
  ChooseExamples(inspector, chains, shares);
  last_shares_ = std::move(shares);
}

GrowthTracker::Cause& GrowthTracker::CauseOf(const model::Stack& frames) {
  const std::string fingerprint = model::ShortFingerprint(model::Kind::kGrowing, frames);
  Cause& cause = causes_[fingerprint];
  cause.fingerprint = fingerprint;
  cause.history.resize(rounds_.size());
  return cause;
}

GrowthTracker::Shares GrowthTracker::MeasureShares(Inspector& inspector,
                                                   const HolderChains& chains) {
  // Only this many blocks of a cause are measured for how full they are. A cause with more blocks
  // shows any growth in their number.
  constexpr std::uint64_t kMostBlocksLookedInto = 256;
  const auto earlier_containers = std::exchange(containers_, {});
  Shares shares;
  if (chains.kept().empty()) return shares;

  runtime::MemoryMap map;
  map.Read();
  runtime::MemoryReader reader(map, true);
  std::unordered_map<runtime::StackId, Cause*> by_stack;
  std::unordered_map<const Cause*, std::size_t> block_counts;
  for (const runtime::Block& block : blocks_) {
    Cause*& cause = by_stack[block.stack];
    if (cause == nullptr) cause = &CauseOf(inspector.names.Frames(block.stack));
    ++block_counts[cause];
  }
  for (const std::uint32_t index : chains.kept()) {
    const runtime::HolderLink& link = chains.links()[index];
    const runtime::Block& block = link.block;
    const model::Stack& frames = inspector.names.Frames(block.stack);
    // A container keeps its first cause, even if another function later makes it reallocate.
    const auto earlier = earlier_containers.find(link.pointer_address);
    const bool is_known =
        earlier != earlier_containers.end() && earlier->second.capacity <= block.size;
    Cause* cause = is_known ? earlier->second.cause : by_stack[block.stack];

    Footprint& footprint = cause->history.back();
    footprint.allocated += {block.size, 1};
    std::uint64_t used = block.size;
    const bool looks_into = footprint.allocated.blocks <= kMostBlocksLookedInto;
    const std::optional<std::uint64_t> size =
        looks_into ? ContainerSize(link, reader) : std::nullopt;
    if (size) {
      used = *size;
      containers_[link.pointer_address] = {block.size, cause};
      if (2 * used >= block.size && !IsReserved(frames)) footprint.used_in_doubled += used;
    } else if (looks_into && (block_counts[cause] == 1 || IsFromRealloc(block))) {
      // Guess the fill only for a lone or realloc'ed array. Others need not fill from the start: a
      // hash table's buckets do not, and such a table's nodes show its growth anyway.
      used = WrittenBytes(block, reader);
    }
    footprint.used_bytes += used;
    shares.try_emplace(block.stack, Share{0, cause, index}).first->second.used_bytes += used;
  }
  return shares;
}

// One cause can have several stacks: a function may fill a cache on one line and a list on the
// next. Show the stack that gained most.
void GrowthTracker::ChooseExamples(Inspector& inspector, HolderChains& chains,
                                   const Shares& shares) {
  struct Choice {
    std::uint64_t gain;
    std::uint32_t link;
  };
  std::map<Cause*, Choice> choices;
  for (const auto& [stack, share] : shares) {
    const auto last = last_shares_.find(stack);
    const Choice choice{
        Gain(last == last_shares_.end() ? 0 : last->second.used_bytes, share.used_bytes),
        share.first_link};
    Choice& best = choices.try_emplace(share.cause, choice).first->second;
    if (choice.gain > best.gain) best = choice;
  }
  for (const auto& [cause, choice] : choices) {
    const runtime::Block& block = chains.links()[choice.link].block;
    cause->example = inspector.FindingFrom(model::Kind::kGrowing, {block.stack, block.context});
    cause->example.holders = chains.Describe(choice.link);
  }
}

void GrowthTracker::NoteOtherBlocks() {
  if (!blocks_.empty()) other_blocks_.try_emplace(rounds_.size() - 1, blocks_);
}

bool GrowthTracker::Grows(const Cause& cause, std::size_t first) const {
  const std::vector<Footprint>& history = cause.history;
  bool fills = filling_ == Filling::kIsGrowth && history[first].used_in_doubled != 0;
  for (std::size_t index = first + 1; index < history.size(); ++index) {
    if (!history[index].Exceeds(history[index - 1])) return false;
    fills = fills && history[index].used_in_doubled > history[index - 1].used_in_doubled;
  }
  // Otherwise the allocated bytes must rise: filling a reserved buffer takes no more memory.
  return fills || history.back().allocated.bytes > history[first].allocated.bytes;
}

void GrowthTracker::DropReplacements(Inspector& inspector, std::size_t first,
                                     std::vector<const Cause*>& causes) const {
  const auto before = other_blocks_.find(first);
  if (causes.empty() || before == other_blocks_.end()) return;
  EvictionBalance balance;
  for (const auto& [stack, amount] : before->second.ReleasedUntil(StackTotals(blocks_))) {
    const model::Stack& frames = inspector.names.Frames(stack);
    if (RequesterOf(frames) == Requester::kProgram) balance.AddReleased(Site(frames), amount);
  }
  std::vector<const Cause*> with_more_blocks;
  for (const Cause* cause : std::exchange(causes, {})) {
    const Amount from = cause->history[first].allocated;
    const Amount to = cause->history.back().allocated;
    // A cause that gains bytes but no blocks is a container that doubles, which no eviction
    // explains.
    if (to.blocks <= from.blocks || Gain(cause->history.front().allocated.blocks, to.blocks) < 2) {
      causes.push_back(cause);
      continue;
    }
    balance.AddGained(Site(cause->example.frames),
                      {Gain(from.bytes, to.bytes), Gain(from.blocks, to.blocks)});
    with_more_blocks.push_back(cause);
  }
  const std::set<std::string> sites =
      std::move(balance).SitesThatGrow(filling_ == Filling::kIsGrowth);
  for (const Cause* cause : with_more_blocks) {
    if (sites.count(Site(cause->example.frames)) != 0) causes.push_back(cause);
  }
}

std::vector<model::Finding> GrowthTracker::Growing(Inspector& inspector, std::size_t steps) const {
  if (steps >= rounds_.size()) return {};
  const std::size_t first = rounds_.size() - 1 - steps;
  std::vector<const Cause*> growing;
  for (const auto& [fingerprint, cause] : causes_) {
    if (Grows(cause, first)) growing.push_back(&cause);
  }
  // Judge the last step by itself too: a cache may have filled up earlier, and now only replaces
  // entries.
  std::vector<const Cause*> lately = growing;
  DropReplacements(inspector, rounds_.size() - 2, lately);
  DropReplacements(inspector, first, growing);
  std::vector<model::Finding> findings;
  findings.reserve(growing.size());
  for (const Cause* cause : growing) {
    if (std::find(lately.begin(), lately.end(), cause) == lately.end()) continue;
    findings.push_back(Describe(*cause, first));
  }
  return findings;
}

bool GrowthTracker::Confirms(const model::Finding& finding, std::size_t steps) const {
  std::vector<std::uint64_t> allocated;
  std::vector<std::uint64_t> used;
  for (const Footprint& footprint : causes_.at(finding.fingerprint).history) {
    allocated.push_back(footprint.allocated.bytes);
    used.push_back(footprint.used_bytes);
  }
  const std::size_t first = rounds_.size() - 1 - steps;
  return GoesOnRising(allocated, first) || GoesOnRising(used, first);
}

std::uint64_t GrowthTracker::followed_bytes() const {
  std::uint64_t bytes = 0;
  for (const runtime::Block& block : blocks_) bytes += block.size;
  return bytes;
}

bool GrowthTracker::HasLevelledOff() const {
  return rounds_.size() > 1 && std::none_of(causes_.begin(), causes_.end(), [](const auto& entry) {
           const std::vector<Footprint>& history = entry.second.history;
           return history.back().Exceeds(history[history.size() - 2]);
         });
}

model::Finding GrowthTracker::Describe(const Cause& cause, std::size_t first) const {
  const Footprint& from = cause.history[first];
  const Footprint& to = cause.history.back();
  const std::uint64_t rounds = rounds_.back() - rounds_[first];
  model::Finding finding = cause.example;
  finding.fingerprint = cause.fingerprint;
  finding.total = {PerRound(from.allocated.bytes, to.allocated.bytes, rounds),
                   PerRound(from.allocated.blocks, to.allocated.blocks, rounds)};
  // For a doubling container, report the rate at which it fills. The rate at which it allocates
  // depends on when it happens to double.
  const bool by_use = finding.total.blocks == 0 && to.used_bytes > from.used_bytes;
  if (by_use) finding.total.bytes = PerRound(from.used_bytes, to.used_bytes, rounds);
  finding.total.blocks = std::max<std::uint64_t>(finding.total.blocks, 1);
  finding.notes.push_back(
      fmt::format("It grows by {} a round: from {} after round {} to {} after round {}.",
                  model::FormatCount(finding.total.bytes, "byte"),
                  model::FormatCount(by_use ? from.used_bytes : from.allocated.bytes, "byte"),
                  model::FormatCount(rounds_[first]),
                  model::FormatCount(by_use ? to.used_bytes : to.allocated.bytes, "byte"),
                  model::FormatCount(rounds_.back())));
  return finding;
}

}  // namespace leakgate::check
