#include "model/suppressions/suppression.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string_view>

#include "model/stacks/frame_role.hpp"
#include "model/suppressions/valgrind_match.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// As in LeakSanitizer, each piece between stars matches at its first occurrence, with no
// backtracking. So `a*b$` does not match "abb".
bool MatchesLsanPattern(std::string_view pattern, std::string_view text) {
  if (text.empty()) return false;
  bool anchored = StartsWith(pattern, "^");
  if (anchored) pattern.remove_prefix(1);
  const std::size_t dollar = pattern.find('$');
  pattern = pattern.substr(0, dollar);
  const bool open_ended = dollar == std::string_view::npos || EndsWith(pattern, "*");
  while (!pattern.empty()) {
    const std::string_view piece = pattern.substr(0, pattern.find('*'));
    const std::size_t found = text.find(piece);
    if (found == std::string_view::npos || (anchored && found != 0)) return false;
    text.remove_prefix(found + piece.size());
    pattern.remove_prefix(std::min(piece.size() + 1, pattern.size()));
    anchored = false;
  }
  return open_ended || text.empty();
}

bool CoversLeakKind(const ValgrindPattern& pattern, Kind kind, Directness directness) {
  if (kind == Kind::kRetained || kind == Kind::kGrowing) return pattern.reachable;
  return directness == Directness::kIndirect ? pattern.indirect : pattern.definite;
}

// The stack as another tool would see it: the hooked function, and no other frame of leakgate's.
std::vector<const Frame*> WithoutWrappers(const Stack& frames) {
  std::vector<const Frame*> kept;
  for (const Frame& frame : frames) {
    if (kept.empty() || !IsLeakgateFrame(frame)) kept.push_back(&frame);
  }
  return kept;
}

// A rule matches any part of a name, so it also spells out where the name ends.
std::string PatternFor(const std::string& function) {
  std::string name = BareName(function);
  if (name == function) return "^" + name + "$";
  name = name.substr(0, name.find("::{lambda}"));
  // `Open(` alone would match every class's Open too.
  const std::size_t end = function.find(name + "(");
  if (end != std::string::npos)
    return (Contains(name, "::") ? name : "^" + function.substr(0, end) + name) + "(";
  // The stars stand where template arguments and parameters were dropped.
  if (!Contains(function, name)) ReplaceAll(name, "::", "*::");
  return name;
}

}  // namespace

std::string LsanRuleFor(const std::string& function) { return "leak:" + PatternFor(function); }

void Suppressions::Add(std::vector<SuppressionRule> rules) {
  std::move(rules.begin(), rules.end(), std::back_inserter(rules_));
}

Suppressed Suppressions::Match(const Stack& frames, Kind kind, Directness directness) {
  if (SuppressionRule* const rule = FindLsanRule(frames)) {
    ++rule->uses;
    return Suppressed::kWithReachable;
  }
  if (SuppressionRule* const rule = FindValgrindRule(frames, kind, directness)) {
    ++rule->uses;
    return directness == Directness::kDirect ? Suppressed::kWithReachable : Suppressed::kBlockOnly;
  }
  return Suppressed::kNo;
}

std::vector<SuppressionRule> Suppressions::Unused() const {
  std::vector<SuppressionRule> unused;
  std::copy_if(rules_.begin(), rules_.end(), std::back_inserter(unused),
               [](const SuppressionRule& rule) { return rule.uses == 0; });
  return unused;
}

SuppressionRule* Suppressions::FindLsanRule(const Stack& frames) {
  for (const Frame* frame : WithoutWrappers(frames)) {
    // Every stack starts in libleakgate.so, whose path must not match `leak:gate` or
    // `leak:/usr/lib`.
    const bool ours = IsLeakgateFrame(*frame);
    // LeakSanitizer rules can name a hooked function as `malloc` or as `__interceptor_malloc`.
    const std::string interceptor = ours ? "__interceptor_" + frame->function : "";
    for (const std::string* text : {&frame->module, &frame->function, &frame->file, &interceptor}) {
      if (ours && (text == &frame->module || text == &frame->file)) continue;
      for (SuppressionRule& rule : rules_) {
        const auto* const lsan = std::get_if<LsanPattern>(&rule.pattern);
        if (lsan != nullptr && MatchesLsanPattern(lsan->pattern, *text)) return &rule;
      }
    }
  }
  return nullptr;
}

SuppressionRule* Suppressions::FindValgrindRule(const Stack& frames, Kind kind,
                                                Directness directness) {
  std::vector<ResolvedFrame> stack;
  for (const Frame* frame : WithoutWrappers(frames))
    stack.push_back({frame, RealPath(frame->module)});
  for (SuppressionRule& rule : rules_) {
    const auto* const valgrind = std::get_if<ValgrindPattern>(&rule.pattern);
    if (valgrind != nullptr && CoversLeakKind(*valgrind, kind, directness) &&
        MatchesValgrindFrames(valgrind->frames, stack)) {
      return &rule;
    }
  }
  return nullptr;
}

const std::string& Suppressions::RealPath(const std::string& module) {
  const auto [known, is_new] = real_paths_.try_emplace(module);
  if (is_new) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(module, error);
    known->second = error ? module : real.string();
  }
  return known->second;
}

}  // namespace leakgate::model
