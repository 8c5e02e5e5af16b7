#include "runtime/heap/test_objects.hpp"

#include <array>
#include <atomic>
#include <cstddef>

#include "runtime/heap/block_table.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kLargestRetired = 4096;

std::array<std::atomic<void*>, 512> retired{};
std::atomic<std::size_t> retired_so_far{0};

}  // namespace

void RetireTestObject(void* memory) {
  this_thread.test_object = 0;
  Block block;
  const bool is_small = block_table.Find(AddressOf(memory), block) && block.size <= kLargestRetired;
  block_table.Erase(AddressOf(memory));
  next_allocator.free(is_small ? retired[retired_so_far++ % retired.size()].exchange(memory)
                               : memory);
}

}  // namespace leakgate::runtime
