#pragma once

#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"
#include "runtime/stop_the_world/stopped_world.hpp"

namespace leakgate::runtime {

// Adds the words that the kernel keeps for the program and will hand back to it: signal stacks, the
// data of epoll registrations and of timers, and the registers of threads that cannot be signalled.
void AddKernelPointers(const StoppedWorld& world, MappedVector<Address>& values);

// Parts of that, which need no stopped threads: the data of epoll registrations, and those and
// timers.
void AddEpollPointers(MappedVector<Address>& values);
void AddRegisteredPointers(MappedVector<Address>& values);

}  // namespace leakgate::runtime
