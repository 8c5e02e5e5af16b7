#pragma once

#include <map>
#include <set>
#include <string>

#include "model/values/finding.hpp"

namespace leakgate::check {

// A full cache allocates new entries as it evicts old ones, which is not growth. This class weighs
// the blocks that each site has gained against the older blocks that have been freed. A site is the
// function of the program's that allocates.
class EvictionBalance {
 public:
  void AddReleased(const std::string& site, model::Amount amount);
  void AddGained(const std::string& site, model::Amount amount);

  // The sites whose gain is not offset by freed blocks. If `sees_all_that_ran` is false, unrelated
  // code may have freed them, so blocks freed from a different site need more evidence to count.
  [[nodiscard]] std::set<std::string> SitesThatGrow(bool sees_all_that_ran) &&;

 private:
  struct Balance {
    model::Amount released;
    model::Amount gained;

    [[nodiscard]] bool gains() const { return gained.blocks != 0; }
  };

  void CancelEqualAmounts(bool evicts);

  std::map<std::string, Balance> by_site_;
};

}  // namespace leakgate::check
