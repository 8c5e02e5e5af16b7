#pragma once

// To find uses after return, AddressSanitizer can move a function's variables off the stack, to a
// frame on the thread's *fake stack*. No function lists those frames. So their layout is
// put to the test before it is trusted.

#include <cstddef>
#include <cstdint>

#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Calls visit(extent, real_frame) for each frame in use. `real_frame` is an address on the stack
// that its function runs on. Does nothing if no fake stack can start at `handle`.
template <typename Visit>
void ForEachFakeFrame(Address handle, Visit visit) {
  // A header, a flag for each frame, and then an equal room for each size of frame.
  constexpr std::size_t kSizes = 11;
  constexpr std::size_t kHeaderBytes = 4096;
  constexpr std::size_t kSmallestFrame = 64;
  constexpr std::size_t kWord = sizeof(Address);
  if (handle % kWord != 0 || !CanRead(handle + kSizes * kWord)) return;
  const Address log_of_room = Load(handle + kSizes * kWord);
  if (log_of_room < 16 || log_of_room > 28) return;
  const std::size_t room = std::size_t{1} << log_of_room;
  Address flags = handle + kHeaderBytes;
  const Address first_frame = flags + 2 * room / kSmallestFrame;
  if (!CanRead(first_frame + kSizes * room - kWord)) return;
  for (std::size_t size_class = 0; size_class < kSizes; ++size_class) {
    const std::size_t size = kSmallestFrame << size_class;
    for (std::size_t index = 0; index < room / size; ++index, ++flags) {
      if (Load<std::uint8_t>(flags) == 0) continue;
      const Address frame = first_frame + size_class * room + index * size;
      visit(Range{frame + 4 * kWord, frame + size}, Load(frame + 3 * kWord));
    }
  }
}

}  // namespace leakgate::runtime
