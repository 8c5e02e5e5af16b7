#include "check/session/stale_records.hpp"

#include <cstring>
#include <utility>

#include "runtime/heap/block_table.hpp"

namespace leakgate::check {

void StaleRecords::Note(const void* begin, std::size_t bytes) {
  runtime::Block block;
  if (runtime::block_table.Find(runtime::AddressOf(begin), block) && bytes <= block.size) {
    rooms_.push_back({block, bytes});
  }
}

void StaleRecords::Wipe() {
  for (const auto& [block, bytes] : std::exchange(rooms_, {})) {
    if (runtime::block_table.FindAgain(block))
      std::memset(runtime::PointerTo(block.begin), 0, bytes);
  }
}

}  // namespace leakgate::check
