#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

// Fills a profile from a dump that gives names, and so has no addresses to look up.
class NamedStacks {
 public:
  explicit NamedStacks(Profile& profile) : profile_(profile) {}

  // The frame's index in the profile.
  std::uint32_t Intern(const Frame& frame);
  // The index of the same frame with `is_shared` set.
  std::uint32_t Shared(std::uint32_t frame);
  // Equal stacks make one group.
  void Add(const std::vector<std::uint32_t>& stack, const Amount& amount);

 private:
  Profile& profile_;
  std::unordered_map<std::string, std::uint32_t> frames_;
  std::unordered_map<std::uint32_t, std::uint32_t> shared_frames_;
  std::map<std::vector<std::uint32_t>, std::size_t> groups_;
};

}  // namespace leakgate::model
