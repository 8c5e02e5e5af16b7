#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/frame.hpp"
#include "symbols/class_layout.hpp"

namespace leakgate::symbols {

struct ModuleFile {
  std::string path;
  std::string build_id;     // Lower-case hex, or empty. A file with another id is not used.
  std::uint64_t start = 0;  // Where the module begins in the file, if that is an archive.
  std::string_view copy{};  // The file's bytes, if known, for when it has been deleted or replaced.
  bool may_have_random_name = false;  // Then frames without a function get a module_id.
};

// Names addresses from the modules' files, so the modules need not be loaded. Opens nothing until
// it is asked. Not thread-safe.
class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;

  // Also looks for separate debug files in `folder`: a sysroot, or a tree like /usr/lib/debug.
  void AddDebugRoot(const std::string& folder);

  // The frames at `address`, innermost inlined function first; never empty. The address is the
  // file's own (run-time address less load bias) and lies inside the call instruction.
  const model::Stack& Frames(const ModuleFile& module, std::uint64_t address);

  // Takes the innermost of those frames that is a member of a class whose name begins with
  // `class_start`, and gives the size of that class's typedef `member`. 0 if it is unknown.
  std::uint64_t MemberTypeSize(const ModuleFile& module, std::uint64_t address,
                               std::string_view class_start, std::string_view member);

  // The classes of this name, or of a typedef of this name, that the compilation unit at `address`
  // defines. The name has no qualifier and no template arguments. Null without debug data.
  const std::vector<ClassLayout>* ClassesNamed(const ModuleFile& module, std::uint64_t address,
                                               const std::string& name);

  // The demangled name of the variable that holds `address`, or empty.
  std::string VariableName(const ModuleFile& module, std::uint64_t address);

  // The same for an offset into the module's thread-local storage.
  std::string ThreadLocalName(const ModuleFile& module, std::uint64_t offset);

 private:
  class Modules;
  std::unique_ptr<Modules> modules_;
};

}  // namespace leakgate::symbols
