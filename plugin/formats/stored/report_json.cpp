#include "formats/stored/report_json.hpp"

#include "formats/stored/json_fields.hpp"
#include "model/stacks/fingerprint.hpp"

namespace leakgate::formats {
namespace {

using Json = nlohmann::json;

void SetIfKnown(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json ToJson(const model::Amount& amount) {
  Json object;
  object["bytes"] = amount.bytes;
  object["blocks"] = amount.blocks;
  return object;
}

Json ToJson(const model::Shard& shard) { return {{"index", shard.index}, {"total", shard.total}}; }

Json ToJson(const model::Stack& frames) {
  Json list = Json::array();
  for (const model::Frame& frame : frames) {
    Json& object = list.emplace_back(Json::object());
    SetIfKnown(object, "function", frame.function);
    SetIfKnown(object, "file", frame.file);
    SetIfKnown(object, "module", frame.module);
    SetIfKnown(object, "module_id", frame.module_id);
    if (frame.line != 0) object["line"] = frame.line;
    if (frame.offset != 0) object["offset"] = frame.offset;
    if (frame.inlined) object["inlined"] = true;
    if (frame.language == model::Language::kJava) object["java"] = true;
  }
  return list;
}

// Never its contents: reports are kept and passed around, and the text can be a secret.
Json ToJson(const model::Explanation& explanation) {
  Json object = Json::object();
  SetIfKnown(object, "source", explanation.source);
  SetIfKnown(object, "advice", explanation.advice);
  SetIfKnown(object, "suppression", explanation.suppression);
  for (const model::Clue& clue : explanation.clues) {
    object["clues"].push_back({{"description", clue.description}, {"frames", ToJson(clue.frames)}});
  }
  return object;
}

Json ToJson(const model::Finding& finding) {
  Json object = ToJson(finding.total);
  object["kind"] = model::KindName(finding.kind);
  object["fingerprint"] = model::Fingerprint(finding);
  object["frames"] = ToJson(finding.frames);
  if (finding.indirect.blocks != 0) object["indirect"] = ToJson(finding.indirect);
  if (Json known = ToJson(finding.explanation); !known.empty())
    object["explanation"] = std::move(known);
  if (!finding.notes.empty()) object["notes"] = finding.notes;
  if (!finding.thread_starters.empty()) object["thread_starters"] = finding.thread_starters;
  if (!finding.cycle_fingerprints.empty())
    object["cycle_fingerprints"] = finding.cycle_fingerprints;
  for (const model::Holder& holder : finding.holders) {
    object["holders"].push_back(
        {{"description", holder.description}, {"frames", ToJson(holder.frames)}});
  }
  return object;
}

Json ToJson(const model::KindSet& kinds) {
  Json names = Json::array();
  for (const model::Kind kind : model::kFindingKinds) {
    if (kinds.Has(kind)) names.push_back(model::KindName(kind));
  }
  return names;
}

}  // namespace

std::string ProcessJson(const model::ProcessInfo& process) {
  Json object = {{"harness", process.harness},     {"program", process.program},
                 {"arguments", process.arguments}, {"working_directory", process.working_directory},
                 {"host", process.host},           {"pid", process.pid},
                 {"started", process.started},     {"enabled", process.enabled},
                 {"filter", process.filter},       {"repeat", process.repeat}};
  SetIfKnown(object, "build", process.build);
  SetIfKnown(object, "children", process.children);
  // Catch2 and doctest use all 32 bits of a seed.
  if (process.shuffle_seed != 0)
    object["shuffle_seed"] = static_cast<unsigned>(process.shuffle_seed);
  if (process.runs_disabled) object["runs_disabled"] = true;
  if (process.shard) object["shard"] = ToJson(*process.shard);
  if (process.job_shard) object["job_shard"] = ToJson(*process.job_shard);
  return DumpJson(object);
}

void WriteScopeJson(const model::ScopeResult& scope,
                    const std::function<void(const std::string&)>& write) {
  Json object;
  object["scope"] = model::ScopeKindName(scope.kind);
  object["name"] = scope.name;
  object["status"] = model::kCheckStatusNames[static_cast<std::size_t>(scope.status)];
  object["fail_on"] = ToJson(scope.limits.fail_on);
  SetIfKnown(object, "reason", scope.reason);
  if (scope.round > 0) object["round"] = scope.round;
  if (scope.left_early) object["left_early"] = true;
  if (scope.lost_later) object["lost_later"] = true;
  if (scope.lost_at_exit) object["lost_at_exit"] = true;
  if (scope.limits.threshold != 0) object["threshold"] = scope.limits.threshold;
  if (scope.limits.stack_threshold != 0) object["stack_threshold"] = scope.limits.stack_threshold;
  if (scope.allocations) {
    Json& allocations = object["allocations"] = ToJson(scope.allocations->allocated);
    allocations["peak_bytes"] = scope.allocations->peak_bytes;
  }
  std::string start = DumpJson(object);
  start.back() = ',';
  write(start + R"("findings":[)");
  for (const model::Finding& finding : scope.findings) {
    write((&finding == scope.findings.data() ? "" : ",") + DumpJson(ToJson(finding)));
  }
  write("]}");
}

std::string TextJson(const std::string& text) { return DumpJson(text); }

}  // namespace leakgate::formats
