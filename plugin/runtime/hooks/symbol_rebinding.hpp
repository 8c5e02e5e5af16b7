#pragma once

// Redirects calls between modules by patching symbol tables and GOT entries in memory.

#include <link.h>
#include <sys/mman.h>

#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

// Why some calls could not be redirected, or null. Set before a second thread exists.
inline const char* rebinding_failure = nullptr;

int ProtectionAt(const link_map& module, Address address);

// Runs edit() with `range` made writable. False if the system refuses the mprotect.
template <typename Edit>
bool WhileWritable(const link_map& module, Range range, Edit edit) {
  const Range pages{AlignDown(range.begin, PageSize()), range.end};
  const int protection = ProtectionAt(module, range.begin);
  if (kernel::Protect(pages, protection | PROT_WRITE) != 0) {
    rebinding_failure = "the system refuses mprotect";
    return false;
  }
  edit();
  kernel::Protect(pages, protection);
  return true;
}

// For each function that `library` exports, calls stand_in(name, address). Unless the result is 0,
// other modules' calls to that function go to the returned address from now on.
void RebindFunctions(const link_map& library, Address (*stand_in)(const char*, Address));

// From now on, `module`'s calls to the function `name` go to `stand_in`.
void RebindImport(const link_map& module, const char* name, Address stand_in);

// Makes it look as if `library` had never exported the functions that `is_chosen`: dlsym does not
// find them, and weak references to them are null.
void WithdrawFunctions(const link_map& library, bool (*is_chosen)(const char* name));

}  // namespace leakgate::runtime
