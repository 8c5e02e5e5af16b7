#include "runtime/scan/memory_reader.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <vector>

namespace leakgate::runtime {
namespace {

TEST(MemoryReader, SkipsWhatIsUnreadableUnmappedOrUntouched) {
  const std::size_t page = PageSize();
  const std::size_t size = 1000 * page;
  auto* memory = static_cast<char*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (const std::size_t index : {0, 1, 3, 900}) memory[index * page] = 1;
  mprotect(memory + page, page, PROT_NONE);
  munmap(memory + 2 * page, page);
  MemoryMap map;
  ASSERT_TRUE(map.Read());

  for (const bool changing : {false, true}) {
    std::vector<std::size_t> written;
    std::size_t words = 0;
    MemoryReader(map, changing)
        .ForEachWord({AddressOf(memory), AddressOf(memory) + size}, [&](Address at, Address word) {
          ++words;
          if (word != 0) written.push_back((at - AddressOf(memory)) / page);
        });
    EXPECT_EQ(written, (std::vector<std::size_t>{0, 3, 900}));
    EXPECT_EQ(words, 3 * page / sizeof(Address));
  }
  munmap(memory, size);
}

}  // namespace
}  // namespace leakgate::runtime
