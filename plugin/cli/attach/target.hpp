#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/proc/proc_files.hpp"

namespace leakgate::cli {

// The process to attach to, as /proc shows it. Nothing here stops or changes it.
class Target {
 public:
  // Throws model::InputError if there is no such process, or if this user may not look into it.
  explicit Target(pid_t pid);

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] pid_t inner_pid() const { return inner_pid_; }  // In its own namespace.
  [[nodiscard]] uid_t user() const { return user_; }
  [[nodiscard]] gid_t group() const { return group_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string ProcPath(std::string_view entry) const {
    return cli::ProcPath(pid_, entry);
  }
  // How this process reaches a path of the target's, which may be in a container.
  [[nodiscard]] std::string Reach(const std::string& path) const { return ProcPath("root") + path; }

  // A field of its file `status`, or an empty string.
  [[nodiscard]] std::string Status(std::string_view field) const {
    return StatusField(pid_, field);
  }
  [[nodiscard]] std::string NameOfThread(pid_t thread) const;
  [[nodiscard]] std::optional<pid_t> ThreadNamed(std::string_view name) const;

  // Those of the first library whose file name starts with `prefix`.
  [[nodiscard]] std::vector<Mapping> MappingsOf(std::string_view prefix) const;
  [[nodiscard]] std::vector<Mapping> MappingsOfCLibrary() const;  // Empty without glibc.

 private:
  pid_t pid_;
  pid_t inner_pid_ = 0;
  uid_t user_ = 0;
  gid_t group_ = 0;
  std::string name_;
};

}  // namespace leakgate::cli
