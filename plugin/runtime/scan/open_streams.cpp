#include "runtime/scan/open_streams.hpp"

#include <algorithm>
#include <cstddef>

#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

bool IsFromPopen(const Block& block) {
  return block.stack != kEmptyStack && IsInPopen(stack_depot[block.stack].return_address());
}

bool IsStandardStream(Address variable) {
  return variable == AddressOf(&stdin) || variable == AddressOf(&stdout) ||
         variable == AddressOf(&stderr);
}

}  // namespace

OpenStreams::OpenStreams(MemoryReader& reader) {
  // A stopped thread can have left the list in any state, even a cycle, so the walk is bounded.
  constexpr std::size_t kMostStreams = 1 << 20;
  ForEachOpenStream(reader, [this](Address stream) {
    return streams_.size() < kMostStreams && streams_.Append(stream);
  });
  std::sort(streams_.begin(), streams_.end());
}

bool OpenStreams::IsInStream(Address address, std::size_t size) const {
  const Address* next = std::upper_bound(streams_.begin(), streams_.end(), address);
  return next != streams_.begin() && address - next[-1] < size;
}

bool OpenStreams::IsLink(Address address, const Block& target) const {
  if (!IsInStream(target.begin) || IsStandardStream(address)) return false;
  if (IsHeadOfStreamList(address) || IsInStream(address)) return true;
  return IsFromPopen(target) &&
         (IsInStream(address, target.size) || c_library.module.Contains(address));
}

}  // namespace leakgate::runtime
