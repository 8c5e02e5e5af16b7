// Reads the input as a report and as a baseline, and takes it all the way to a verdict.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "formats/console/failure_text.hpp"
#include "formats/console/gate_text.hpp"
#include "formats/stored/baseline_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/baseline_update.hpp"
#include "model/verdicts/merger.hpp"

namespace leakgate {
namespace {

void TryReport(const std::string& bytes) {
  const model::Report report = formats::ParseReport(bytes, "input");
  for (const model::ScopeResult& scope : report.scopes) {
    formats::DescribeFailure(scope, Judge(scope), {});
    formats::DescribeNote(scope, Judge(scope), {});
  }
  model::Merger merger({});
  merger.Add(report);
  const model::Summary summary = std::move(merger).Finish();
  formats::DescribeGate(summary, {});
  formats::FormatBaseline(Tighten(Accept({}, summary, {}), summary));
}

void TryBaseline(const std::string& bytes) {
  const std::string written = formats::FormatBaseline(formats::ParseBaseline(bytes, "input"));
  if (formats::FormatBaseline(formats::ParseBaseline(written, "output")) != written) std::abort();
}

}  // namespace
}  // namespace leakgate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const std::string& piece : leakgate::formats::SplitReports(std::string(data, data + size))) {
    for (const auto attempt : {leakgate::TryReport, leakgate::TryBaseline}) {
      try {
        attempt(piece);
      } catch (const leakgate::model::InputError&) {
        continue;
      }
    }
  }
  return 0;
}
