#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/processes/watch.hpp"
#include "model/profiles/dump.hpp"

// All that the command reads from Linux's /proc. Reading neither stops nor signals a process, and
// gives nothing if it is gone.
namespace leakgate::cli {

struct ProcessIdentity {
  int pid = 0;
  int parent = 0;
  std::uint64_t start_time = 0;  // Tells the process from a later one with the same id.
};

struct Mapping : model::DumpedMapping {
  std::uint64_t private_bytes = 0;       // In memory or in swap.
  std::uint64_t proportional_bytes = 0;  // A page that is mapped n times counts 1/n.
};

// `pid` may also be a thread's id.
std::string ProcPath(int pid, std::string_view entry);
std::string ReadOrEmpty(const std::string& path);
std::string StatusField(int pid, std::string_view name);
std::string CommandLineOf(int pid);
std::vector<int> ThreadsOf(int pid);
// Reading the sizes holds up the process's own calls of mmap.
std::vector<Mapping> MappingsOf(int pid, bool with_sizes = false);

std::optional<ProcessIdentity> IdentifyProcess(int pid);
std::optional<model::WatchSample> SampleProcess(const ProcessIdentity& process);

std::vector<ProcessIdentity> AllProcesses();
std::vector<int> OwnChildren();
std::string PtraceScope();  // Yama's setting.

}  // namespace leakgate::cli
