#pragma once

#include <string>
#include <vector>

#include "cli/parameters.hpp"
#include "cli/views/dump_loader.hpp"
#include "model/profiles/measure.hpp"
#include "model/profiles/profile.hpp"
#include "model/profiles/stack_filter.hpp"

namespace leakgate::cli {

// What report, top and diff share: reading any INPUT, and choosing the figure and the stacks.
class ProfileLoader {
 public:
  void Declare(Parameters& parameters);
  void DeclareBaseline(Parameters& parameters);

  [[nodiscard]] const std::string& baseline_path() const { return baseline_path_; }

  // Throws UsageError if two measures were chosen.
  [[nodiscard]] model::Measure measure() const;

  // The sum of the inputs. Prints its warnings.
  [[nodiscard]] model::Profile Load(const std::vector<std::string>& inputs) const;
  [[nodiscard]] model::Profile LoadDifference(const std::string& old_input,
                                              const std::vector<std::string>& new_inputs) const;

 private:
  [[nodiscard]] model::Profile Read(const std::vector<std::string>& inputs) const;

  DumpOptions dump_options_;
  model::StackFilter filter_;
  std::string baseline_path_;
  bool partial_ = false;
  bool strict_ = false;
  bool inuse_space_ = false;
  bool inuse_objects_ = false;
  bool alloc_space_ = false;
  bool alloc_objects_ = false;
};

// Prints the profile's doubts, and returns kUnusable if a report could not be read. What a crashed
// process or a single shard left is still worth showing, and only the gate refuses it.
int ExitStatusFor(const model::Profile& profile);

}  // namespace leakgate::cli
