#pragma once

#include <cstddef>

#include "runtime/platform/c_library.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/process/unpacked_libraries.hpp"
#include "runtime/unwind/rule_cache.hpp"

namespace leakgate::runtime {

// The loader's calls of calloc are the only sign that it is loading a library. It makes one for the
// link_map before it maps the library, perhaps where an unloaded one was, so cached unwind rules
// are dropped now. A dlclose hook would come too late for other threads, and would miss glibc's
// internal unloads.
inline void NoticeLoading(std::size_t item_size) {
  const ScopedRuntime runtime;
  ForgetUnloadedCode();
  if (IsVersionTable(item_size)) CopyUnpackedLibraries();
}

}  // namespace leakgate::runtime
