#include <array>
#include <map>

#include "formats/io/printable.hpp"
#include "formats/views/json_output.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/stacks/fingerprint.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

struct Issue {
  std::string description;
  std::string check;
  std::string fingerprint;
  const char* severity = "";
  std::string path;
  std::uint32_t line = 1;
};

Json IssueJson(const Issue& issue) {
  // GitLab drops the whole report unless every entry has a relative path.
  std::string_view path = issue.path;
  while (model::StartsWith(path, "/") || model::StartsWith(path, "./") ||
         model::StartsWith(path, "../")) {
    path.remove_prefix(path.find('/') + 1);
  }
  return {{"description", issue.description},
          {"check_name", "leakgate/" + issue.check},
          {"fingerprint", issue.fingerprint},
          {"severity", issue.severity},
          {"location",
           {{"path", path.empty() ? "unknown" : path}, {"lines", {{"begin", issue.line}}}}}};
}

Issue IssueOf(const View& view, const model::Group& group) {
  constexpr std::array<const char*, 5> kSeverities = {"critical", "major", "info", "info", "info"};
  Issue issue{OneLine(view, group), std::string(model::KindName(group.kind)),
              ReviewFingerprint(group),
              kSeverities.at(static_cast<std::size_t>(view.UrgencyOf(group))), ""};
  if (const std::optional<std::uint32_t> site = view.Site(group)) {
    issue.path = view.PathOf(view.profile().frames[*site]);
    issue.line = view.profile().frames[*site].line;
  } else if (const std::optional<std::uint32_t> culprit = view.Culprit(group)) {
    issue.path = model::BaseName(view.profile().frames[*culprit].module);
  }
  // A merge request shows only fingerprints that its target branch lacks, so a cause that starts to
  // fail must get another.
  if (const std::string status = view.StatusOf(group);
      !model::IsAnyOf(status, {"", "new", "accepted"})) {
    issue.fingerprint += "-" + status;
  }
  return issue;
}

}  // namespace

void WriteGitlab(const View& view, std::ostream& out) {
  std::vector<Issue> issues;
  for (const std::string& problem : view.problems()) {
    issues.push_back({"The leak check cannot be trusted: " + Printable(problem), "evidence",
                      model::FingerprintOfCause(model::Kind::kLive, {problem}), "blocker", ""});
  }
  std::map<std::string, int> uses;
  for (const model::Group* group : view.GroupsByUrgency()) {
    if (view.UrgencyOf(*group) == Urgency::kImproved) continue;
    Issue& issue = issues.emplace_back(IssueOf(view, *group));
    // Stacks of a dump can share a fingerprint, and GitLab would keep only one of them.
    if (const int use = ++uses[issue.fingerprint]; use > 1) {
      issue.fingerprint += "-" + std::to_string(use);
    }
  }
  const auto write_issue = [&out](const Issue& issue) { out << JsonText(IssueJson(issue)); };
  WriteJsonList(issues, write_issue, out);
  out << '\n';
}

}  // namespace leakgate::formats
