#include "cli/run/run_target.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::cli {
namespace {

using symbols::ElfFile;

bool IsExecutableFile(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::string FindProgram(const std::string& name) {
  if (model::Contains(name, "/")) {
    if (IsExecutableFile(name)) return name;
    const bool exists = access(name.c_str(), F_OK) == 0;
    throw model::InputError(
        "cannot run " + name +
        (exists ? ": it is not an executable file" : ": there is no such file"));
  }
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : model::Split(folders ? folders : "/bin:/usr/bin", ':')) {
    std::string path = std::string(folder.empty() ? "." : folder) + "/" + name;
    if (IsExecutableFile(path)) return path;
  }
  throw model::InputError("cannot run " + name + ": it is not in PATH");
}

std::optional<std::string> ScriptInterpreter(const std::string& path) {
  std::string start(256, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 255);
  if (!model::StartsWith(start, "#!")) return std::nullopt;
  const std::size_t begin = start.find_first_not_of(" \t", 2);
  return start.substr(begin, start.find_first_of(std::string(" \t\n\0", 4), begin) - begin);
}

std::string PrivilegeOf(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  if ((status.st_mode & S_ISUID) != 0) return "is setuid";
  if ((status.st_mode & S_ISGID) != 0 && (status.st_mode & S_IXGRP) != 0) return "is setgid";
  const bool gains = getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
  return gains ? "has file capabilities" : "";
}

std::string Obstacle(const std::string& path, const ElfFile* program, const ElfFile& library) {
  if (const std::string privilege = PrivilegeOf(path); !privilege.empty()) {
    return privilege +
           ", and the loader preloads nothing into a program that gains privileges. Check a copy "
           "without them";
  }
  if (program == nullptr) return {};
  if (program->machine() != library.machine() || !program->is_64_bit()) {
    return "is built for another processor or word size than leakgate. Use a leakgate that is "
           "built like it";
  }
  const std::string_view names = program->SectionNamed(".dynstr");
  // It would report our library's own memory, before that could explain anything.
  if (model::Contains(names, "__msan_init")) {
    return "is built with MemorySanitizer, beside which nothing can be checked. Build it without";
  }
  const std::string_view loader = program->loader();
  // The loader can be run as a command, and has no loader itself.
  const bool is_loader = model::Contains(names, "_dl_allocate_tls");
  if (loader.empty() && !is_loader) {
    return "is linked statically, so its allocator cannot be hooked. Link it without -static";
  }
  return model::Contains(loader, "ld-musl") ? "uses musl, and leakgate needs glibc" : "";
}

}  // namespace

RunTarget InspectRunTarget(const std::string& name, const std::string& library) {
  constexpr int kMostNestedScripts = 5;
  RunTarget target{FindProgram(name)};
  std::string binary = target.path;
  for (int depth = 0; depth < kMostNestedScripts; ++depth) {
    binary = ScriptInterpreter(binary).value_or(binary);
  }
  const std::unique_ptr<ElfFile> ours = ElfFile::Open(library);
  if (ours == nullptr) throw model::InputError(library + ": not a library that can be read");
  const std::unique_ptr<ElfFile> program = ElfFile::Open(binary);
  if (const std::string obstacle = Obstacle(binary, program.get(), *ours); !obstacle.empty()) {
    const std::string subject = binary == target.path ? "it" : "its interpreter, " + binary + ",";
    throw model::InputError("cannot check " + name + ": " + subject + " " + obstacle + ".");
  }
  target.writes_snapshots = program != nullptr && model::Contains(program->SectionNamed(".dynstr"),
                                                                  "leakgate_write_snapshot");
  return target;
}

}  // namespace leakgate::cli
