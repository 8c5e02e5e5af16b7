#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/parameters.hpp"

namespace leakgate::cli {

// Gives its absolute path. Throws model::InputError if it cannot be written in.
std::string MakeFolder(const std::string& path);

// The libleakgate.so that belongs to this command. Throws if it is missing.
std::string FindLibrary();

// A folder for the files of one run, removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string PathOf(const std::string& name) const {
    return (path_ / name).string();
  }

 private:
  std::filesystem::path path_;
};

// Turns the flags of `run` and `test` into the variables that the library reads. Flags beat
// variables that are already set, and paths become absolute, because programs change their working
// directory.
class RunEnvironment {
 public:
  void Declare(Parameters& parameters);
  void DeclareSnapshots(Parameters& parameters);

  // Sets the variables in this process, and makes the folders. Throws for a bad value.
  void Apply(const std::string& library, const ScratchFolder& scratch, bool writes_snapshots);

  // Known after Apply.
  [[nodiscard]] const std::string& reports() const { return reports_; }
  [[nodiscard]] bool keeps_reports() const { return keeps_reports_; }
  [[nodiscard]] const std::string& baseline() const { return baseline_; }
  [[nodiscard]] const std::string& log() const { return log_; }
  [[nodiscard]] int snapshot_signal() const { return snapshot_signal_; }

 private:
  void ApplySuppressions(const ScratchFolder& scratch);
  void ApplySnapshots(bool writes_snapshots);

  std::map<std::string, std::string> passed_on_;  // By variable. Only the library parses these.
  std::vector<std::string> suppressions_;
  std::string baseline_;
  std::string reports_;
  bool keeps_reports_ = false;
  std::string log_;
  std::string snapshots_;
  std::string snapshot_bytes_;
  double snapshot_seconds_ = -1;
  std::string snapshot_signal_name_;
  int snapshot_signal_ = 0;
};

}  // namespace leakgate::cli
