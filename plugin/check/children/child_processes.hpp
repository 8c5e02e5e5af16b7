#pragma once

#include <cstddef>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"

namespace leakgate::check {

// The test process's side of the option `children`: gives each scope the findings of the processes
// that were started in it. The functions throw if the temporary folder cannot be used.
class ChildProcesses {
 public:
  // Sets the environment variables that children will inherit.
  explicit ChildProcesses(const Inspector& inspector);
  ChildProcesses(const ChildProcesses&) = delete;
  ChildProcesses& operator=(const ChildProcesses&) = delete;
  ~ChildProcesses();

  // Children that start from now on are this scope's.
  void ChargeTo(Scope& scope);

  // Adds to the scope's result what its children have reported so far.
  void AddFindings(Scope& scope);

  // Adds what children have reported since their scopes closed.
  void AddLateFindings(std::vector<ScopeFindings>& late);

  // The lines for the end of the run: the children that were not checked, and how many were.
  std::vector<std::string> Summarize();

 private:
  struct Folder {
    Scope* scope;
    std::string path;
    std::set<std::string> reports_taken;
    std::size_t checked = 0;
    std::vector<std::string> unchecked;
    std::string failure;  // Why a check that should have worked did not.
    bool has_running_child = false;
  };

  Folder& FolderOf(Scope& scope);
  std::vector<model::Finding> TakeFindings(Folder& folder, bool is_late) const;
  void Retire(const Folder& folder);

  const Options& options_;
  const Scopes& scopes_;
  std::string root_;
  std::size_t folders_made_ = 0;
  std::list<Folder> folders_;
  std::size_t checked_ = 0;
  std::vector<std::string> unchecked_;
};

}  // namespace leakgate::check
