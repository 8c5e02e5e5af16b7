#pragma once

#include <vector>

#include "cli/proc/proc_files.hpp"
#include "cli/watch/jvm_sampler.hpp"
#include "model/processes/watch.hpp"

namespace leakgate::cli {

// Collects the samples of some processes and, if asked, of all their descendants.
class Watcher {
 public:
  explicit Watcher(bool follows_children) : follows_children_(follows_children) {}

  // False if there is no such process.
  bool Follow(int pid);

  // Samples every process. False once all that Follow named have ended.
  bool SampleAll(double seconds);

  // Signals those that still run, and returns whether there were any.
  [[nodiscard]] bool Signal(int signal) const;

  // Those that Follow named, and the descendants that lived long enough to matter.
  [[nodiscard]] std::vector<model::WatchedProcess> Results() const;

 private:
  struct Entry {
    ProcessIdentity identity;
    bool is_named;
    model::WatchedProcess process;
    JvmSampler jvm;
  };

  [[nodiscard]] bool IsFollowing(int pid) const;
  void Add(const ProcessIdentity& identity, bool is_named);
  void FindChildren();
  [[nodiscard]] bool IsBrief(const Entry& entry) const;

  bool follows_children_;
  double seconds_ = 0;
  double next_search_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace leakgate::cli
