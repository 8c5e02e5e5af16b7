#pragma once

#include <algorithm>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/scan/memory_reader.hpp"

namespace leakgate::runtime {

// Calls visit(address, value) for each value within `targets` that lies across two words of
// `range`, as a member of a packed struct can.
template <typename Visit>
void ForEachUnalignedPointer(MemoryReader& reader, Range range, Range targets, Visit visit) {
  constexpr std::size_t kWord = sizeof(Address);
  Address previous_address = 0;
  Address previous = 0;
  // A packed struct can begin and end inside a word.
  const Range words{AlignDown(range.begin, kWord), AlignUp(range.end, kWord)};
  reader.ForEachWord(words, [&](Address address, Address word) {
    if (previous != 0 && address == previous_address + kWord) {
#pragma GCC unroll 7
      for (unsigned offset = 1; offset < kWord; ++offset) {
        const Address value = previous >> (8 * offset) | word << (8 * (kWord - offset));
        const Address begin = previous_address + offset;
        if (Unlikely(targets.Contains(value)) && begin >= range.begin &&
            begin + kWord <= range.end) {
          visit(begin, value);
        }
      }
    }
    previous_address = address;
    previous = word;
  });
}

}  // namespace leakgate::runtime
