#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakgate::cli {

struct TargetMapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string permissions;
  std::uint64_t file_offset = 0;
  std::string path;
};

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

  [[nodiscard]] std::string ProcPath(const std::string& entry) const;
  // How this process reaches a path of the target's, which may be in a container.
  [[nodiscard]] std::string Reach(const std::string& path) const { return ProcPath("root") + path; }

  // A field of its file `status`, or an empty string.
  [[nodiscard]] std::string Status(const std::string& field) const;
  [[nodiscard]] std::vector<pid_t> Threads() const;
  [[nodiscard]] std::string NameOfThread(pid_t thread) const;
  [[nodiscard]] std::optional<pid_t> ThreadNamed(std::string_view name) const;
  [[nodiscard]] std::vector<TargetMapping> Mappings() const;
  // Those of the first library whose file name starts with `prefix`.
  [[nodiscard]] std::vector<TargetMapping> MappingsOf(std::string_view prefix) const;
  [[nodiscard]] std::vector<TargetMapping> MappingsOfCLibrary() const;  // Empty without glibc.

 private:
  pid_t pid_;
  pid_t inner_pid_ = 0;
  uid_t user_ = 0;
  gid_t group_ = 0;
  std::string name_;
};

}  // namespace leakgate::cli
