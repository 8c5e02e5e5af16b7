#include "check/kinds/evictions.hpp"

#include <algorithm>

namespace leakgate::check {
namespace {

using model::Amount;

// A full cache evicts as many entries as it takes in. Entries differ in size, so the bytes need
// only match roughly.
bool MakesUpFor(Amount released, Amount gained) {
  return released.blocks >= gained.blocks && released.bytes * 4 >= gained.bytes * 3;
}

}  // namespace

void EvictionBalance::AddReleased(const std::string& site, Amount amount) {
  by_site_[site].released += amount;
}

void EvictionBalance::AddGained(const std::string& site, Amount amount) {
  by_site_[site].gained += amount;
}

// Cancels a gain against a similar release at the same site or at another: a cache's callers can
// allocate its entries in any function.
void EvictionBalance::CancelEqualAmounts(bool evicts) {
  for (auto& [site, gainer] : by_site_) {
    if (gainer.gains() && MakesUpFor(gainer.released, gainer.gained)) gainer = {};
    for (auto& [other_site, giver] : by_site_) {
      if (gainer.gains() && !giver.gains() && (evicts || giver.released.blocks > 1) &&
          MakesUpFor(giver.released, gainer.gained) && MakesUpFor(gainer.gained, giver.released)) {
        gainer = giver = {};
      }
    }
  }
}

std::set<std::string> EvictionBalance::SitesThatGrow(bool sees_all_that_ran) && {
  const bool evicts =
      sees_all_that_ran || std::any_of(by_site_.begin(), by_site_.end(), [](const auto& site) {
        return site.second.gains() && site.second.released.blocks != 0;
      });
  CancelEqualAmounts(evicts);
  Balance rest;
  std::set<std::string> sites;
  for (const auto& [site, balance] : by_site_) {
    rest.released += balance.released;
    rest.gained += balance.gained;
    if (balance.gains()) sites.insert(site);
  }
  if (evicts && MakesUpFor(rest.released, rest.gained)) sites.clear();
  return sites;
}

}  // namespace leakgate::check
