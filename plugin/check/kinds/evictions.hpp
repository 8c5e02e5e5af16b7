#pragma once

#include <map>
#include <set>
#include <string>

#include "model/values/finding.hpp"

namespace leakgate::check {

// A full cache takes in new blocks as it evicts older ones, and that is no growth. This weighs what
// each site, the program's function that allocates, has gained against what has been released.
class EvictionBalance {
 public:
  void AddReleased(const std::string& site, model::Amount amount);
  void AddGained(const std::string& site, model::Amount amount);

  // The sites whose gain no release makes up for. Unless `sees_all_that_ran`, other code may have
  // done the releasing, so that a release at another site needs more proof.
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
