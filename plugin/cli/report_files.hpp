#pragma once

#include <string>
#include <vector>

#include "cli/parameters.hpp"
#include "model/verdicts/merger.hpp"

namespace leakgate::cli {

// Adds the positional INPUT, for commands that read only reports.
void DeclareReportInputs(Parameters& parameters, std::vector<std::string>* inputs);

void DeclareStrict(Parameters& parameters, bool* strict);

// The `*.json` files, packed or not, under the folder, at any depth, sorted. Throws if it cannot be
// listed.
std::vector<std::string> ListReportFiles(const std::string& folder);

// Throws UsageError if `path` is the same file as one of the inputs, or as a report in one.
void RefuseToOverwrite(const std::vector<std::string>& inputs, const std::string& path);

// Adds the reports in `bytes`, as read from a pipe. One that cannot be used becomes a doubt.
void AddReportStream(std::string bytes, const std::string& name, model::Merger& merger);

// Adds each input: a file, a folder, or `-`. An input that cannot be used, or that holds no report,
// becomes a doubt. In a folder, leakgate's own baselines are passed over.
void AddReports(const std::vector<std::string>& inputs, model::Merger& merger);

model::Summary MergeReports(const std::vector<std::string>& inputs,
                            const model::MergeOptions& options);

}  // namespace leakgate::cli
