#include "model/verdicts/baseline.hpp"

#include <algorithm>
#include <array>

#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::string_view kLostLaterSuffix = " (lost later)";

}  // namespace

Amount CapFor(const BaselineEntry& entry, const std::string& scope_label) {
  if (const auto own = entry.caps.find(scope_label); own != entry.caps.end()) return own->second;
  Amount largest;
  for (const auto& [label, cap] : entry.caps) largest = Largest(largest, cap);
  return largest;
}

Amount Largest(const Amount& left, const Amount& right) {
  return {std::max(left.bytes, right.bytes), std::max(left.blocks, right.blocks)};
}

bool IsDate(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00";
  const auto fits = [](char wanted, char actual) {
    return wanted == '-' ? actual == '-' : actual >= '0' && actual <= '9';
  };
  if (!std::equal(kShape.begin(), kShape.end(), text.begin(), text.end(), fits)) return false;
  const int year = std::stoi(std::string(text.substr(0, 4)));
  const int month = std::stoi(std::string(text.substr(5, 2)));
  const int day = std::stoi(std::string(text.substr(8, 2)));
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const std::array<int, 12> lengths = {31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return month >= 1 && month <= 12 && day >= 1 && day <= lengths[month - 1];
}

std::string ScopeLabel(ScopeKind kind, const std::string& name, bool lost_later) {
  std::string label = name;
  if (kind != ScopeKind::kTest) {
    label.append(label.empty() ? "(" : " (").append(ScopeKindName(kind)).append(")");
  }
  return lost_later ? WithLostLater(label) : label;
}

std::string ScopeLabel(const ScopeResult& scope) {
  return ScopeLabel(scope.kind, scope.name, scope.lost_later);
}

std::string WithLostLater(std::string scope_label) { return scope_label.append(kLostLaterSuffix); }

std::string WithoutLostLater(const std::string& scope_label) {
  if (!EndsWith(scope_label, kLostLaterSuffix)) return scope_label;
  return scope_label.substr(0, scope_label.size() - kLostLaterSuffix.size());
}

}  // namespace leakgate::model
