#include "runtime/heap/own_blocks.hpp"

#include <algorithm>
#include <string_view>

#include "runtime/process/glibc.hpp"

namespace leakgate::runtime {
namespace {

// Their records point at buffers that they have freed, and they keep them until the process ends.
bool IsDebugDataReader(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  path.remove_suffix(path.size() - std::min(path.size(), path.find_first_of(".-")));
  return path == "libdw" || path == "libelf";
}

}  // namespace

bool MakesOwnBlock(EntryPoint entry, Address caller) {
  if (IsOperatorNew(entry)) return true;
  const link_map* module = LinkMapAt(caller);
  return module != nullptr && IsDebugDataReader(module->l_name);
}

}  // namespace leakgate::runtime
