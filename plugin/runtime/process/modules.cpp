#include "runtime/process/modules.hpp"

#include <link.h>

#include <cstring>

#include "runtime/base/id_table.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/upcalls.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/unpacked_libraries.hpp"

namespace leakgate::runtime {
namespace {

IdTable<Module, 16> modules;
ImmortalVector<ModuleId> loaded_modules;
// Scratch record for the module being looked up. It is too large for a small thread's stack.
Module described{};

void DescribePath(const char* name) {
  auto& path = described.path;
  std::size_t length = 0;
  if (name[0] != '\0' && name[0] != '/') {
    // Make the path absolute: the working directory can change before the file is symbolized.
    const long size = kernel::WorkingDirectory(path.data(), path.size() - 1);
    if (size > 0) {
      length = size;
      path[length - 1] = '/';
    }
  }
  const std::size_t name_length = strnlen(name, path.size() - 1 - length);
  std::memcpy(&path[length], name, name_length);
  path[length + name_length] = '\0';
}

void Describe(const link_map& map, Range extent) {
  described.extent = extent;
  described.bias = map.l_addr;
  described.file_copy = CopyOfFile(map);
  described.may_have_random_name = MayHaveRandomName(map);
  const Range id = ElfImage(map).BuildId();
  described.build_id = {};
  described.build_id_size = id.size() <= described.build_id.size() ? id.size() & 0xFF : 0;
  if (!id.empty()) std::memcpy(&described.build_id, PointerTo(id.begin), described.build_id_size);
  DescribePath(map.l_name);
}

bool IsDescribed(const Module& module) {
  return module.extent.begin == described.extent.begin &&
         module.extent.end == described.extent.end && module.build_id == described.build_id &&
         std::strcmp(module.path.data(), described.path.data()) == 0;
}

// A library loaded again in the same place gets its old record, and so keeps its stacks.
ModuleId RecordDescribed() {
  for (ModuleId id = modules.last(); id != kNoModule; --id) {
    if (IsDescribed(modules[id])) return id;
  }
  const ModuleId id = modules.Add();
  if (id == kNoModule) return kNoModule;
  Module& module = modules[id];
  module.id = id;
  module.extent = described.extent;
  module.bias = described.bias;
  module.file_copy = described.file_copy;
  module.may_have_random_name = described.may_have_random_name;
  module.build_id_size = described.build_id_size;
  module.build_id = described.build_id;
  std::memcpy(&module.path, &described.path, std::strlen(described.path.data()));
  upcall::NoticeModule(module);
  return id;
}

}  // namespace

ModuleId AskLoaderForModule(Address address) {
  const link_map* map = LinkMapAt(address);
  if (map == nullptr) return kNoModule;
  const Range extent = ModuleRangeAt(address);
  const ScopedLock lock(LockFor(LockName::kModules));
  for (const ModuleId id : loaded_modules) {
    if (modules[id].extent.begin != extent.begin) continue;
    ModuleHintFor(address).store(&modules[id], std::memory_order_release);
    return id;
  }
  Describe(*map, extent);
  const ModuleId id = RecordDescribed();
  if (id != kNoModule && loaded_modules.Append(id)) modules[id].loaded.store(true);
  return id;
}

const Module& GetModule(ModuleId id) { return modules[id]; }

bool RetireUnloadedModules() {
  const ScopedLock lock(LockFor(LockName::kModules));
  const std::size_t before = loaded_modules.size();
  loaded_modules.EraseIf([](ModuleId id) {
    if (!ModuleRangeAt(modules[id].extent.begin).empty()) return false;
    modules[id].loaded.store(false);
    return true;
  });
  if (loaded_modules.size() == before) return false;
  unload_count.fetch_add(1);
  return true;
}

}  // namespace leakgate::runtime
