#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/session/scope_check.hpp"
#include "check/session/session.hpp"
#include "formats/stored/report_writer.hpp"

namespace leakgate::check {

// Checks a whole program as one scope, for `leakgate run`, and writes the report. The command
// prints the verdict later. The functions throw model::InputError if the report cannot be written.
class ProgramCheck {
 public:
  // Opens the scope. Also throws for a bad option, or if the hooks are bypassed.
  explicit ProgramCheck(Session& session);

  // For the forked child of a test, which keeps the options of the parent's GoogleTest listener.
  // Call RestartInChild next.
  struct ChildOfListener {};
  ProgramCheck(Session& session, ChildOfListener tag);

  // After a fork, starts a new scope and report. Older blocks are the parent's to report.
  void RestartInChild();

  void Finish(const void* frame);

  // Checks before an exec. Only lost blocks count, since the program may rightly leave descriptors,
  // threads and mappings to the exec. If the exec fails, call CarryOn.
  void FinishForNow(const void* frame);
  void CarryOn();

  // Deletes the report, and counts everything so far as part of the start-up scope.
  void Abandon();

 private:
  void OpenScope();
  void OpenReport();
  void RemoveReport();
  void Store(const void* frame);

  Inspector& inspector_;
  ScopeCheck check_{inspector_};
  Scope& startup_ = inspector_.scopes.Innermost();
  Scope* scope_ = nullptr;  // Null if checking is off.
  bool is_forked_ = false;
  bool is_child_of_listener_ = false;
  model::ProcessInfo process_;
  std::string error_;
  std::optional<formats::ReportWriter> report_;
};

}  // namespace leakgate::check
