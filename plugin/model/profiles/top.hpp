// The table of `leakgate top`: flat and cumulative amounts, as in pprof.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/profiles/measure.hpp"
#include "model/profiles/profile.hpp"

namespace leakgate::model {

enum class Granularity : std::uint8_t { kFunction, kLine, kFile, kModule };

struct TopRow {
  std::string name;
  std::int64_t flat = 0;        // Of the stacks that end here.
  std::int64_t cumulative = 0;  // Of the stacks that pass through here, each counted once.
};

struct TopTable {
  std::vector<TopRow> rows;  // One for each name, in no order. Some may be all zero.
  std::vector<std::uint32_t> row_of_frame;
  std::int64_t total = 0;
  // What 100% stands for: the flat figures added up without their signs. In a difference the total
  // would not do, because it can be zero.
  double whole = 0;
};

TopTable Tabulate(const Profile& profile, Measure measure, Granularity granularity);

// The rows that are not all zero, largest first.
std::vector<TopRow> Rank(const TopTable& table, bool by_cumulative);

}  // namespace leakgate::model
