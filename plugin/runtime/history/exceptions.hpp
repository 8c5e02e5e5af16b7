#pragma once

// The exceptions that were caught lately. They need no hook of their own: an exception is a heap
// block, which is allocated where it is thrown and freed where its handler ends.

#include <array>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/platform/cxx_exceptions.hpp"

namespace leakgate::runtime {

struct CaughtException {
  StackId throw_stack;
  StackId catch_stack;
  ContextId context;
  Address landing_pad;
  std::array<char, 128> type;  // Mangled. A copy, because its library can be unloaded.
};

// Call these inside a ScopedRuntime.

// For the block of an exception that is being freed. The thread gets a new context, which tells
// the blocks from before the exception from later ones.
void RecordException(const Block& block, const ExceptionHeader& header, StackId catch_stack);
// Those that the block's thread threw after it had allocated the block, oldest first.
void CopyExceptionsAfter(const Block& block, MappedVector<CaughtException>& exceptions);
void MarkStacksOfExceptions();

}  // namespace leakgate::runtime
