#include "model/profiles/stack_filter.hpp"

#include <regex.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "model/profiles/frame_label.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// POSIX's matcher, because std::regex runs out of stack on long template names.
class Pattern {
 public:
  explicit Pattern(const std::string& text) {
    const int error = regcomp(&compiled_, SpellOutDigits(text).c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 128> cause{};
    regerror(error, &compiled_, cause.data(), cause.size());
    throw InputError("'" + text + "' is not a regular expression: " + cause.data());
  }
  ~Pattern() { regfree(&compiled_); }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;

  [[nodiscard]] bool Matches(const Frame& frame) const {
    const auto found_in = [this](const std::string& text) {
      return !text.empty() && regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
    };
    return found_in(frame.function) || found_in(ShortLabel(frame)) || found_in(frame.file) ||
           (frame.line != 0 && found_in(frame.file + ":" + std::to_string(frame.line))) ||
           found_in(std::string(BaseName(frame.module)));
  }

 private:
  // pprof's patterns have `\d`, which POSIX would silently read as the letter.
  static std::string SpellOutDigits(const std::string& text) {
    std::string result;
    bool in_brackets = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text.compare(at, 2, "\\d") == 0) {
        result += in_brackets ? "0-9" : "[0-9]";
        ++at;
        continue;
      }
      result += text[at];
      if (text[at] == '[' || text[at] == ']') in_brackets = text[at] == '[';
      if (text[at] == '\\' && at + 1 < text.size()) result += text[++at];
    }
    return result;
  }

  regex_t compiled_{};
};

// Matches each distinct frame once, however many stacks hold it.
class FrameSet {
 public:
  FrameSet(const std::vector<std::string>& patterns, const std::vector<Frame>& frames)
      : members_(frames.size()) {
    for (const std::string& text : patterns) {
      const Pattern pattern(text);
      for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        members_[frame] = members_[frame] || pattern.Matches(frames[frame]);
      }
    }
  }

  bool operator()(std::uint32_t frame) const { return members_[frame]; }

  [[nodiscard]] bool Meets(const Sample& stack) const {
    return std::any_of(stack.frames.begin(), stack.frames.end(), std::cref(*this));
  }

 private:
  std::vector<bool> members_;
};

template <typename Item, typename Predicate>
void EraseIf(std::vector<Item>& items, const Predicate& predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), std::cref(predicate)), items.end());
}

// Recomputes a cause's amounts and tests from the parts that the filter has left.
void Recount(Group& group) {
  group.in_use = group.base_in_use = {};
  std::set<std::string> tests;
  for (const Sample& part : group.parts) {
    group.in_use += part.in_use;
    group.base_in_use += part.base_in_use;
    tests.insert(part.tests.begin(), part.tests.end());
  }
  group.tests.assign(tests.begin(), tests.end());
}

}  // namespace

void ApplyFilter(const StackFilter& filter, Profile& profile) {
  if (filter.empty()) return;
  const FrameSet focused(filter.focus, profile.frames);
  const FrameSet ignored(filter.ignore, profile.frames);
  const FrameSet hidden(filter.hide, profile.frames);
  const auto unwanted = [&](const Sample& stack) {
    return ignored.Meets(stack) || (!filter.focus.empty() && !focused.Meets(stack));
  };

  for (Group& group : profile.groups) {
    if (!group.cause) continue;
    if (unwanted(group)) {
      const auto kept = std::find_if_not(group.parts.begin(), group.parts.end(), unwanted);
      if (kept != group.parts.end()) group.frames = kept->frames;
    }
    EraseIf(group.parts, unwanted);
    for (Sample& part : group.parts) EraseIf(part.frames, hidden);
    Recount(group);
  }
  EraseIf(profile.groups, [&unwanted](const Group& group) {
    return group.cause ? group.parts.empty() : unwanted(group);
  });
  for (Group& group : profile.groups) EraseIf(group.frames, hidden);
}

}  // namespace leakgate::model
