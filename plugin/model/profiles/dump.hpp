#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

// One line of the dumped process's memory map, as in /proc/PID/maps.
struct DumpedMapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::optional<std::uint64_t> file_offset;  // The short form of map list leaves it out.
  bool executable = true;
  std::string path;
  std::string build_id;
  bool writable = false;
};

// A code address in a dump, with whatever the dump itself says about it.
struct Location {
  std::uint64_t address = 0;
  std::string function;
  std::string module;
  std::uint64_t module_offset = 0;
};

// A heap dump as it was read: grouped by stack, but with addresses in place of frames.
struct Dump {
  Profile profile;  // Its groups index `locations`, unless the dump's names gave it frames.
  std::vector<Location> locations;
  std::vector<DumpedMapping> mappings;
  std::map<std::uint64_t, Frame> java_frames;  // By the addresses that stand in for them.
  bool has_return_addresses = true;            // False if they already point into the call.
};

}  // namespace leakgate::model
