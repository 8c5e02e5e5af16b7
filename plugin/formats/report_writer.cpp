#include "formats/report_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "formats/descriptor.hpp"
#include "formats/environment.hpp"
#include "formats/report_json.hpp"
#include "formats/text_file.hpp"
#include "formats/utc_time.hpp"
#include "model/baseline.hpp"
#include "model/input_error.hpp"
#include "model/text.hpp"

namespace leakgate::formats {
namespace {

namespace fs = std::filesystem;

std::optional<std::uint32_t> ParseNumber(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<model::Shard> GoogleTestShard() {
  const auto index = ParseNumber(EnvironmentVariable("GTEST_SHARD_INDEX"));
  const auto total = ParseNumber(EnvironmentVariable("GTEST_TOTAL_SHARDS"));
  if (!index || !total || *index >= *total || *total == 1) return std::nullopt;
  return model::Shard{*index, *total};
}

std::optional<model::Shard> JobShard() {
  const std::string_view text = EnvironmentVariable("LEAKGATE_SHARD");
  if (text.empty()) return std::nullopt;
  const std::vector<std::string_view> parts = model::Split(text, '/');
  const auto number = ParseNumber(parts.front());
  const auto total = ParseNumber(parts.back());
  if (parts.size() != 2 || !number || !total || *number == 0 || *number > *total) {
    throw model::InputError(fmt::format(
        "LEAKGATE_SHARD: expected NUMBER/TOTAL, counted from 1, such as 2/4, but found '{}'",
        text));
  }
  return model::Shard{*number - 1, *total};
}

std::vector<std::string> CommandLine() {
  std::vector<std::string> arguments;
  try {
    const std::string line = ReadFileBytes("/proc/self/cmdline");
    for (const std::string_view word : model::Split(line, '\0')) arguments.emplace_back(word);
    arguments.pop_back();
  } catch (const model::InputError&) {
    return {};  // The arguments only help a reader: no verdict rests on them.
  }
  return arguments;
}

// Process ids repeat across containers and machines, whose reports end up in one folder.
std::string UniqueName(const model::ProcessInfo& process) {
  std::uint64_t random = 0;
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) != sizeof random) {
    random = std::chrono::system_clock::now().time_since_epoch().count();
  }
  std::string program(model::BaseName(process.program).substr(0, 100));
  // Artifact stores refuse many characters, and skip hidden files.
  constexpr std::string_view kSafe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
  for (char& letter : program) {
    if (kSafe.find(letter) == std::string_view::npos) letter = '_';
  }
  return fmt::format("{}-{}-{:016x}.json", program, process.pid, random);
}

[[noreturn]] void Fail(const std::string& path, const std::error_code& error) {
  throw model::InputError(fmt::format("cannot write the report {}: {}", path, error.message()));
}

[[noreturn]] void FailWithErrno(const std::string& path) {
  Fail(path, {errno, std::generic_category()});
}

}  // namespace

model::ProcessInfo DescribeThisProcess() {
  model::ProcessInfo process;
  std::error_code ignored;
  process.arguments = CommandLine();
  process.program = fs::read_symlink("/proc/self/exe", ignored).string();
  process.working_directory = fs::current_path(ignored).string();
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) == 0) process.host = host.data();
  process.pid = getpid();
  process.started = UtcNow();
  process.shard = GoogleTestShard();
  process.job_shard = JobShard();
  return process;
}

ReportWriter::ReportWriter(const std::string& folder, const model::ProcessInfo& process)
    : owner_(getpid()) {
  std::error_code error;
  // Absolute, because tests change the working directory.
  const fs::path absolute = fs::absolute(folder, error);
  if (!error) fs::create_directories(absolute, error);
  if (error) Fail("folder " + folder, error);
  path_ = (absolute / UniqueName(process)).string();
  if (!Descriptor(path_, O_WRONLY | O_CREAT | O_EXCL).is_open()) FailWithErrno(path_);
  Append(fmt::format(R"({{"format":"leakgate-report","version":1,"leakgate":"{}",)"
                     "\n\"process\":{},\n\"scopes\":[",
                     LEAKGATE_VERSION, ProcessJson(process)));
}

void ReportWriter::ScopeStarted(model::ScopeKind kind, const std::string& name) {
  open_scopes_.push_back(model::ScopeLabel(kind, name));
  Append("");
}

void ReportWriter::ScopeFinished(const model::ScopeResult& scope) {
  const auto open = std::find(open_scopes_.rbegin(), open_scopes_.rend(), model::ScopeLabel(scope));
  if (open != open_scopes_.rend()) open_scopes_.erase(std::next(open).base());
  constexpr std::size_t kBytesAtOnce = 1 << 20;
  std::string text = has_scopes_ ? ",\n" : "\n";
  WriteScopeJson(scope, [&](const std::string& piece) {
    if (text.size() >= kBytesAtOnce) Append(std::exchange(text, {}));
    text += piece;
  });
  Append(text);
  has_scopes_ = true;
}

void ReportWriter::Finish(const std::string& error) {
  finished_ = true;
  if (!error.empty()) error_ = error;
  Append("");
}

// Writes over the old ending with the text and a new ending, so the file is JSON after each whole
// part.
void ReportWriter::Append(const std::string& text) {
  if (getpid() != owner_) return;
  std::string bytes = text + Ending();
  bytes.resize(std::max(bytes.size(), file_size_ - body_size_), ' ');
  bytes.back() = '\n';
  file_size_ = body_size_ + bytes.size();
  const Descriptor file(path_, O_WRONLY);
  if (!file.is_open() || lseek(file.get(), static_cast<off_t>(body_size_), SEEK_SET) < 0 ||
      !file.Write(bytes)) {
    // If a later write succeeds, the report must still say that it has a gap.
    const int cause = errno;
    error_ = "a part of the report could not be written";
    Fail(path_, {cause, std::generic_category()});
  }
  body_size_ += text.size();
}

std::string ReportWriter::Ending() const {
  std::string ending = finished_ ? "\n],\"state\":\"finished\"" : "\n],\"state\":\"running\"";
  if (!finished_ && !open_scopes_.empty())
    ending += ",\"running\":" + TextJson(open_scopes_.back());
  if (!error_.empty()) ending += ",\"error\":" + TextJson(error_);
  return ending + "} ";
}

}  // namespace leakgate::formats
