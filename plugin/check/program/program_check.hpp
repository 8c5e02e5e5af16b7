#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/session/scope_check.hpp"
#include "check/session/session.hpp"
#include "formats/stored/report_writer.hpp"

namespace leakgate::check {

// The check of a whole program as one scope, and its report. It prints no verdict. Its
// functions throw model::InputError if the report cannot be written.
class ProgramCheck {
 public:
  // Opens the scope. Also throws for a bad option, or if the hooks are bypassed.
  explicit ProgramCheck(Session& session);

  // For a child that a test has forked, under the listener's options. Call RestartInChild next.
  struct ChildOfListener {};
  ProgramCheck(Session& session, ChildOfListener tag);

  // Leaves the parent's blocks and report to the parent.
  void RestartInChild();

  void Finish(const void* frame);

  // Before an exec. Descriptors, threads and mappings are meant to be left to it, so only lost
  // blocks count. If it fails, call CarryOn.
  void FinishForNow(const void* frame);
  void CarryOn();

  // Takes the report back, and makes all that has happened so far part of start-up.
  void Abandon();

 private:
  void OpenScope();
  void OpenReport();
  void RemoveReport();
  void Store(const void* frame);

  Inspector& inspector_;
  ScopeCheck check_{inspector_};
  Scope& startup_ = inspector_.scopes.Innermost();
  Scope* scope_ = nullptr;  // None if checking is off.
  bool is_forked_ = false;
  bool is_child_of_listener_ = false;
  model::ProcessInfo process_;
  std::string error_;
  std::optional<formats::ReportWriter> report_;
};

}  // namespace leakgate::check
