#include "cli/attach/results.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/output.hpp"
#include "cli/proc/proc_files.hpp"
#include "cli/run/run_environment.hpp"
#include "cli/views/dump_loader.hpp"
#include "formats/io/atomic_file.hpp"
#include "formats/io/this_process.hpp"
#include "formats/stored/report_writer.hpp"
#include "formats/views/wording.hpp"
#include "model/stacks/fingerprint.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

std::string LinkOf(const std::string& path) {
  std::error_code ended;
  return std::filesystem::read_symlink(path, ended);
}

model::Finding FindingOf(const model::Profile& profile, const model::Group& group) {
  model::Finding finding;
  finding.kind = group.kind;
  finding.total = group.in_use;
  for (const std::uint32_t frame : group.frames) finding.frames.emplace_back(profile.frames[frame]);
  if (group.kind == model::Kind::kJni) {  // A snapshot has `(NewGlobalRef)`.
    std::string& function = finding.frames.front().Edit().function;
    function = function.substr(1, function.size() - 2);
    finding.frames.front().Edit().language = model::Language::kNative;
    finding.frames.front().Edit().module = "libleakgate.so";
  }
  finding.fingerprint = model::Fingerprint(finding);
  return finding;
}

}  // namespace

model::Profile NameSnapshot(const Target& target, const std::string& snapshot) {
  const ScratchFolder scratch;
  formats::ReplaceFile(scratch.PathOf("snapshot"), snapshot);
  formats::TextStream input(scratch.PathOf("snapshot"));
  DumpOptions options;
  if (LinkOf(target.ProcPath("ns/mnt")) != LinkOf(ProcPath(getpid(), "ns/mnt")) &&
      std::filesystem::exists(target.Reach("/"))) {
    options.symbol_folders.push_back(target.Reach("/"));
  }
  return LoadDump(input, options);
}

void StoreSnapshot(const Target& target, const std::string& folder, const std::string& snapshot) {
  std::string name = target.name();
  std::replace(name.begin(), name.end(), '/', '_');
  for (int number = 1;; ++number) {
    const std::string path = fmt::format("{}/{}.{}.{:04}.heap", folder, name, target.pid(), number);
    if (!std::filesystem::exists(path)) {
      formats::ReplaceFile(path, snapshot);
      return;
    }
  }
}

void StoreReport(const Target& target, const std::string& folder, const model::Profile& lost) {
  model::ProcessInfo process = formats::DescribeThisProcess();
  process.harness = "attach";
  process.program = LinkOf(target.ProcPath("exe"));
  process.working_directory = LinkOf(target.ProcPath("cwd"));
  process.pid = target.pid();
  const std::string command_line = ReadOrEmpty(target.ProcPath("cmdline"));
  process.arguments.clear();
  for (const std::string_view argument : model::Split(command_line, '\0')) {
    if (!argument.empty()) process.arguments.emplace_back(argument);
  }
  model::ScopeResult scope;
  scope.kind = model::ScopeKind::kProgram;
  scope.name = target.name();
  for (const model::Group& group : lost.groups) scope.findings.push_back(FindingOf(lost, group));
  formats::ReportWriter writer(folder, process);
  writer.ScopeFinished(scope);
  writer.Finish();
}

std::string DescribeGroups(const std::string& heading, const model::Profile& profile,
                           std::uint64_t limit) {
  formats::ViewOptions options;
  options.palette = PaletteFor(kStandardOutput);
  options.source_root = formats::DefaultSourceRoot(profile);
  const formats::View view(profile, options);
  std::map<model::Kind, std::pair<model::Amount, std::uint64_t>> totals;
  std::string groups;
  std::uint64_t hidden = 0;
  for (const model::Group* group : view.groups()) {
    auto& [amount, count] = totals[group->kind];
    amount += group->in_use;
    if (++count > limit && limit != 0) {
      ++hidden;
      continue;
    }
    groups += "\n" + options.palette.Bold(formats::Title(view, *group)) + "\n" +
              formats::Details(view, *group, 0);
  }
  std::vector<std::string> amounts;
  amounts.reserve(totals.size());
  for (const auto& [kind, total] : totals)
    amounts.push_back(model::FormatAmount(kind, total.first));
  if (amounts.empty()) amounts.emplace_back("nothing");
  if (hidden != 0) {
    groups += fmt::format("\nNot shown: {}. `--limit 0` shows all.\n",
                          model::FormatCount(hidden, "more stack"));
  }
  return options.palette.Bold(fmt::format("{}: {}.", heading, fmt::join(amounts, ", and "))) +
         "\n" + groups;
}

}  // namespace leakgate::cli
