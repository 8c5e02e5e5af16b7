#include <map>
#include <ostream>
#include <pugixml.hpp>

#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"

namespace leakgate::formats {
namespace {

struct TestCase {
  std::string outcome;  // "failure", "error", "skipped", or empty for a pass.
  std::string type;
  std::string message;
  std::string failing;  // The details of what fails it.
  std::string passing;  // Those of its other findings.
  std::optional<std::uint32_t> site;
};

using Suite = std::map<std::string, TestCase>;
using Suites = std::map<std::string, Suite>;

constexpr const char* kOwnSuite = "leakgate";
constexpr std::size_t kMostTestsInJunit = 10;

TestCase& CaseOf(const std::string& test, Suites& suites) {
  const std::size_t dot = test.substr(0, test.find_first_of(" ([")).rfind('.');
  if (dot == std::string::npos) return suites[kOwnSuite][test];
  return suites[test.substr(0, dot)][test.substr(dot + 1)];
}

struct Entry {
  bool fails;
  std::string title;
  std::string details;
  std::optional<std::uint32_t> site;
};

void AddEntry(const model::Group& group, const Entry& entry, TestCase& test) {
  (entry.fails ? test.failing : test.passing) +=
      entry.title + "  [" + Printable(group.fingerprint) + "]\n" + entry.details;
  if (!entry.fails || test.outcome == "failure") return;
  test.outcome = "failure";
  test.type = model::KindName(group.kind);
  test.message = entry.title;
  test.site = entry.site;
}

// A case for each test of a run, and for each group of a dump or a difference.
Suites Collect(const View& view) {
  Suites suites;
  const bool by_test = view.profile().run && !view.profile().is_difference;
  if (by_test) {
    for (const auto& [name, scope] : view.profile().run->scopes) {
      if (!IsWorthListing(scope)) continue;
      TestCase& test = CaseOf(name, suites);
      if (scope.status == model::CheckStatus::kChecked) continue;
      test.outcome = scope.status == model::CheckStatus::kSkipped ? "skipped" : "error";
      test.message = Printable(scope.reason);
    }
  }
  for (const model::Group* group : view.groups()) {
    const std::string culprit = CulpritName(view, *group);
    if (!by_test || !group->cause) {
      AddEntry(*group,
               {view.UrgencyOf(*group) <= Urgency::kGrowing, OneLine(view, *group),
                Details(view, *group, kMostTestsInJunit), view.Site(*group)},
               suites[kOwnSuite][culprit + " [" + group->fingerprint + "]"]);
      continue;
    }
    for (const auto [test, occurrence] : TestsOf(view.profile(), *group)) {
      const std::string title = std::string(model::KindName(group->kind)) + " in " + culprit +
                                ": " + DescribeOccurrence(group->kind, *occurrence);
      AddEntry(*group,
               {model::Fails(occurrence->standing), title, Details(view, *occurrence),
                view.Site(StackIn(*group, *test))},
               CaseOf(*test, suites));
    }
  }
  if (!view.problems().empty()) {
    TestCase& test = suites[kOwnSuite]["evidence"];
    test.outcome = "error";
    test.message = Printable(view.problems()[0]);
    for (const std::string& problem : view.problems()) test.failing += Printable(problem) + "\n";
  }
  return suites;
}

void AppendCase(const View& view, const TestCase& test, pugi::xml_node node) {
  if (test.site) {
    const model::Frame& frame = view.profile().frames[*test.site];
    node.append_attribute("file") = Printable(view.PathOf(frame)).c_str();
    node.append_attribute("line") = frame.line;
  }
  if (!test.outcome.empty()) {
    pugi::xml_node outcome = node.append_child(test.outcome.c_str());
    outcome.append_attribute("message") = test.message.c_str();
    if (!test.type.empty()) outcome.append_attribute("type") = test.type.c_str();
    if (!test.failing.empty()) outcome.text() = test.failing.c_str();
  }
  if (!test.passing.empty()) node.append_child("system-out").text() = test.passing.c_str();
}

using Counts = std::map<std::string, unsigned>;  // By outcome.

void AppendCounts(Counts counts, pugi::xml_node node) {
  node.append_attribute("tests") =
      counts[""] + counts["failure"] + counts["error"] + counts["skipped"];
  node.append_attribute("failures") = counts["failure"];
  node.append_attribute("errors") = counts["error"];
  node.append_attribute("skipped") = counts["skipped"];
}

}  // namespace

void WriteJunit(const View& view, std::ostream& out) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  root.append_attribute("name") = kOwnSuite;
  Counts all;
  for (const auto& [suite_name, suite] : Collect(view)) {
    pugi::xml_node suite_node = root.append_child("testsuite");
    suite_node.append_attribute("name") = Printable(suite_name).c_str();
    Counts counts;
    for (const auto& [name, test] : suite) {
      pugi::xml_node node = suite_node.append_child("testcase");
      node.append_attribute("classname") = Printable(suite_name).c_str();
      node.append_attribute("name") = Printable(name).c_str();
      AppendCase(view, test, node);
      ++counts[test.outcome];
      ++all[test.outcome];
    }
    AppendCounts(counts, suite_node);
  }
  AppendCounts(all, root);
  pugi::xml_node declaration = document.prepend_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  document.save(out, "  ");
}

}  // namespace leakgate::formats
