#include "cli/views/profile_loader.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/report_files.hpp"
#include "formats/io/printable.hpp"
#include "formats/stored/baseline_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/profiles/diff.hpp"
#include "model/profiles/java_groups.hpp"
#include "model/profiles/run_profile.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

void RefuseSecondPipe(const std::vector<std::string>& inputs) {
  if (std::count(inputs.begin(), inputs.end(), "-") > 1) {
    throw UsageError("standard input can be read only once");
  }
}

// `app.0007.heap` and `app.0008.heap` are one process at two moments.
std::optional<std::string> SeriesOf(std::string_view path) {
  if (model::EndsWith(path, ".gz")) path.remove_suffix(3);
  if (!model::EndsWith(path, ".heap")) return std::nullopt;
  std::vector<std::string_view> pieces = model::Split(path, '.');
  pieces.pop_back();
  const auto is_number = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  // jemalloc adds a letter for the trigger: `jeprof.PID.7.i7.heap`.
  if (pieces.size() > 3 && !pieces.back().empty() && !is_number(pieces.back())) pieces.pop_back();
  if (pieces.size() < 2 || !is_number(pieces.back())) return std::nullopt;
  return std::string(
      path.substr(0, path.rfind(std::string(".").append(pieces.back()).append("."))));
}

void WarnOfUnreadSnapshots(const std::string& folder) {
  std::error_code unlisted;  // AddReports reports the error later.
  for (const auto& entry : std::filesystem::directory_iterator(folder, unlisted)) {
    if (entry.path().extension() != ".heap") continue;
    PrintWarning("of a folder, only the reports are read. Name a snapshot by itself, such as " +
                 entry.path().string());
    return;
  }
}

void WarnOfSnapshots(const std::vector<std::string>& dumps, model::Profile& profile) {
  std::map<std::string, std::string> first_of_series;
  for (const std::string& dump : dumps) {
    const std::optional<std::string> series = SeriesOf(dump);
    if (!series) continue;
    const auto [first, added] = first_of_series.emplace(*series, dump);
    if (added) continue;
    profile.warnings.push_back(first->second + " and " + dump +
                               " look like snapshots of one process, whose sum counts blocks "
                               "twice. Compare them with `leakgate diff`");
    return;
  }
}

void Add(model::Profile part, std::optional<model::Profile>& sum) {
  if (!sum) {
    sum = std::move(part);
    return;
  }
  if (sum->format != part.format) sum->format = "mixed";
  if (sum->contents != part.contents) sum->contents = model::Contents::kBlocks;
  sum->has_allocated = sum->has_allocated && part.has_allocated;
  sum->footprint.reset();
  sum->processes.clear();
  if (part.run) sum->run = std::move(part.run);
  model::AppendGroups(std::move(part), *sum);
}

std::string ListDoubts(const std::vector<std::string>& doubts, const char* separator) {
  constexpr std::size_t kMostListed = 10;
  std::string list;
  for (std::size_t index = 0; index < std::min(doubts.size(), kMostListed); ++index) {
    list += (index == 0 ? "" : separator) + formats::Printable(doubts[index]);
  }
  if (doubts.size() <= kMostListed) return list;
  return list + separator + "and " + model::FormatCount(doubts.size() - kMostListed) + " more";
}

const char* SortOf(const model::Profile& profile) {
  if (profile.run) return "test reports";
  if (profile.contents == model::Contents::kJavaObjects) return "a Java heap dump";
  if (profile.contents == model::Contents::kJavaClasses) return "a class histogram";
  if (profile.contents == model::Contents::kJvmMemory) {
    const bool has_sites =
        std::any_of(profile.groups.begin(), profile.groups.end(),
                    [](const model::Group& group) { return group.frames.size() > 1; });
    return has_sites ? "Native Memory Tracking with call sites"
                     : "Native Memory Tracking by category";
  }
  return profile.processes.empty() ? "a heap dump" : "a list of processes";
}

model::Profile ReadyToShow(const model::StackFilter& filter, model::Profile profile) {
  model::ApplyFilter(filter, profile);
  if (profile.counts_objects()) model::GatherRetainedObjects(profile);
  for (const std::string& warning : profile.warnings) PrintWarning(formats::Printable(warning));
  return profile;
}

}  // namespace

