#pragma once

#include <sys/types.h>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Adds the general registers of a thread of this process that sleeps in a system call. It adds
// nothing where ptrace is refused, as under a debugger.
void AddTracedRegisters(pid_t tid, MappedVector<Address>& values);

}  // namespace leakgate::runtime
