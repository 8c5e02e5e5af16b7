#include "check/children/child_settings.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <filesystem>
#include <vector>

#include "formats/io/atomic_file.hpp"
#include "formats/io/text_file.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

constexpr std::string_view kFork = "fork";

template <typename Predicate>
bool AnyPattern(std::string_view list, Predicate is_wanted) {
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(','), list.size());
    const std::string_view pattern = model::Trim(list.substr(0, end));
    if (!pattern.empty() && is_wanted(pattern)) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

}  // namespace

bool ChecksForks(const Options& options) {
  return AnyPattern(options.children, [](std::string_view pattern) { return pattern == kFork; });
}

bool NamesPrograms(const Options& options) {
  return AnyPattern(options.children, [](std::string_view pattern) { return pattern != kFork; });
}

bool NamesProgram(const Options& options, const char* path) {
  const char* slash = std::strrchr(path, '/');
  const char* name = slash == nullptr ? path : slash + 1;
  return AnyPattern(options.children, [name](std::string_view pattern) {
    std::array<char, NAME_MAX + 1> terminated{};
    model::BaseName(pattern).copy(terminated.data(), terminated.size() - 1);
    return pattern != kFork && fnmatch(terminated.data(), name, 0) == 0;
  });
}

void StoreOptionsForChildren(const Options& options, const std::string& path) {
  leakgate::Options stored = options;
  for (std::string& file : stored.suppressions) file = std::filesystem::absolute(file);
  std::string flags;
  internal::ForEachOption(stored, [&flags](const internal::OptionInfo& option, const auto& field) {
    for (const std::string& text : internal::TextsOf(field)) {
      flags += fmt::format("--leakgate_{}={}{}", option.name, text, '\0');
    }
  });
  formats::ReplaceFile(path, flags);
}

Options ReadOptionsOfParent(const std::string& path) {
  const std::string bytes = formats::ReadFileBytes(path);
  const std::vector<std::string_view> flags = model::Split(bytes, '\0');
  return ReadOptions({}, nullptr, {flags.begin(), flags.end()});
}

void AdaptToChild(Options& options, std::string_view log) {
  options.output = std::filesystem::path(log).parent_path();
  options.baseline.clear();
  options.show_held = false;
  options.limits.fail_on = {model::Kind::kLost};
  options.named_kinds = {};
}

}  // namespace leakgate::check
