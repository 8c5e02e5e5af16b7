#include "cli/views/view_output.hpp"

#include <filesystem>
#include <utility>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "formats/io/printable.hpp"
#include "formats/views/writers.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

void WarnOfForeignPaths(const formats::View& view) {
  for (const model::Group* group : view.groups()) {
    const std::optional<std::uint32_t> site = view.Site(*group);
    if (!site || view.UrgencyOf(*group) > formats::Urgency::kGrowing) continue;
    const model::Frame& frame = view.profile().frames[*site];
    if (view.sources().RelativePath(frame)) continue;
    PrintWarning(formats::Printable(
        frame.file + " is not in " + view.sources().root() +
        ", so a review cannot show its line. Name the checkout with --source-root"));
    return;
  }
}

}  // namespace

void ViewOutput::Declare(Parameters& parameters) {
  parameters.Option("-f,--format", "F", &format_, "By default what FILE's name suggests, or text")
      .OneOf(formats::ViewFormats());
  DeclareOutput(parameters, &path_);
  parameters.Option("-n,--limit", "N", &options_.limit,
                    "Show N groups in text and markdown, or N functions in dot. 0 shows all");
  parameters.Option("--source-root", "DIR", &options_.source_root,
                    "The checkout, for relative paths and source lines. By default the CI job's "
                    "workspace, the enclosing Git repository or the current folder");
}

std::string ViewOutput::format() const {
  return format_.empty() ? formats::FormatForFile(path_) : format_;
}

void ViewOutput::Check(const std::vector<std::string>& inputs) const {
  if (format() == "pprof" && IsTerminal(path_)) {
    throw UsageError("pprof's format is binary: name a file with -o");
  }
  std::error_code missing;
  if (!options_.source_root.empty() &&
      !std::filesystem::is_directory(options_.source_root, missing)) {
    throw UsageError("--source-root " + options_.source_root + " is not a folder");
  }
  RefuseToOverwrite(inputs, path_);
}

void ViewOutput::Write(const model::Profile& profile, model::Measure measure,
                       std::string inputs) const {
  formats::ViewOptions options = options_;
  options.measure = measure;
  options.inputs = std::move(inputs);
  options.palette = PaletteFor(path_);
  if (options.source_root.empty()) options.source_root = formats::DefaultSourceRoot(profile);
  const formats::View view(profile, std::move(options));
  if (model::IsAnyOf(format(), {"github", "gitlab", "sarif"})) WarnOfForeignPaths(view);
  WriteOutput(path_, [&](std::ostream& out) { formats::WriteView(format(), view, out); });
}

}  // namespace leakgate::cli
