#include "check/children/child_processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>

#include "check/children/child_settings.hpp"
#include "check/children/child_variables.hpp"
#include "check/inspect/inconclusive.hpp"
#include "formats/inputs/run_processes.hpp"
#include "formats/io/run_setup.hpp"
#include "formats/io/text_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/baseline.hpp"

namespace leakgate::check {
namespace {

namespace fs = std::filesystem;

std::string NumberedFolder(const std::string& root, std::size_t number) {
  return fmt::format("{}/{:012}", root, number);
}

std::string NoteOnChild(const model::ProcessInfo& child, bool is_late) {
  return fmt::format("In the child process {} ({}){}.", child.pid, model::BaseName(child.program),
                     is_late ? ", which ended later" : "");
}

void AddFindingsOfChild(model::Report& report, bool is_late,
                        std::vector<model::Finding>& findings) {
  for (model::ScopeResult& scope : report.scopes) {
    if (scope.kind == model::ScopeKind::kStartup) continue;
    for (model::Finding& finding : scope.findings) {
      finding.notes.insert(finding.notes.begin(), NoteOnChild(report.process, is_late));
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

ChildProcesses::ChildProcesses(const Inspector& inspector)
    : options_(inspector.options), scopes_(inspector.scopes), root_(formats::MakeScratchFolder()) {
  StoreOptionsForChildren(options_, root_ + "/options");
  SetLogOfChildren(NumberedFolder(root_, 0) + "/log");
  SetVariablesOfChildren(options_, root_ + "/options", root_);
}

ChildProcesses::~ChildProcesses() {
  UnsetVariablesOfChildren();
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

ChildProcesses::Folder& ChildProcesses::FolderOf(Scope& scope) {
  const auto known =
      std::find_if(folders_.rbegin(), folders_.rend(),
                   [&scope](const Folder& folder) { return folder.scope == &scope; });
  if (known != folders_.rend()) return *known;
  const std::string path = NumberedFolder(root_, ++folders_made_);
  fs::create_directory(path);
  if (!std::ofstream(path + "/log")) throw Inconclusive(path + "/log cannot be written");
  return folders_.emplace_back(Folder{&scope, path, {}, 0, {}, {}, false});
}

void ChildProcesses::ChargeTo(Scope& scope) { SetLogOfChildren(FolderOf(scope).path + "/log"); }

std::vector<model::Finding> ChildProcesses::TakeFindings(Folder& folder, bool is_late) const {
  formats::RunProcesses processes;
  formats::ReadRunLog(folder.path + "/log", processes);
  // Asked before the reports are read, so that a child that ends meanwhile is not taken for killed.
  std::set<std::int64_t> alive;
  for (const auto& [pid, process] : processes) {
    if (kill(static_cast<pid_t>(pid), 0) == 0) alive.insert(pid);
  }

  std::vector<model::Finding> findings;
  for (const fs::directory_entry& file : fs::directory_iterator(folder.path)) {
    if (file.path().extension() != ".json") continue;
    const std::string path = file.path();
    formats::RunProcess& process = processes[formats::ProcessOfReport(path)];
    try {
      model::Report report = formats::ParseReport(formats::ReadFileBytes(path), path);
      formats::NoteReport(report, process);
      if (!report.finished || !folder.reports_taken.insert(path).second) continue;
      AddFindingsOfChild(report, is_late, findings);
    } catch (const model::InputError&) {
      process.is_unfinished = true;  // It is still writing its report.
    }
  }

  folder.checked = 0;
  folder.unchecked.clear();
  folder.has_running_child = false;
  for (const auto& [pid, process] : processes) {
    const bool is_alive = alive.count(pid) != 0;
    folder.has_running_child |= is_alive;
    const bool is_wanted = process.unanswered_execs > 0
                               ? NamesProgram(options_, process.name.c_str())
                               : process.is_selected && !process.has_listener;
    const std::string subject = fmt::format("the child process {} ({})", pid, process.name);
    const std::string cause = process.failures.empty() ? formats::WhyUnchecked(process, is_alive, 0)
                                                       : process.failures.front();
    if (!process.failures.empty()) {
      folder.failure = fmt::format("{} could not be checked: {}", subject, cause);
    }
    if (cause.empty()) {
      ++folder.checked;
    } else if (is_wanted) {
      folder.unchecked.push_back(fmt::format("leakgate: {} of {} was not checked: {}.", subject,
                                             model::ScopeLabel(folder.scope->result), cause));
    }
  }
  return findings;
}

void ChildProcesses::AddFindings(Scope& scope) {
  if (scope.result.status == model::CheckStatus::kSkipped) return;
  Folder& folder = FolderOf(scope);
  std::vector<model::Finding> findings = TakeFindings(folder, false);
  std::move(findings.begin(), findings.end(), std::back_inserter(scope.result.findings));
  if (!folder.failure.empty()) throw Inconclusive(folder.failure);
}

void ChildProcesses::Retire(const Folder& folder) {
  checked_ += folder.checked;
  unchecked_.insert(unchecked_.end(), folder.unchecked.begin(), folder.unchecked.end());
  std::error_code ignored;
  fs::remove_all(folder.path, ignored);
}

void ChildProcesses::AddLateFindings(std::vector<ScopeFindings>& late) {
  for (auto folder = folders_.begin(); folder != folders_.end();) {
    std::vector<model::Finding> findings;
    if (!scopes_.IsOpen(*folder->scope)) findings = TakeFindings(*folder, true);
    if (!findings.empty()) late.push_back({folder->scope, std::move(findings)});
    // A global environment's child may last through several rounds, and JUnit's scopes through
    // several calls.
    if (folder->has_running_child || scopes_.IsOpen(*folder->scope)) {
      ++folder;
    } else {
      Retire(*folder);
      folder = folders_.erase(folder);
    }
  }
}

std::vector<std::string> ChildProcesses::Summarize() {
  for (const Folder& folder : std::exchange(folders_, {})) Retire(folder);
  std::vector<std::string> lines = std::exchange(unchecked_, {});
  lines.push_back(fmt::format("leakgate: {} child {} checked.", model::FormatCount(checked_),
                              checked_ == 1 ? "process" : "processes"));
  return lines;
}

}  // namespace leakgate::check
