#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/values/report.hpp"

namespace leakgate::formats {

// Keeps one process's report whole and current on disk, at one small write for each event. It
// holds no descriptor between calls, and does nothing in a forked child. Not thread-safe.
// Every function throws model::InputError if the report cannot be written.
class ReportWriter {
 public:
  // Creates the folder if need be, and in it a file with a name of its own.
  ReportWriter(const std::string& folder, const model::ProcessInfo& process);

  // Scopes nest. If the process dies, the report names the innermost open one.
  void ScopeStarted(model::ScopeKind kind, const std::string& name);

  // Stores the result, and closes the open scope of that kind and name if there is one.
  void ScopeFinished(const model::ScopeResult& scope);

  // Without this call the report reads as a crash. Results may still be added after it. `error`
  // says why the process could not check at all.
  void Finish(const std::string& error = {});

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void Append(const std::string& text);
  [[nodiscard]] std::string Ending() const;

  std::string path_;
  int owner_;
  std::size_t body_size_ = 0;  // Up to where the ending starts.
  std::size_t file_size_ = 0;
  bool has_scopes_ = false;
  bool finished_ = false;
  std::string error_;
  std::vector<std::string> open_scopes_;
};

}  // namespace leakgate::formats
