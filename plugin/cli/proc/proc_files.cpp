#include "cli/proc/proc_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "formats/dumps/map_list.hpp"
#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

// Lists what it can: entries vanish while it reads.
std::optional<std::vector<int>> NumbersIn(const std::string& folder) {
  std::error_code error;
  fs::directory_iterator entry(folder, error);
  if (error) return std::nullopt;
  std::vector<int> numbers;
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (const auto number = model::ParseNumber<int>(entry->path().filename().native()))
      numbers.push_back(*number);
  }
  return numbers;
}

std::string_view FieldIn(std::string_view status, std::string_view name) {
  const std::size_t at = status.find(fmt::format("\n{}:", name));
  if (at == std::string_view::npos) return {};
  const std::string_view rest = status.substr(at + name.size() + 2);
  return model::Trim(rest.substr(0, rest.find('\n')));
}

std::uint64_t NumberIn(std::string_view field) {
  return std::strtoull(std::string(field).c_str(), nullptr, 10);
}

// A process whose first thread has ended shows its memory only through the other threads.
std::optional<int> LiveThread(int pid, std::string& status) {
  const auto is_live = [&status](int thread) {
    status = ReadOrEmpty(ProcPath(thread, "status"));
    return !FieldIn(status, "VmSize").empty();
  };
  if (is_live(pid)) return pid;
  for (const int thread : ThreadsOf(pid)) {
    if (is_live(thread)) return thread;
  }
  return std::nullopt;
}

}  // namespace

std::string ProcPath(int pid, std::string_view entry) {
  return fmt::format("/proc/{}/{}", pid, entry);
}

std::string ReadOrEmpty(const std::string& path) {
  try {
    return formats::ReadFileBytes(path);
  } catch (const model::InputError&) {
    return {};  // The process has ended.
  }
}

std::optional<ProcessIdentity> IdentifyProcess(int pid) {
  constexpr int kFieldsBetweenParentAndStart = 17;
  // The second field is the name, in parentheses, and may hold any character.
  const std::string stat = ReadOrEmpty(ProcPath(pid, "stat"));
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  ProcessIdentity identity{pid, 0, 0};
  std::string skipped;
  fields >> skipped >> identity.parent;
  for (int i = 0; i < kFieldsBetweenParentAndStart; ++i) fields >> skipped;
  if (!(fields >> identity.start_time)) return std::nullopt;
  return identity;
}

std::optional<model::WatchSample> SampleProcess(const ProcessIdentity& process) {
  std::string status;
  const std::optional<int> thread = LiveThread(process.pid, status);
  if (!thread) return std::nullopt;
  const auto descriptors = NumbersIn(ProcPath(*thread, "fd"));
  const std::optional<ProcessIdentity> now = IdentifyProcess(process.pid);
  if (!now || now->start_time != process.start_time) return std::nullopt;

  const auto bytes = [&](const char* name) { return NumberIn(FieldIn(status, name)) * 1024; };
  // smaps would be exact, but reading it stalls a large process. Sandboxes leave out RssAnon.
  const std::uint64_t anonymous = bytes(FieldIn(status, "RssAnon").empty() ? "VmRSS" : "RssAnon");
  model::WatchSample sample;
  sample.values = {bytes("VmRSS"), anonymous + bytes("VmSwap"), bytes("VmSize"),
                   NumberIn(FieldIn(status, "Threads")),
                   descriptors ? std::optional<std::uint64_t>(descriptors->size()) : std::nullopt};
  return sample;
}

std::string CommandLineOf(int pid) {
  std::string line = ReadOrEmpty(ProcPath(pid, "cmdline"));
  std::replace(line.begin(), line.end(), '\0', ' ');
  return std::string(model::Trim(line));
}

std::string StatusField(int pid, std::string_view name) {
  return std::string(FieldIn(ReadOrEmpty(ProcPath(pid, "status")), name));
}

std::vector<int> ThreadsOf(int pid) {
  return NumbersIn(ProcPath(pid, "task")).value_or(std::vector<int>());
}

std::vector<Mapping> MappingsOf(int pid, bool with_sizes) {
  std::vector<Mapping> mappings;
  const std::string text = ReadOrEmpty(ProcPath(pid, with_sizes ? "smaps" : "maps"));
  for (const std::string_view line : model::Split(text, '\n')) {
    const auto bytes = [line] { return 1024 * NumberIn(line.substr(line.find(':') + 1)); };
    if (!mappings.empty() && model::StartsWithAny(line, {"Anonymous:", "Swap:"})) {
      mappings.back().private_bytes += bytes();
    } else if (!mappings.empty() && model::StartsWith(line, "Pss:")) {
      mappings.back().proportional_bytes = bytes();
    } else if (Mapping mapping; formats::ReadMapLine(line, mapping)) {
      // A mapping that grows while the file is read is listed again.
      while (!mappings.empty() && mappings.back().start >= mapping.start) mappings.pop_back();
      mappings.push_back(std::move(mapping));
    }
  }
  return mappings;
}

std::vector<ProcessIdentity> AllProcesses() {
  std::vector<ProcessIdentity> processes;
  for (const int pid : NumbersIn("/proc").value_or(std::vector<int>())) {
    if (const auto process = IdentifyProcess(pid)) processes.push_back(*process);
  }
  return processes;
}

std::vector<int> OwnChildren() {
  std::istringstream children(ReadOrEmpty("/proc/thread-self/children"));
  return {std::istream_iterator<int>(children), {}};
}

std::string PtraceScope() {
  return std::string(model::Trim(ReadOrEmpty("/proc/sys/kernel/yama/ptrace_scope")));
}

}  // namespace leakgate::cli
