#include "model/profiles/named_stacks.hpp"

#include "model/profiles/frame_label.hpp"
#include "model/stacks/fingerprint.hpp"

namespace leakgate::model {

std::uint32_t NamedStacks::Intern(const Frame& frame) {
  const std::string key = frame.function + '\0' + frame.symbol + '\0' + frame.module + '\0' +
                          std::to_string(frame.line) + ' ' + std::to_string(frame.offset);
  const auto [entry, is_new] = frames_.try_emplace(key, profile_.frames.size());
  if (is_new) profile_.frames.push_back(frame);
  return entry->second;
}

std::uint32_t NamedStacks::Shared(std::uint32_t frame) {
  const auto [entry, is_new] = shared_frames_.try_emplace(frame, profile_.frames.size());
  if (is_new) {
    profile_.frames.push_back(profile_.frames[frame]);
    profile_.frames.back().is_shared = true;
  }
  return entry->second;
}

void NamedStacks::Add(const std::vector<std::uint32_t>& stack, const Amount& amount) {
  const auto [entry, is_new] = groups_.try_emplace(stack, profile_.groups.size());
  if (is_new) {
    std::vector<std::string> names;
    names.reserve(stack.size());
    for (const std::uint32_t frame : stack) names.push_back(FullLabel(profile_.frames[frame]));
    Group& group = profile_.groups.emplace_back();
    group.frames = stack;
    group.fingerprint = FingerprintOfCause(Kind::kLive, names);
  }
  profile_.groups[entry->second].in_use += amount;
}

}  // namespace leakgate::model
