#pragma once

#include <utility>
#include <vector>

#include "check/session/scope_check.hpp"
#include "check/statements/statement.hpp"

namespace leakgate::check {

class NoLeaks : public Statement {
 public:
  explicit NoLeaks(Session& session)
      : session_(session), window_(session.inspector().scopes.OpenWindow()) {
    result_.kind = model::ScopeKind::kStatement;
    result_.name = window_.scope->result.name;
    result_.round = window_.scope->result.round;
    result_.limits.fail_on = {model::Kind::kLost, model::Kind::kGrowing};
  }

  std::vector<Failure> End(const void* frame) override {
    TryToCheck(result_, [&] {
      for (model::Finding& finding : FindLostIn(session_.inspector(), window_, frame)) {
        result_.findings.push_back(std::move(finding));
      }
    });
    std::vector<Failure> failures;
    if (!result_.findings.empty() || result_.status != model::CheckStatus::kChecked) {
      session_.reporter().ScopeFinished(result_, failures);
    }
    return failures;
  }

 protected:
  Session& session() { return session_; }
  Inspector& inspector() { return session_.inspector(); }
  model::ScopeResult& result() { return result_; }

 private:
  Session& session_;
  Window window_;
  model::ScopeResult result_;
};

}  // namespace leakgate::check
