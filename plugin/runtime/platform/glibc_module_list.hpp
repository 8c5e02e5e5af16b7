#pragma once

// Stands in for _dl_find_object, which came with glibc 2.35. The older way, dl_iterate_phdr, takes
// the loader's lock, whose holder may be waiting for the thread that allocates. So this reads the
// loader's list without the lock.

#include <link.h>

#include "runtime/core/address.hpp"

namespace leakgate::runtime::glibc {

struct FoundModule {
  const link_map* record = nullptr;  // Null if no module holds the address.
  Range extent;
};

// Call it before the first dlopen. False if the loader's records have an unknown layout.
bool LearnModuleList();

FoundModule SearchModuleList(Address address);

}  // namespace leakgate::runtime::glibc
