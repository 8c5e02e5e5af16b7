#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "model/values/report.hpp"

// Findings as the check layer hands them on.
namespace leakgate::support {

inline model::Frame MakeFrame(std::string function, std::string file = "", std::uint32_t line = 0,
                              std::string module = "/build/app_test") {
  model::Frame frame;
  frame.function = std::move(function);
  frame.file = std::move(file);
  frame.line = line;
  frame.module = std::move(module);
  return frame;
}

inline model::Frame HookFrame(const std::string& function = "malloc",
                              const std::string& symbol = "") {
  model::Frame frame = MakeFrame(function, "", 0, "/usr/lib/libleakgate.so.0");
  frame.symbol = symbol;
  return frame;
}

// malloc, the functions, innermost first, and then GoogleTest's runner and `main`.
inline model::Stack TestStack(const std::vector<std::string>& functions) {
  model::Stack frames = {HookFrame()};
  for (const std::string& function : functions) {
    frames.emplace_back(
        MakeFrame(function, "/src/app.cpp", static_cast<std::uint32_t>(10 * frames.size())));
  }
  frames.emplace_back(MakeFrame("testing::Test::Run()"));
  frames.emplace_back(MakeFrame("main", "/src/main.cpp", 5));
  return frames;
}

inline model::Finding MakeFinding(const std::string& function, std::uint64_t bytes,
                                  std::uint64_t blocks = 1, model::Kind kind = model::Kind::kLost) {
  model::Finding finding;
  finding.kind = kind;
  finding.frames = TestStack({function + "()", "Suite_Name_Test::TestBody()"});
  finding.total = {bytes, blocks};
  return finding;
}

inline model::ScopeResult MakeTest(std::string name, std::vector<model::Finding> findings = {}) {
  model::ScopeResult scope;
  scope.name = std::move(name);
  scope.findings = std::move(findings);
  return scope;
}

inline model::Report MakeReport(std::vector<model::ScopeResult> scopes) {
  model::Report report;
  report.source = "report.json";
  report.process.program = "/build/app_test";
  report.scopes = std::move(scopes);
  report.finished = true;
  return report;
}

inline model::Frame InModule(const std::string& function, const std::string& module) {
  return MakeFrame(function, "", 0, module);
}

inline model::Frame JavaFrame(const std::string& method) {
  model::Frame frame = InModule(method, "");
  frame.language = model::Language::kJava;
  return frame;
}

}  // namespace leakgate::support
