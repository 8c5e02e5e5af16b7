#include "model/profiles/run_profile.hpp"

#include <unordered_map>
#include <utility>

#include "model/stacks/user_stack.hpp"

namespace leakgate::model {
namespace {

class FramePool {
 public:
  std::vector<std::uint32_t> AddUserFrames(const Stack& stack) {
    std::vector<std::uint32_t> indexes;
    for (const Frame* frame : Outline(stack).frames) {
      const std::string key = frame->function + '\0' + frame->file + '\0' + frame->module + '\0' +
                              std::to_string(frame->line) + '\0' + std::to_string(frame->offset);
      const auto [entry, added] = indexes_.emplace(key, frames_.size());
      if (added) frames_.push_back(*frame);
      indexes.push_back(entry->second);
    }
    return indexes;
  }

  std::vector<Frame> Take() && { return std::move(frames_); }

 private:
  std::vector<Frame> frames_;
  std::unordered_map<std::string, std::uint32_t> indexes_;
};

Group GroupOf(Cause cause, FramePool& pool) {
  Group group;
  group.kind = cause.kind;
  group.fingerprint = cause.fingerprint;
  group.frames = pool.AddUserFrames(cause.example.frames);
  group.in_use = cause.total;
  for (const auto& [test, occurrence] : cause.scopes) {
    group.tests.push_back(test);
    for (const Finding& finding : occurrence.findings) {
      Sample& part = group.parts.emplace_back();
      part.kind = cause.kind;
      part.frames = pool.AddUserFrames(finding.frames);
      part.in_use = finding.total;
      part.tests = {test};
    }
  }
  group.cause = std::make_shared<const Cause>(std::move(cause));
  return group;
}

}  // namespace

Profile ProfileOfRun(Summary summary) {
  Profile profile;
  profile.format = "leakgate";
  FramePool pool;
  for (Cause& cause : std::exchange(summary.causes, {})) {
    profile.groups.push_back(GroupOf(std::move(cause), pool));
  }
  profile.frames = std::move(pool).Take();
  profile.run = std::move(summary);
  return profile;
}

}  // namespace leakgate::model
