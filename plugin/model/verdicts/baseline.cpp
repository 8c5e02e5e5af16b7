#include "model/verdicts/baseline.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/stacks/fingerprint.hpp"

namespace leakgate::model {
namespace {

Cap InForce(const BaselineEntry& entry, Cap cap) {
  if (entry.blocks_only) cap.amount.bytes = kAnyBytes;
  return cap;
}

std::optional<Cap> OwnCap(const BaselineEntry& entry, const ScopeId& scope) {
  auto cap = entry.caps.find(scope.key);
  if (cap == entry.caps.end()) cap = entry.caps.find(scope.label);
  if (cap == entry.caps.end()) return std::nullopt;
  return InForce(entry, cap->second);
}

Cap LargestCap(const BaselineEntry& entry) {
  Amount largest;
  for (const auto& [key, cap] : entry.caps) largest = Largest(largest, cap.amount);
  return InForce(entry, {largest, entry.caps.empty() ? "" : entry.caps.begin()->second.build});
}

std::string ToggleLostLater(const std::string& name) {
  return WithoutLostLater(name) == name ? WithLostLater(name) : WithoutLostLater(name);
}

}  // namespace

KnownScopes::KnownScopes(std::vector<std::uint32_t> hashes) : hashes_(std::move(hashes)) {
  if (!std::is_sorted(hashes_.begin(), hashes_.end())) std::sort(hashes_.begin(), hashes_.end());
  hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
}

// The last step scatters names that differ only at their end, such as one suite's tests.
std::uint32_t KnownScopes::HashOf(const std::string& key) {
  const std::uint64_t hash = StableHash(WithoutLostLater(key));
  return static_cast<std::uint32_t>((hash ^ hash >> 32U) * 0x9E3779B97F4A7C15 >> 32U);
}

bool KnownScopes::Contains(const std::string& key) const {
  return std::binary_search(hashes_.begin(), hashes_.end(), HashOf(key));
}

std::optional<Cap> CapByName(const BaselineEntry& entry, const ScopeId& scope) {
  std::optional<Cap> cap = OwnCap(entry, scope);
  if (cap) return cap;
  for (const std::string& key : KeysWithLabel(entry.caps, scope.label)) {
    const Cap& other = entry.caps.at(key);
    cap = InForce(entry, {Largest(cap.value_or(Cap()).amount, other.amount), other.build});
  }
  return cap;
}

Allowance AllowanceFor(const Baseline& baseline, const BaselineEntry& entry, const ScopeId& scope,
                       bool may_borrow) {
  if (std::optional<Cap> own = OwnCap(entry, scope)) return {std::move(own)};
  if (entry.any_test) return {LargestCap(entry)};
  if (baseline.known.Contains(scope.key)) {
    // A stale pointer can delay a finding, so a test's own leak may show as lost later.
    return {OwnCap(entry, {ToggleLostLater(scope.label), ToggleLostLater(scope.key)})};
  }
  std::optional<Cap> cap = CapByName(entry, scope);
  if (!cap && may_borrow) cap = LargestCap(entry);
  return {std::move(cap), true};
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

}  // namespace leakgate::model
