#pragma once

#include <sys/types.h>

#include "runtime/base/address.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// Adds the parts of `saved`, from a signal's frame, that hold registers. The kernel leaves the rest
// as it was: dead stack, whose pointers would hide leaks.
void AddVectorRegisterRoots(Range saved, pid_t tid, MappedVector<Root>& roots);

}  // namespace leakgate::runtime
