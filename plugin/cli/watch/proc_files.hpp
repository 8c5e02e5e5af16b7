#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/processes/watch.hpp"

// What Linux's /proc says of other processes. Reading it neither stops nor signals them.
namespace leakgate::cli {

struct ProcessIdentity {
  int pid = 0;
  int parent = 0;
  std::uint64_t start_time = 0;  // Tells the process from a later one with the same id.
};

// Each gives nothing if the process is gone.
std::optional<ProcessIdentity> IdentifyProcess(int pid);
std::optional<model::WatchSample> SampleProcess(const ProcessIdentity& process);
std::string CommandLineOf(int pid);
std::string ReadOrEmpty(const std::string& path);

std::vector<ProcessIdentity> AllProcesses();

}  // namespace leakgate::cli
