#pragma once

// Redirects calls between modules by patching symbol tables and GOT entries in memory.

#include <link.h>
#include <sys/mman.h>

#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/system_call.hpp"

namespace leakgate::runtime {

int ProtectionAt(const link_map& module, Address address);

// Runs edit() with `range` made writable. False if the system refuses the mprotect.
template <typename Edit>
bool WhileWritable(const link_map& module, Range range, Edit edit) {
  const Address begin = AlignDown(range.begin, PageSize());
  const int protection = ProtectionAt(module, range.begin);
  if (SystemCall(SYS_mprotect, begin, range.end - begin, protection | PROT_WRITE) != 0)
    return false;
  edit();
  SystemCall(SYS_mprotect, begin, range.end - begin, protection);
  return true;
}

// For each function that `library` exports, calls stand_in(name, address). Unless the result is 0,
// other modules' calls to that function go to the returned address from now on.
void RebindFunctions(const link_map& library, Address (*stand_in)(const char*, Address));

}  // namespace leakgate::runtime
