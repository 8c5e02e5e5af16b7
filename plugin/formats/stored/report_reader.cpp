#include "formats/stored/report_reader.hpp"

#include <limits>

#include "formats/io/text_file.hpp"
#include "formats/stored/json_document.hpp"
#include "formats/stored/json_fields.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::uint64_t kLargestInt = std::numeric_limits<int>::max();

model::Stack ParseFrames(const JsonFields& owner) {
  const std::vector<JsonFields> list = owner.Objects("frames");
  model::Stack frames;
  frames.reserve(list.size());
  for (const JsonFields& fields : list) {
    model::Frame& frame = frames.emplace_back().Edit();
    frame.function = fields.TextOrEmpty("function");
    frame.file = fields.TextOrEmpty("file");
    frame.module = fields.TextOrEmpty("module");
    frame.module_id = fields.TextOrEmpty("module_id");
    if (fields.Has("line")) {
      frame.line = static_cast<std::uint32_t>(
          fields.Count("line", std::numeric_limits<std::uint32_t>::max()));
    }
    if (fields.Has("offset")) frame.offset = fields.Count("offset");
    frame.inlined = fields.FlagOrFalse("inlined");
    if (fields.FlagOrFalse("java")) frame.language = model::Language::kJava;
  }
  return frames;
}

model::Explanation ParseExplanation(const JsonFields& fields) {
  model::Explanation explanation;
  explanation.source = fields.TextOrEmpty("source");
  explanation.advice = fields.TextOrEmpty("advice");
  explanation.suppression = fields.TextOrEmpty("suppression");
  if (fields.Has("clues")) {
    for (const JsonFields& clue : fields.Objects("clues"))
      explanation.clues.push_back({clue.Text("description"), ParseFrames(clue)});
  }
  return explanation;
}

model::Finding ParseFinding(const JsonFields& fields) {
  model::Finding finding;
  finding.kind = fields.FindingKind(fields.Text("kind"));
  finding.fingerprint = fields.Text("fingerprint");
  finding.total = fields.BytesAndBlocks();
  finding.frames = ParseFrames(fields);
  if (fields.Has("indirect")) finding.indirect = fields.Object("indirect").BytesAndBlocks();
  if (fields.Has("explanation"))
    finding.explanation = ParseExplanation(fields.Object("explanation"));
  if (fields.Has("notes")) finding.notes = fields.Texts("notes");
  if (fields.Has("thread_starters")) {
    for (std::string& test : fields.Texts("thread_starters"))
      finding.thread_starters.insert(std::move(test));
  }
  if (fields.Has("cycle_fingerprints")) {
    for (std::string& fingerprint : fields.Texts("cycle_fingerprints"))
      finding.cycle_fingerprints.insert(std::move(fingerprint));
  }
  if (fields.Has("holders")) {
    for (const JsonFields& holder : fields.Objects("holders")) {
      finding.holders.push_back({holder.Text("description"), ParseFrames(holder)});
    }
  }
  return finding;
}

model::Limits ParseLimits(const JsonFields& fields) {
  model::Limits limits;
  limits.fail_on = {};
  for (const std::string& name : fields.Texts("fail_on"))
    limits.fail_on.Add(fields.FindingKind(name));
  if (fields.Has("threshold")) limits.threshold = fields.Count("threshold");
  if (fields.Has("stack_threshold")) limits.stack_threshold = fields.Count("stack_threshold");
  return limits;
}

model::ScopeResult ParseScope(const JsonFields& fields) {
  model::ScopeResult scope;
  scope.kind = fields.Choice<model::ScopeKind>("scope", model::kScopeKindNames);
  scope.name = fields.Text("name");
  scope.status = fields.Choice<model::CheckStatus>("status", model::kCheckStatusNames);
  scope.reason = fields.TextOrEmpty("reason");
  if (fields.Has("round")) scope.round = static_cast<int>(fields.Count("round", kLargestInt - 1));
  scope.left_early = fields.FlagOrFalse("left_early");
  scope.lost_later = fields.FlagOrFalse("lost_later");
  scope.lost_at_exit = fields.FlagOrFalse("lost_at_exit");
  scope.limits = ParseLimits(fields);
  if (fields.Has("allocations")) {
    const JsonFields allocations = fields.Object("allocations");
    scope.allocations = {allocations.BytesAndBlocks(), allocations.Count("peak_bytes")};
  }
  for (const JsonFields& finding : fields.Objects("findings"))
    scope.findings.push_back(ParseFinding(finding));
  return scope;
}

