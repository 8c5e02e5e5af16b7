#pragma once

// A destructor that forgets a member frees a block that still points to a live one. Each such
// pointer is recorded under the block that it points to, in case that block turns out to be lost.
// The table has a fixed size, so a record can be missing.

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/blocks/block.hpp"

namespace leakgate::runtime {

// A freed block, and where in it the pointer lay.
struct LastHolder {
  StackId allocation_stack;
  StackId free_stack;
  std::uint32_t size;
  std::uint32_t deleted_size;  // As a sized operator delete was told. Else 0.
  std::uint32_t offset;
  Address first_word;                 // A vtable pointer, if it had one.
  std::array<Address, 2> neighbours;  // The words before and after the pointer, or 0.
};

// Call these inside a ScopedRuntime.
void RecordLastHolder(const Block& target, const LastHolder& holder);
std::optional<LastHolder> FindLastHolder(const Block& target);
void MarkStacksOfLastHolders();

}  // namespace leakgate::runtime
