#pragma once

// Leads calls that the loader binds, or has bound, to other functions.

#include <link.h>
#include <sys/mman.h>

#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/system_call.hpp"

namespace leakgate::runtime {

int ProtectionAt(const link_map& module, Address address);

// False where the system forbids it.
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

// Every other module's calls of a function of `library` go to stand_in(name, function) from now on,
// unless that gives 0.
void RebindFunctions(const link_map& library, Address (*stand_in)(const char*, Address));

}  // namespace leakgate::runtime