std::optional<model::Shard> ParseShard(const JsonFields& process, const char* key) {
  if (!process.Has(key)) return std::nullopt;
  const JsonFields fields = process.Object(key);
  const model::Shard shard{static_cast<std::uint32_t>(fields.Count("index", kLargestInt)),
                           static_cast<std::uint32_t>(fields.Count("total", kLargestInt))};
  if (shard.index >= shard.total) fields.Reject("index", "must be less than the total");
  return shard;
}

model::ProcessInfo ParseProcess(const JsonFields& fields) {
  model::ProcessInfo process;
  process.harness = fields.Text("harness");
  process.program = fields.Text("program");
  process.build = fields.TextOrEmpty("build");
  process.arguments = fields.Texts("arguments");
  process.working_directory = fields.Text("working_directory");
  process.host = fields.Text("host");
  process.pid = static_cast<std::int64_t>(fields.Count("pid", kLargestInt));
  process.started = fields.Text("started");
  process.enabled = fields.Flag("enabled");
  process.filter = fields.Text("filter");
  const bool endless = fields.Has("repeat") && fields.json()["repeat"] < 0;
  process.repeat = endless ? -1 : static_cast<int>(fields.Count("repeat", kLargestInt));
  if (fields.Has("children")) process.children = fields.Text("children");
  if (fields.Has("shuffle_seed"))
    process.shuffle_seed =
        static_cast<int>(fields.Count("shuffle_seed", std::numeric_limits<unsigned>::max()));
  process.runs_disabled = fields.FlagOrFalse("runs_disabled");
  process.shard = ParseShard(fields, "shard");
  process.job_shard = ParseShard(fields, "job_shard");
  return process;
}

}  // namespace

bool LooksLikeReport(std::string_view first_bytes) {
  const std::string text = NormalizeText(std::string(first_bytes));
  const std::string_view start = model::Trim(text);
  // A program's log, with a dump after it, can have a JSON object on each line.
  const std::size_t line_end = start.find('\n');
  const std::string_view line = model::Trim(start.substr(0, line_end));
  const bool is_log_line = line_end != std::string_view::npos && model::EndsWith(line, "}") &&
                           !model::Contains(line, "leakgate-");
  return model::StartsWith(start, "{") && !is_log_line;
}

model::Report ParseReport(std::string bytes, const std::string& file_name) {
  const JsonDocument document(NormalizeText(std::move(bytes)), file_name, "report", 1);
  const JsonFields fields(document.root(), file_name, "the report");
  model::Report report;
  report.source = file_name;
  report.process = ParseProcess(fields.Object("process"));
  for (const JsonFields& scope : fields.Objects("scopes"))
    report.scopes.push_back(ParseScope(scope));
  report.finished =
      fields.Choice<bool>("state", std::array<std::string_view, 2>{"running", "finished"});
  report.running = fields.TextOrEmpty("running");
  report.error = fields.TextOrEmpty("error");
  return report;
}

std::vector<std::string> SplitReports(std::string bytes) {
  constexpr std::string_view kNextReport = "\n{\"format\":\"leakgate-report\"";
  std::string text = NormalizeText(std::move(bytes));
  std::vector<std::string> pieces;
  std::size_t start = 0;
  for (std::size_t end = text.find(kNextReport, text.find('{')); end != std::string::npos;
       end = text.find(kNextReport, start)) {
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  pieces.push_back(std::move(text.erase(0, start)));
  return pieces;
}

}  // namespace leakgate::formats
