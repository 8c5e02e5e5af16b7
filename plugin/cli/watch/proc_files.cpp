#include "cli/watch/proc_files.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

std::string FolderOf(int pid) { return "/proc/" + std::to_string(pid); }

// Lists what it can: entries vanish while it reads.
std::optional<std::vector<std::string>> NamesIn(const std::string& folder) {
  std::error_code error;
  fs::directory_iterator entry(folder, error);
  if (error) return std::nullopt;
  std::vector<std::string> names;
  for (; !error && entry != fs::end(entry); entry.increment(error))
    names.push_back(entry->path().filename());
  return names;
}

std::optional<std::uint64_t> Field(const std::string& status, const std::string& name) {
  const std::size_t at = status.find("\n" + name + ":");
  if (at == std::string::npos) return std::nullopt;
  return std::strtoull(status.c_str() + at + name.size() + 2, nullptr, 10);
}

// A process whose first thread has ended shows its memory only through the other threads.
std::optional<std::string> LiveFolder(int pid, std::string& status) {
  std::string folder = FolderOf(pid);
  status = ReadOrEmpty(folder + "/status");
  if (Field(status, "VmSize")) return folder;
  for (const std::string& thread : NamesIn(folder + "/task").value_or(std::vector<std::string>())) {
    folder = FolderOf(pid) + "/task/" + thread;
    status = ReadOrEmpty(folder + "/status");
    if (Field(status, "VmSize")) return folder;
  }
  return std::nullopt;
}

}  // namespace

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
  const std::string stat = ReadOrEmpty(FolderOf(pid) + "/stat");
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
  const std::optional<std::string> folder = LiveFolder(process.pid, status);
  if (!folder) return std::nullopt;
  const auto descriptors = NamesIn(*folder + "/fd");
  const std::optional<ProcessIdentity> now = IdentifyProcess(process.pid);
  if (!now || now->start_time != process.start_time) return std::nullopt;

  const auto bytes = [&](const char* name) { return Field(status, name).value_or(0) * 1024; };
  // smaps would be exact, but reading it stalls a large process. Sandboxes leave out RssAnon.
  const std::uint64_t anonymous = bytes(Field(status, "RssAnon") ? "RssAnon" : "VmRSS");
  model::WatchSample sample;
  sample.values = {bytes("VmRSS"), anonymous + bytes("VmSwap"), bytes("VmSize"),
                   Field(status, "Threads"),
                   descriptors ? std::optional<std::uint64_t>(descriptors->size()) : std::nullopt};
  return sample;
}

std::string CommandLineOf(int pid) {
  std::string line = ReadOrEmpty(FolderOf(pid) + "/cmdline");
  std::replace(line.begin(), line.end(), '\0', ' ');
  return std::string(model::Trim(line));
}

std::vector<ProcessIdentity> AllProcesses() {
  std::vector<ProcessIdentity> processes;
  for (const std::string& name : NamesIn("/proc").value_or(std::vector<std::string>())) {
    const std::optional<int> pid = model::ParseNumber<int>(name);
    if (const auto process = pid ? IdentifyProcess(*pid) : std::nullopt)
      processes.push_back(*process);
  }
  return processes;
}

}  // namespace leakgate::cli
