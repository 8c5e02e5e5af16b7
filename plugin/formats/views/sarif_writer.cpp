#include <fmt/format.h>

#include <array>
#include <cctype>
#include <set>

#include "formats/io/printable.hpp"
#include "formats/views/json_output.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::Kind;

const char* RuleText(Kind kind) {
  switch (kind) {
    case Kind::kLost:
      return "Memory was allocated and nothing points to it any more.";
    case Kind::kJni:
      return "A JNI reference, string, array, monitor or thread attachment was never given back.";
    case Kind::kRetained:
      return "Memory outlived the test that allocated it, and is still reachable.";
    case Kind::kGrowing:
      return "The same stack holds more memory after every repetition of a test.";
    case Kind::kFd:
      return "A file descriptor was opened and never closed.";
    case Kind::kThread:
      return "A thread was started and is still there.";
    case Kind::kMmap:
      return "Memory was mapped and never unmapped.";
    case Kind::kJava:
      return "Java objects or Java threads accumulate.";
    case Kind::kUnclosed:
      return "Native memory was released only by a Cleaner or a finalizer.";
    case Kind::kLive:
      break;
  }
  return "Memory was in use when the heap dump was written.";
}

std::string UriOf(const std::string& path) {
  constexpr std::string_view kPlain = "/-._~+";
  std::string uri = path.rfind('/', 0) == 0 ? "file://" : "";
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isalnum(code) != 0 || kPlain.find(letter) != std::string_view::npos) {
      uri += letter;
    } else {
      uri += fmt::format("%{:02X}", code);
    }
  }
  return uri;
}

// In a SARIF message, `[text](target)` is a link, and a single brace starts a placeholder.
Json SarifMessage(std::string_view text) {
  std::string escaped;
  const bool could_link = text.find("](") != std::string_view::npos;
  for (const char letter : text) {
    if (could_link && (letter == '[' || letter == ']' || letter == '\\')) escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return {{"text", escaped}};
}

// GitHub refuses the whole file over one result without a physical location.
Json SarifPlace(const View& view, const model::Frame& frame) {
  const std::string path = frame.file.empty() ? frame.module : view.PathOf(frame);
  Json place;
  place["artifactLocation"]["uri"] = path.empty() ? "unknown" : UriOf(path);
  if (view.sources().RelativePath(frame)) place["artifactLocation"]["uriBaseId"] = "%SRCROOT%";
  if (frame.line != 0) place["region"]["startLine"] = frame.line;
  return {{"physicalLocation", place}};
}

Json SarifLocation(const View& view, std::uint32_t index) {
  Json json = SarifPlace(view, view.profile().frames[index]);
  json["logicalLocations"][0] = {{"fullyQualifiedName", view.ShortName(index)},
                                 {"kind", "function"}};
  json["message"] = SarifMessage(view.FullName(index));
  return json;
}

// GitHub ignores `stacks` and shows `codeFlows`, which run in calling order.
void AddStack(const View& view, const model::Group& group, Json& result) {
  Json flow = Json::array();
  for (const std::uint32_t frame : group.frames) {
    Json step = {{"location", SarifLocation(view, frame)}};
    if (!view.profile().frames[frame].file.empty()) flow.insert(flow.begin(), step);
    result["stacks"][0]["frames"].push_back(std::move(step));
  }
  if (!flow.empty()) result["codeFlows"][0]["threadFlows"][0]["locations"] = std::move(flow);
}

void AddClues(const View& view, const model::Explanation& explanation, Json& result) {
  for (const model::Clue& clue : explanation.clues) {
    if (clue.frames.empty()) continue;
    Json location = SarifPlace(view, clue.frames.front());
    location["id"] = result["relatedLocations"].size();
    location["message"] = SarifMessage(Printable(model::Trim(clue.description)) + " here");
    result["relatedLocations"].push_back(std::move(location));
  }
}

void AddBaselineState(const View& view, const model::Group& group, Json& result) {
  const std::string status = view.StatusOf(group);
  if (view.profile().is_difference || view.profile().has_baseline) {
    const char* state = "unchanged";
    if (status == "new") state = "new";
    if (model::IsAnyOf(status, {"grown", "shrunk", "expired", "renamed", "unseen"}))
      state = "updated";
    if (status == "fixed") state = "absent";
    result["baselineState"] = state;
  }
  if (!view.profile().has_baseline) return;
  // Either every result has this list, or none has.
  Json& suppressions = result["suppressions"] = Json::array();
  if (view.UrgencyOf(group) == Urgency::kAccepted) {
    suppressions[0]["kind"] = "external";
    if (!group.cause->reason.empty()) suppressions[0]["justification"] = group.cause->reason;
  }
}

Json SarifResult(const View& view, const model::Group& group) {
  constexpr std::array<const char*, 5> kLevels = {"error", "warning", "note", "note", "note"};
  std::string message = OneLine(view, group);
  for (const std::string& remark : Remarks(view, group)) message += "\n" + remark;
  const model::Change change = view.measure().ChangeOf(group);
  Json result = {
      {"ruleId", model::KindName(group.kind)},
      {"level", kLevels.at(static_cast<std::size_t>(view.UrgencyOf(group)))},
      {"message", SarifMessage(message)},
      {"partialFingerprints", {{"leakgate/v1", ReviewFingerprint(group)}}},
      {"properties", {{"bytes", change.bytes}, {"blocks", change.blocks}, {"tests", group.tests}}}};
  const std::optional<std::uint32_t> site = view.Site(group);
  const std::optional<std::uint32_t> frame = site ? site : view.Culprit(group);
  result["locations"][0] = frame ? SarifLocation(view, *frame) : SarifPlace(view, {});
  AddBaselineState(view, group, result);
  AddStack(view, group, result);
  if (group.cause) AddClues(view, group.cause->example.explanation, result);
  return result;
}

// All but the results.
Json SarifRun(const View& view) {
  std::set<Kind> kinds;
  for (const model::Group* group : view.groups()) kinds.insert(group->kind);
  Json rules = Json::array();
  for (const Kind kind : kinds) {
    const Json text = {{"text", RuleText(kind)}};
    rules.push_back({{"id", model::KindName(kind)},
                     {"shortDescription", text},
                     {"fullDescription", text},
                     {"help", text}});
  }
  Json notifications = Json::array();
  for (const std::string& problem : view.problems()) {
    notifications.push_back({{"level", "error"}, {"message", SarifMessage(problem)}});
  }
  for (const std::string& warning : view.profile().warnings) {
    notifications.push_back({{"level", "warning"}, {"message", SarifMessage(warning)}});
  }
  Json run;
  run["tool"]["driver"] = {
      {"name", "leakgate"}, {"semanticVersion", LEAKGATE_VERSION}, {"rules", rules}};
  run["invocations"][0] = {{"executionSuccessful", view.problems().empty()},
                           {"toolExecutionNotifications", notifications}};
  run["originalUriBaseIds"]["%SRCROOT%"]["uri"] = UriOf(view.sources().root());
  return run;
}

}  // namespace

void WriteSarif(const View& view, std::ostream& out) {
  const auto write_result = [&](const model::Group* group) {
    out << JsonText(SarifResult(view, *group));
  };
  out << R"({"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[)";
  WriteJsonWithList(SarifRun(view), "results", view.GroupsByUrgency(), write_result, out);
  out << "]}\n";
}

}  // namespace leakgate::formats
