#include "runtime/blocks/own_blocks.hpp"

#include <algorithm>
#include <string_view>

#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

// libdw and libelf can allocate hundreds of megabytes, which every sweep would otherwise read.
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
