#include "cli/attach/target.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {

Target::Target(pid_t pid) : pid_(pid), name_(NameOfThread(pid)) {
  const std::string state = Status("State");
  if (state.empty()) throw model::InputError(fmt::format("there is no process {}", pid));
  const auto refuse = [this](const std::string& cause) {
    return model::InputError(
        fmt::format("cannot attach to {} (process {}): {}", name_, pid_, cause));
  };
  if (const std::string process = Status("Tgid"); process != std::to_string(pid)) {
    throw refuse("it is a thread. Give its process, " + process);
  }
  if (Status("VmSize").empty()) throw refuse("its main thread has ended, or it is the kernel's");
  if (state[0] == 'T') throw refuse("it is stopped. Let it continue first");
  if (access(Reach("/").c_str(), F_OK) != 0) {
    throw refuse("only a user who could debug it may attach. Run the command as root");
  }
  // The real id comes first, and then the effective one.
  std::istringstream(Status("Uid")) >> user_ >> user_;
  std::istringstream(Status("Gid")) >> group_ >> group_;
  inner_pid_ = pid;
  std::istringstream nested(Status("NSpid"));
  for (pid_t each = 0; nested >> each;) inner_pid_ = each;
}

std::string Target::NameOfThread(pid_t thread) const {
  const std::string line = ReadOrEmpty(ProcPath(fmt::format("task/{}/comm", thread)));
  return line.substr(0, line.find('\n'));
}

std::optional<pid_t> Target::ThreadNamed(std::string_view name) const {
  for (const pid_t thread : ThreadsOf(pid_)) {
    if (NameOfThread(thread) == name) return thread;
  }
  return std::nullopt;
}

std::vector<Mapping> Target::MappingsOf(std::string_view prefix) const {
  std::vector<Mapping> found;
  for (Mapping& mapping : cli::MappingsOf(pid_)) {
    const bool is_wanted = found.empty() ? model::StartsWith(model::BaseName(mapping.path), prefix)
                                         : mapping.path == found[0].path;
    if (is_wanted) found.push_back(std::move(mapping));
  }
  return found;
}

std::vector<Mapping> Target::MappingsOfCLibrary() const {
  std::vector<Mapping> mappings = MappingsOf("libc.so.6");
  return mappings.empty() ? MappingsOf("libc-2.") : mappings;  // Its name before 2.34.
}

}  // namespace leakgate::cli
