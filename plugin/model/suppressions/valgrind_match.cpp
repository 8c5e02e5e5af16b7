#include "model/suppressions/valgrind_match.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "model/stacks/frame_role.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

using Field = ValgrindFrame::Field;

bool MatchesName(std::string_view pattern, std::string_view text) {
  return MatchesGlob(pattern, text.empty() ? "???" : text);
}

// Valgrind names an inlined call as the debug data does: unqualified, and with template arguments
// in the compiler's own spelling, which are therefore not compared.
bool MatchesInlined(std::string_view pattern, const Frame& frame) {
  std::string name = UnqualifiedName(frame.function);
  if (name == "{lambda}") name = "operator()";
  if (MatchesName(pattern, name)) return true;
  const std::string_view arguments = pattern.substr(std::min(name.size(), pattern.size()));
  return StartsWith(pattern, name) && StartsWithAny(arguments, {"<", " <"}) &&
         Contains(frame.function, "<");
}

bool IsInGlibc(const Frame& frame) {
  return StartsWithAny(BaseName(frame.module), {"libc.so", "ld-linux"});
}

bool MatchesFunction(std::string_view pattern, const Frame& frame) {
  const std::string_view name = frame.symbol.empty() ? frame.function : frame.symbol;
  if (MatchesName(pattern, name)) return true;
  if (frame.inlined && MatchesInlined(pattern, frame)) return true;
  if (StartsWithAny(name, {"__libc_start_main", "__libc_start_call_main", "_start"}) &&
      pattern == "(below main)") {
    return true;
  }
  // Valgrind does not support clone3, so under Valgrind threads start in clone.
  if (pattern == "clone" && EndsWith(name, "clone3")) return true;
  // Valgrind's replacements for these functions call memalign.
  if (pattern == "memalign" && IsAnyOf(name, {"aligned_alloc", "posix_memalign", "valloc"}))
    return true;
  // Ignore a symbol version (`@GLIBC_2.2.5`) or a compiler clone's suffix (`.isra.0`).
  const std::string_view stem = pattern.substr(0, pattern.find_first_of("@."));
  if (stem != pattern && !Contains(stem, "*") && stem == name.substr(0, name.find('.')))
    return true;
  // Of glibc's aliases for one function, Valgrind picks the public one.
  return IsInGlibc(frame) && MatchesName(stem, WithoutPrefix(name, {"__GI___libc_", "__GI___",
                                                                    "__GI_", "__libc_", "__"}));
}

bool MatchesLine(const ValgrindFrame& line, const ResolvedFrame& resolved) {
  const Frame& frame = *resolved.frame;
  switch (line.field) {
    case Field::kFunction:
      return MatchesFunction(line.pattern, frame);
    case Field::kObject:
      // A rule may name the allocator by Valgrind's own replacement for it.
      if (Contains(line.pattern, "vgpreload_memcheck")) return IsLeakgateFrame(frame);
      return MatchesName(line.pattern, frame.module) ||
             MatchesName(line.pattern, resolved.real_module);
    case Field::kSource:
      return MatchesName(line.pattern, BaseName(frame.file)) &&
             (line.line == 0 || line.line == frame.line);
    case Field::kAnyFrames:
      break;
  }
  return true;
}

bool NamesOneCFunction(const ValgrindFrame& line) {
  return line.field == Field::kFunction && !StartsWith(line.pattern, "_Z") &&
         line.pattern.find_first_of("*?") == std::string::npos;
}

// Matches a rule's lines against a stack, one frame at a time. `...` can match any number of
// frames, so the matcher tracks every position in the rule that is still possible.
class Matcher {
 public:
  explicit Matcher(const std::vector<ValgrindFrame>& lines)
      : lines_(lines), reached_(lines.size() + 1) {
    Reach(0, reached_);
  }

  [[nodiscard]] bool done() const { return reached_.back(); }

  void Step(const ResolvedFrame& resolved) {
    const Frame& frame = *resolved.frame;
    std::vector<bool> next(reached_.size());
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      if (!reached_[index]) continue;
      // A RUN_ALL_TESTS frame may be skipped. Whether it exists depends on which `main` is linked,
      // and the rule may have been written for a `main` other than leakgate's.
      if (lines_[index].field == Field::kAnyFrames || StartsWith(frame.function, "RUN_ALL_TESTS"))
        Reach(index, next);
      if (MatchesLine(lines_[index], resolved)) Reach(index + 1, next);
      if (IsInGlibc(frame) && frame.file.empty()) SkipInlinedCalls(index, resolved, next);
    }
    reached_ = std::move(next);
  }

 private:
  void Reach(std::size_t index, std::vector<bool>& reached) const {
    reached[index] = true;
    while (index < lines_.size() && lines_[index].field == Field::kAnyFrames)
      reached[++index] = true;
  }

  // Valgrind reads glibc's debug data and leakgate does not. So a rule can list inlined calls that
  // this stack lacks, before it names the frame itself.
  void SkipInlinedCalls(std::size_t index, const ResolvedFrame& resolved,
                        std::vector<bool>& reached) const {
    for (; index < lines_.size() && NamesOneCFunction(lines_[index]); ++index) {
      if (MatchesLine(lines_[index], resolved)) Reach(index + 1, reached);
    }
  }

  const std::vector<ValgrindFrame>& lines_;
  std::vector<bool> reached_;  // Element N: the frames so far can match the first N lines.
};

}  // namespace

bool MatchesValgrindFrames(const std::vector<ValgrindFrame>& lines,
                           const std::vector<ResolvedFrame>& stack) {
  Matcher matcher(lines);
  for (const ResolvedFrame& frame : stack) {
    matcher.Step(frame);
    if (matcher.done()) return true;
  }
  return false;
}

}  // namespace leakgate::model
