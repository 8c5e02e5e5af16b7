#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "model/values/frame.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

struct LsanPattern {
  std::string pattern;
};

struct ValgrindFrame {
  enum class Field : std::uint8_t { kFunction, kObject, kSource, kAnyFrames };
  Field field = Field::kAnyFrames;
  std::string pattern;
  std::uint32_t line = 0;  // Of `src:FILE:LINE`. 0 matches any.
};

struct ValgrindPattern {
  bool definite = true;
  bool indirect = true;
  bool reachable = true;
  std::vector<ValgrindFrame> frames;
};

struct SuppressionRule {
  std::string file;
  std::size_t line = 0;
  std::string text;  // `leak:PATTERN`, or the name of a Valgrind entry.
  std::variant<LsanPattern, ValgrindPattern> pattern;
  std::uint64_t uses = 0;
};

enum class Suppressed : std::uint8_t {
  kNo,
  kBlockOnly,      // Valgrind rule on an indirect block: the rest of the leak is reported.
  kWithReachable,  // The block becomes a root.
};

enum class Directness : std::uint8_t { kDirect, kIndirect };

class Suppressions {
 public:
  void Add(std::vector<SuppressionRule> rules);
  [[nodiscard]] bool empty() const { return rules_.empty(); }

  // `frames` is untrimmed and starts with the hooked function. Counts a use of the matching rule.
  Suppressed Match(const Stack& frames, Kind kind, Directness directness = Directness::kDirect);

  [[nodiscard]] std::vector<SuppressionRule> Unused() const;

 private:
  SuppressionRule* FindLsanRule(const Stack& frames);
  SuppressionRule* FindValgrindRule(const Stack& frames, Kind kind, Directness directness);
  const std::string& RealPath(const std::string& module);

  std::vector<SuppressionRule> rules_;
  std::map<std::string, std::string> real_paths_;
};

// A rule that matches the frames of this function, and few others: "leak:Cache::Put(".
std::string LsanRuleFor(const std::string& function);

}  // namespace leakgate::model