void ProfileLoader::Declare(Parameters& parameters) {
  parameters.Flag("--inuse_space", &inuse_space_, "Bytes not yet freed. This is the default");
  parameters.Flag("--inuse_objects", &inuse_objects_, "Blocks not yet freed");
  parameters.Flag("--alloc_space", &alloc_space_, "Bytes ever allocated, if the dump has them");
  parameters.Flag("--alloc_objects", &alloc_objects_, "Blocks ever allocated");
  parameters.Option("--focus", "REGEX", &filter_.focus,
                    "Keep only stacks in which a function, file:line or module name matches");
  parameters.Option("--ignore", "REGEX", &filter_.ignore, "Drop stacks in which one matches");
  parameters.Option("--hide", "REGEX", &filter_.hide,
                    "Drop matching frames, so that their callers take the bytes");
  DeclareDumpOptions(parameters, &dump_options_);
  parameters.Flag("--partial", &partial_, "These reports are one shard's: do not miss the others");
}

void ProfileLoader::DeclareBaseline(Parameters& parameters) {
  parameters.Option("--baseline", "FILE", &baseline_path_,
                    "Tell new findings from those that this file accepts");
  DeclareStrict(parameters, &strict_);
}

model::Measure ProfileLoader::measure() const {
  const auto flags = {inuse_space_, inuse_objects_, alloc_space_, alloc_objects_};
  if (std::count(flags.begin(), flags.end(), true) > 1) {
    throw UsageError(
        "choose one of --inuse_space, --inuse_objects, --alloc_space and --alloc_objects");
  }
  return {alloc_space_ || alloc_objects_, inuse_objects_ || alloc_objects_};
}

model::Profile ProfileLoader::Read(const std::vector<std::string>& inputs) const {
  const model::Measure wanted = measure();
  std::optional<model::Baseline> baseline;
  if (!baseline_path_.empty()) baseline = formats::ReadBaseline(baseline_path_);
  model::Merger merger({baseline ? &*baseline : nullptr, partial_, true, strict_});

  std::optional<model::Profile> sum;
  std::vector<std::string> dumps;
  std::vector<std::string> folders;
  Progress progress("Reading " + (inputs.size() == 1 ? inputs[0] : "inputs"), inputs.size());
  for (const std::string& path : inputs) {
    progress.Advance();
    if (std::error_code missing; path != "-" && std::filesystem::is_directory(path, missing)) {
      folders.push_back(path);
      WarnOfUnreadSnapshots(path);
      continue;
    }
    formats::TextStream input(path);
    formats::NamingFile(input.name(), [&] {
      if (formats::LooksLikeReport(input.head())) {
        AddReportStream(input.ReadAll(formats::kLargestReport), input.name(), merger);
      } else {
        Add(LoadDump(input, dump_options_), sum);
        dumps.push_back(path);
      }
    });
  }
  if (dumps.size() < inputs.size()) {
    AddReports(folders, merger);
    model::Summary summary = std::move(merger).Finish();
    if (summary.reports == 0) throw model::InputError(ListDoubts(summary.doubts, "\n"));
    Add(model::ProfileOfRun(std::move(summary)), sum);
  } else if (baseline) {
    throw UsageError("--baseline applies to test reports. To compare dumps, use `leakgate diff`");
  }

  if (wanted.allocated && !sum->has_allocated) {
    throw model::InputError(std::string("--") + wanted.name() +
                            " needs a record of freed blocks, which " +
                            (inputs.size() == 1 ? inputs[0] : "an input") + " does not have");
  }
  sum->has_baseline = baseline.has_value();
  if (dumps.size() > 1) model::CombineEqualStacks(*sum);
  WarnOfSnapshots(dumps, *sum);
  return std::move(*sum);
}

model::Profile ProfileLoader::Load(const std::vector<std::string>& inputs) const {
  RefuseSecondPipe(inputs);
  return ReadyToShow(filter_, Read(inputs));
}

model::Profile ProfileLoader::LoadDifference(const std::string& old_input,
                                             const std::vector<std::string>& new_inputs) const {
  std::vector<std::string> inputs = new_inputs;
  inputs.push_back(old_input);
  RefuseSecondPipe(inputs);
  model::Profile old_profile = Read({old_input});
  model::Profile new_profile = Read(new_inputs);
  if (std::string_view(SortOf(old_profile)) != SortOf(new_profile)) {
    throw model::InputError("cannot compare " + old_input + ", " + SortOf(old_profile) + ", with " +
                            new_inputs[0] + ", " + SortOf(new_profile));
  }
  const Progress progress("Comparing");
  return ReadyToShow(filter_, model::Diff(std::move(old_profile), std::move(new_profile)));
}

int ExitStatusFor(const model::Profile& profile) {
  if (!profile.run || profile.run->doubts.empty()) return kSuccess;
  const bool unreadable = profile.run->unreadable > 0;
  (unreadable ? PrintError : PrintWarning)("the evidence is incomplete:\n  " +
                                           ListDoubts(profile.run->doubts, "\n  "));
  return unreadable ? kUnusable : kSuccess;
}

}  // namespace leakgate::cli
