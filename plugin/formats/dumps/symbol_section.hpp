#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "model/profiles/dump.hpp"

namespace leakgate::formats {

// The names that `jeprof --raw` and `pprof --raw` put above a profile:
//   --- symbol
//   0x<address> <caller>--<inlined function><<the caller's address in its file>>
//   ---
class SymbolSection {
 public:
  // For each line above the profile. False if it is no part of the section.
  bool Take(std::string_view line);
  void NameLocationsOf(model::Dump& dump) const;

 private:
  bool is_open_ = false;
  std::map<std::uint64_t, std::string> names_;
};

}  // namespace leakgate::formats
