#include "formats/dumps/stack_table.hpp"

#include <algorithm>

#include "formats/dumps/limits.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

std::uint32_t HashOf(const Addresses& stack, std::uint32_t variant) {
  const std::string_view bytes(reinterpret_cast<const char*>(stack.data()),
                               stack.size() * sizeof stack[0]);
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes)) + variant * 0x9e3779b1U;
}

}  // namespace

std::pair<model::Group*, bool> StackTable::Find(const Addresses& stack, std::uint32_t variant) {
  std::vector<model::Group>& groups = dump_.profile.groups;
  if (2 * groups.size() > slots_.size()) Grow();
  const std::uint32_t hash = HashOf(stack, variant);
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  for (; slots_[at].group != 0; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.hash == hash && slot.variant == variant && Holds(slot, stack)) {
      return {&groups[slot.group - 1], false};
    }
  }

  model::Group& group = groups.emplace_back();
  slots_[at] = {hash, variant, static_cast<std::uint32_t>(groups.size())};
  group.frames.reserve(stack.size());
  for (const std::uint64_t address : stack) {
    const auto [entry, is_new] = plain_locations_.try_emplace(address);
    if (is_new) entry->second = Append({address, {}, {}, 0});
    group.frames.push_back(entry->second);
  }
  stored_frames_ += stack.size();
  return {&group, true};
}

void StackTable::Describe(model::Group& group, std::size_t depth, model::Location location) {
  location.address = addresses_[group.frames[depth]];
  const auto [entry, is_new] = described_locations_.try_emplace(
      std::to_string(location.address) + '\n' + location.function + '\n' + location.module);
  if (is_new) entry->second = Append(std::move(location));
  group.frames[depth] = entry->second;
}

std::string StackTable::PassedLimit() const {
  if (dump_.profile.groups.size() > kMostStacks)
    return model::FormatCount(kMostStacks, "distinct stack");
  if (addresses_.size() > kMostLocations)
    return model::FormatCount(kMostLocations, "distinct frame");
  if (stored_frames_ > kMostStoredFrames) {
    return model::FormatCount(kMostStoredFrames, "frame") + " in distinct stacks";
  }
  return {};
}

bool StackTable::Holds(const Slot& slot, const Addresses& stack) const {
  const std::vector<std::uint32_t>& frames = dump_.profile.groups[slot.group - 1].frames;
  return std::equal(
      frames.begin(), frames.end(), stack.begin(), stack.end(),
      [&](std::uint32_t frame, std::uint64_t address) { return addresses_[frame] == address; });
}

void StackTable::Grow() {
  std::vector<Slot> grown(2 * slots_.size());
  const std::size_t mask = grown.size() - 1;
  for (const Slot& slot : slots_) {
    if (slot.group == 0) continue;
    std::size_t at = slot.hash & mask;
    while (grown[at].group != 0) at = (at + 1) & mask;
    grown[at] = slot;
  }
  slots_ = std::move(grown);
}

std::uint32_t StackTable::Append(model::Location location) {
  addresses_.push_back(location.address);
  dump_.locations.push_back(std::move(location));
  return static_cast<std::uint32_t>(addresses_.size() - 1);
}

}  // namespace leakgate::formats
