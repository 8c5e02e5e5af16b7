#include "runtime/process/memory_reader.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <vector>

namespace leakgate::runtime {
namespace {

// The parameter says whether other threads are taken to run.
class MemoryReaderTest : public testing::TestWithParam<bool> {
 protected:
  using Pages = std::vector<std::size_t>;

  void TearDown() override { munmap(memory_, size_); }

  void Map(std::size_t pages, int flags, int file = -1) {
    size_ = pages * page_;
    memory_ =
        static_cast<char*>(mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                                flags | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0));
    ASSERT_NE(memory_, MAP_FAILED);
    madvise(memory_, size_, MADV_NOHUGEPAGE);
  }

  char* Page(std::size_t index) { return memory_ + index * page_; }
  void Write(const Pages& pages) {
    for (const std::size_t index : pages) *Page(index) = 1;
  }

  // The pages on which the reader finds something. `pages_read_` says how many it looked at.
  Pages Read() {
    MemoryMap map;
    EXPECT_TRUE(map.Read());
    Pages written;
    std::size_t bytes = 0;
    MemoryReader(map, GetParam())
        .ForEachWord({AddressOf(memory_), AddressOf(memory_) + size_},
                     [&](Address at, Address word) {
                       bytes += sizeof(word);
                       if (word != 0) written.push_back((at - AddressOf(memory_)) / page_);
                     });
    pages_read_ = bytes / page_;
    return written;
  }

  const std::size_t page_ = PageSize();
  char* memory_ = nullptr;
  std::size_t size_ = 0;
  std::size_t pages_read_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, MemoryReaderTest, testing::Bool());

TEST_P(MemoryReaderTest, SkipsWhatIsUnmappedOrUntouched) {
  // A vast range is asked about in another way.
  for (const std::size_t pages : {1000, 4'000'000}) {
    Map(pages, MAP_PRIVATE);
    Write({0, 2, 3, pages - 100});
    munmap(Page(2), page_);
    EXPECT_EQ(Read(), (Pages{0, 3, pages - 100}));
    EXPECT_EQ(pages_read_, 3U);
  }
}

// A page with a protection key is refused in the same way as one that is PROT_NONE, so this takes
// that path on any processor.
TEST_P(MemoryReaderTest, ReadsWhatTheProgramHasLockedAway) {
  Map(3, MAP_PRIVATE);
  Write({0, 1, 2});
  mprotect(Page(1), page_, PROT_NONE);
  pkey_mprotect(Page(2), page_, PROT_READ | PROT_WRITE, pkey_alloc(0, PKEY_DISABLE_ACCESS));
  EXPECT_EQ(Read(), (Pages{0, 1, 2}));

  MemoryMap map;
  ASSERT_TRUE(map.Read());
  std::array<Address, 3> words{};
  EXPECT_TRUE(MemoryReader(map, GetParam()).Read(AddressOf(Page(2)) - sizeof(Address), words));
  EXPECT_EQ(words, (std::array<Address, 3>{0, 1, 0}));
}

TEST_P(MemoryReaderTest, ReadsSharedPagesThatLeftThePageTable) {
  Map(1000, MAP_SHARED);
  Write({5, 700});
  madvise(memory_, size_, MADV_DONTNEED);
  EXPECT_EQ(Read(), (Pages{5, 700}));
}

TEST_P(MemoryReaderTest, ReadsAFileUpToItsEnd) {
  std::FILE* file = std::tmpfile();
  ASSERT_EQ(ftruncate(fileno(file), static_cast<off_t>(10 * page_)), 0);
  Map(1 << 24, MAP_SHARED, fileno(file));
  Write({9});
  msync(memory_, 10 * page_, MS_SYNC);
  madvise(memory_, size_, MADV_DONTNEED);
  posix_fadvise(fileno(file), 0, 0, POSIX_FADV_DONTNEED);
  EXPECT_EQ(Read(), Pages{9});
  std::fclose(file);
}

TEST_P(MemoryReaderTest, WithoutAMapPassesOverWhatWouldFault) {
  Map(4, MAP_PRIVATE);
  Write({0, 1, 2, 3});
  mprotect(Page(1), page_, PROT_NONE);
  munmap(Page(2), page_);
  MemoryReader reader(GetParam());
  Address sum = 0;
  reader.ForEachWord({AddressOf(memory_), AddressOf(Page(4))},
                     [&sum](Address, Address word) { sum += word; });
  EXPECT_EQ(sum, GetParam() ? 2U : 3U);
  EXPECT_FALSE(reader.Read(AddressOf(Page(2)), sum));
  EXPECT_FALSE(reader.Read(0, sum));
}

}  // namespace
}  // namespace leakgate::runtime
