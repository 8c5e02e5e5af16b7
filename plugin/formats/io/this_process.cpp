#include "formats/io/this_process.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

#include "formats/io/environment.hpp"
#include "formats/io/text_file.hpp"
#include "formats/io/utc_time.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

namespace fs = std::filesystem;

std::optional<model::Shard> JobShard() {
  const std::string_view text = EnvironmentVariable("LEAKGATE_SHARD");
  if (text.empty()) return std::nullopt;
  const std::vector<std::string_view> parts = model::Split(text, '/');
  const auto number = model::ParseNumber<std::uint32_t>(parts.front());
  const auto total = model::ParseNumber<std::uint32_t>(parts.back());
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

}  // namespace

std::string ValueOfSetting(const model::HarnessSetting& setting,
                           const std::vector<std::string_view>& flag_files,
                           const std::vector<std::string>& arguments) {
  const std::string& flag = setting.flag;
  std::string value(EnvironmentVariable(setting.variable));
  const auto take = [&](std::string_view word) {
    if (model::StartsWith(word, flag + "=")) value = model::Trim(word.substr(flag.size() + 1));
  };
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    take(arguments[index]);
    // Abseil's parser also takes `--flag value`.
    if (index != 0 && arguments[index - 1] == flag) value = arguments[index];
    for (const std::string_view flag_file : flag_files) {
      const std::string path(model::WithoutPrefix(arguments[index], {flag_file}));
      if (std::error_code gone; path == arguments[index] || !fs::is_regular_file(path, gone))
        continue;
      const std::string lines = ReadFileBytes(path);
      for (const std::string_view line : model::Split(lines, '\n')) take(line);
    }
  }
  return value;
}

std::optional<model::Shard> ShardOf(const model::Harness& harness,
                                    const std::vector<std::string>& arguments) {
  const std::optional<model::ShardSettings> settings = harness.Sharding();
  if (!settings) return std::nullopt;
  const auto number = [&](const model::HarnessSetting& setting) {
    return model::ParseNumber<std::uint32_t>(
        ValueOfSetting(setting, settings->flag_files, arguments));
  };
  const auto index = number(settings->index);
  const auto total = number(settings->total);
  if (!index || !total || *index >= *total || *total == 1) return std::nullopt;
  return model::Shard{*index, *total};
}

fs::path ProgramFile() {
  std::error_code unknown;
  return fs::read_symlink("/proc/self/exe", unknown);
}

std::string TargetOfDescriptor(int descriptor) {
  std::error_code closed;
  return fs::read_symlink(fmt::format("/proc/thread-self/fd/{}", descriptor), closed);
}

model::ProcessInfo DescribeThisProcess(model::ProcessInfo process) {
  std::error_code ignored;
  process.arguments = CommandLine();
  process.program = ProgramFile();
  process.working_directory = fs::current_path(ignored).string();
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) == 0) process.host = host.data();
  process.pid = getpid();
  process.started = UtcNow();
  process.job_shard = JobShard();
  return process;
}

}  // namespace leakgate::formats
