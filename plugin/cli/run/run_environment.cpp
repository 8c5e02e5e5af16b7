#include "cli/run/run_environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <leakgate/options.hpp>
#include <optional>
#include <system_error>

#include "cli/command.hpp"
#include "formats/io/environment.hpp"
#include "formats/io/file_list.hpp"
#include "formats/io/run_protocol.hpp"
#include "formats/io/run_setup.hpp"
#include "formats/io/this_process.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

std::string ValueOr(const std::string& flag, const char* variable) {
  return flag.empty() ? std::string(formats::EnvironmentVariable(variable)) : flag;
}

void Set(const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); }

// Only signals that mean nothing to the kernel and the C library, and that can be blocked.
int ParseSignal(const std::string& text) {
  const std::string lower = model::LowerCase(text);
  const std::string_view name = model::WithoutPrefix(lower, {"sig"});
  const std::initializer_list<std::pair<std::string_view, int>> signals{
      {"usr1", SIGUSR1}, {"usr2", SIGUSR2}, {"hup", SIGHUP},     {"quit", SIGQUIT},
      {"urg", SIGURG},   {"prof", SIGPROF}, {"winch", SIGWINCH}, {"pwr", SIGPWR}};
  for (const auto& [word, signal] : signals) {
    if (name == std::to_string(signal) || name == word) return signal;
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) {
    if (name == std::to_string(signal) || name == fmt::format("rtmin+{}", signal - SIGRTMIN)) {
      return signal;
    }
  }
  if (name == "rtmin") return SIGRTMIN;
  throw UsageError(
      "--snapshot-signal takes USR1, USR2, HUP, QUIT, URG, PROF, WINCH, PWR or RTMIN+N, not '" +
      text + "'");
}

}  // namespace

std::string MakeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw model::InputError(path + ": cannot write in this folder: " + error.message());
  return fs::absolute(path).string();
}

std::string FindLibrary() {
  const fs::path folder = formats::ProgramFile().parent_path();
  const auto library_in = [&folder](const fs::path& way) {
    return (folder / way / "libleakgate.so").lexically_normal().string();
  };
  // Installed, in a build tree, and in a build tree with a folder for each configuration.
  for (const fs::path& way :
       {fs::path(LEAKGATE_LIBRARY_FOLDER), fs::path("../lib"), "../../lib" / folder.filename()}) {
    if (fs::exists(library_in(way))) return library_in(way);
  }
  throw model::InputError(library_in(LEAKGATE_LIBRARY_FOLDER) +
                          " is missing. This command needs the library that was installed with it");
}

ScratchFolder::ScratchFolder() : path_(formats::MakeScratchFolder()) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void RunEnvironment::Declare(Parameters& parameters) {
  parameters.Option("-o,--output", "DIR", &reports_, "Keep each process's JSON report there");
  parameters.Option("--suppressions", "FILE", &suppressions_,
                    "In LeakSanitizer's or Valgrind's syntax. Can be repeated");
  parameters.Option("--baseline", "FILE", &baseline_,
                    "Accepted findings, from `leakgate baseline`");
  internal::ForEachOption(Options(), [&](const internal::OptionInfo& option, const auto& initial) {
    if (model::IsAnyOf(option.name, {"output", "suppressions", "baseline"})) return;
    const std::string flag = std::string("--") + option.name;
    std::string dashed = flag;
    std::replace(dashed.begin(), dashed.end(), '_', '-');
    std::string variable = std::string("LEAKGATE_") + option.name;
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    parameters.Option(dashed == flag ? flag : dashed + "," + flag, option.value_name,
                      &passed_on_[variable], internal::HelpOf(option, initial));
  });
}

void RunEnvironment::DeclareSnapshots(Parameters& parameters) {
  parameters.Option("--snapshot-bytes", "SIZE", &snapshot_bytes_,
                    "Write a snapshot of the heap each time this much more has been allocated");
  parameters.Option("--snapshot-seconds", "SECONDS", &snapshot_seconds_, "Write one this often");
  parameters.Option("--snapshot-signal", "SIGNAL", &snapshot_signal_name_,
                    "Write one on this signal, such as USR2");
  parameters.Option("--snapshots", "DIR", &snapshots_,
                    "Where they go. By default the folder of --output, or the current one");
}

void RunEnvironment::Apply(const std::string& library, const ScratchFolder& scratch,
                           bool writes_snapshots) {
  for (const auto& [variable, value] : passed_on_) {
    if (!value.empty()) Set(variable.c_str(), value);
  }
  ApplySuppressions(scratch);
  baseline_ = ValueOr(baseline_, "LEAKGATE_BASELINE");
  if (!baseline_.empty()) Set("LEAKGATE_BASELINE", fs::absolute(baseline_).string());

  reports_ = ValueOr(reports_, "LEAKGATE_OUTPUT");
  if (reports_ == "-") throw UsageError("--output takes a folder, not -");
  keeps_reports_ = !reports_.empty();
  ApplySnapshots(writes_snapshots);
  if (!keeps_reports_) reports_ = scratch.PathOf("reports");
  Set("LEAKGATE_OUTPUT", MakeFolder(reports_));

  log_ = scratch.PathOf("log");
  if (!std::ofstream(log_)) throw model::InputError(log_ + ": cannot be written");
  Set(formats::kRunLogVariable, log_);

  formats::PreloadInChildren(library, scratch.PathOf("."));
}

void RunEnvironment::ApplySuppressions(const ScratchFolder& scratch) {
  if (suppressions_.empty()) suppressions_.push_back(ValueOr("", "LEAKGATE_SUPPRESSIONS"));
  std::vector<std::string> files;
  for (const std::string& list : suppressions_) {
    for (const std::string& file : formats::SplitFileList(list)) {
      files.push_back(formats::WithoutSeparators(
          fs::absolute(file).string(), ",:", scratch.PathOf(fmt::format("{}.supp", files.size()))));
    }
  }
  if (!files.empty()) Set("LEAKGATE_SUPPRESSIONS", fmt::format("{}", fmt::join(files, ",")));
}

void RunEnvironment::ApplySnapshots(bool writes_snapshots) {
  const std::optional<std::uint64_t> bytes = model::ParseByteSize(snapshot_bytes_);
  if (!snapshot_bytes_.empty() && bytes.value_or(0) == 0) {
    throw UsageError("--snapshot-bytes takes a size such as 64M, not '" + snapshot_bytes_ + "'");
  }
  if (snapshot_seconds_ >= 0 && (snapshot_seconds_ < 0.001 || snapshot_seconds_ > 1e9)) {
    throw UsageError("--snapshot-seconds takes 0.001 to 1000000000");
  }
  const auto nanoseconds = static_cast<std::uint64_t>(std::max(snapshot_seconds_, 0.0) * 1e9);
  if (!snapshot_signal_name_.empty()) snapshot_signal_ = ParseSignal(snapshot_signal_name_);

  const bool is_wanted =
      writes_snapshots || !snapshots_.empty() || bytes || nanoseconds != 0 || snapshot_signal_ != 0;
  if (snapshots_.empty()) snapshots_ = keeps_reports_ ? reports_ : ".";
  if (is_wanted) {
    MakeFolder(snapshots_);
    Set(formats::kSnapshotTriggersVariable,
        fmt::format("{} {} {}", bytes.value_or(0), nanoseconds, snapshot_signal_));
  } else {
    unsetenv(formats::kSnapshotTriggersVariable);
  }
  Set(formats::kSnapshotFolderVariable, fs::absolute(snapshots_).string());
}

}  // namespace leakgate::cli
