#include "cli/report_files.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "formats/dumps/text_stream.hpp"
#include "formats/io/text_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

struct ReportFile {
  std::string path;
  bool found_in_folder;
};

bool IsBaseline(std::string_view bytes) {
  return model::Contains(bytes.substr(0, 64), R"("format": "leakgate-baseline")");
}

// Includes compressions that we cannot read, so that such a report is an error and not skipped.
bool IsNamedAsReport(std::string_view path) {
  const std::size_t json = path.rfind(".json");
  return json != std::string_view::npos &&
         model::IsAnyOf(path.substr(json), {".json", ".json.gz", ".json.xz", ".json.zst",
                                            ".json.bz2", ".json.lz4", ".json.zip"});
}

std::string ReadText(const ReportFile& file) {
  // Reading a pipe or a device that nobody named could wait for ever.
  if (std::error_code error; file.found_in_folder && fs::is_other(file.path, error)) {
    throw model::InputError(file.path + ": is not a regular file");
  }
  if (file.found_in_folder && !model::EndsWith(file.path, ".json") &&
      !model::EndsWith(file.path, ".gz")) {
    throw model::InputError(file.path + ": only gzip is read, so unpack it first");
  }
  if (model::EndsWith(file.path, ".json")) return formats::ReadFileBytes(file.path);
  return formats::TextStream(file.path).ReadAll(formats::kLargestReport);
}

std::vector<ReportFile> ExpandInputs(const std::vector<std::string>& inputs,
                                     model::Merger& merger) {
  std::vector<ReportFile> files;
  for (const std::string& input : inputs) {
    std::error_code ignored;  // Reading the file will say what is wrong with it.
    if (input == "-" || !fs::is_directory(input, ignored)) {
      files.push_back({input, false});
      continue;
    }
    try {
      const std::vector<std::string> paths = ListReportFiles(input);
      if (paths.empty()) merger.AddUnreadable(input + ": the folder holds no reports");
      for (const std::string& path : paths) files.push_back({path, true});
    } catch (const model::InputError& error) {
      merger.AddUnreadable(error.what());
    }
  }
  return files;
}

}  // namespace

void DeclareReportInputs(Parameters& parameters, std::vector<std::string>* inputs) {
  parameters.Positional("INPUT", inputs,
                        "A report, a folder with reports at any depth, or - for standard input");
}

void DeclareStrict(Parameters& parameters, bool* strict) {
  parameters.Flag("--strict", strict,
                  "Also fail a test that the baseline has never seen and that reaches an accepted "
                  "cause, and an entry that is fixed but not yet tightened");
}

std::vector<std::string> ListReportFiles(const std::string& folder) {
  std::vector<std::string> paths;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::follow_directory_symlink)) {
      // Archives made on macOS carry a `._NAME` beside each file.
      const std::string& path = entry.path().native();
      if (IsNamedAsReport(path) && !model::StartsWith(model::BaseName(path), "._") &&
          !entry.is_directory()) {
        paths.push_back(path);
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw model::InputError(folder + ": cannot list all of the folder: " + error.code().message());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

void RefuseToOverwrite(const std::vector<std::string>& inputs, const std::string& path) {
  if (path == kStandardOutput) return;
  std::error_code missing;
  if (!std::filesystem::exists(path, missing)) return;
  for (const std::string& input : inputs) {
    const bool is_folder = std::filesystem::is_directory(input, missing);
    for (const std::string& file : is_folder ? ListReportFiles(input) : std::vector{input}) {
      if (std::filesystem::equivalent(file, path, missing)) {
        throw UsageError("the output, " + path + ", is also an input");
      }
    }
  }
}

void AddReportStream(std::string bytes, const std::string& name, model::Merger& merger) {
  std::vector<std::string> pieces = formats::SplitReports(std::move(bytes));
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const std::string source =
        pieces.size() == 1 ? name : name + " (report " + std::to_string(index + 1) + ")";
    try {
      merger.Add(formats::ParseReport(std::move(pieces[index]), source));
    } catch (const model::InputError& error) {
      merger.AddUnreadable(error.what());
    }
  }
}

void AddReports(const std::vector<std::string>& inputs, model::Merger& merger) {
  const std::vector<ReportFile> files = ExpandInputs(inputs, merger);
  Progress progress("Reading reports", files.size());
  for (const ReportFile& file : files) {
    try {
      const std::string name = file.path == "-" ? "standard input" : file.path;
      formats::NamingFile(name, [&] {
        std::string bytes = ReadText(file);
        if (!file.found_in_folder || !IsBaseline(bytes))
          AddReportStream(std::move(bytes), name, merger);
      });
    } catch (const model::InputError& error) {
      merger.AddUnreadable(error.what());
    }
    progress.Advance();
  }
}

model::Summary MergeReports(const std::vector<std::string>& inputs,
                            const model::MergeOptions& options) {
  model::Merger merger(options);
  AddReports(inputs, merger);
  return std::move(merger).Finish();
}

}  // namespace leakgate::cli
