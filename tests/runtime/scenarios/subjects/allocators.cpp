// Every way to allocate is seen, and every way to free. tests/product/conformance/score judges the
// results.
#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "product/conformance/expect.hpp"

namespace {

constexpr std::size_t kSize = 128;
constexpr std::align_val_t kAligned{64};

TEST(Allocates, InEveryOtherWay) {
  ExpectLeak(13 * static_cast<int>(kSize) + getpagesize(), "Allocates_InEveryOtherWay");
  Use(reallocarray(nullptr, 2, kSize / 2));
  Use(memalign(64, kSize));
  Use(aligned_alloc(64, kSize));
  Use(valloc(kSize));
  Use(pvalloc(1));
  Use(strndup(std::string(500, 'x').c_str(), kSize - 1));
  Use(::operator new(kSize));
  Use(::operator new[](kSize));
  Use(::operator new(kSize, std::nothrow));
  Use(::operator new[](kSize, std::nothrow));
  Use(::operator new(kSize, kAligned));
  Use(::operator new[](kSize, kAligned));
  Use(::operator new(kSize, kAligned, std::nothrow));
  Use(::operator new[](kSize, kAligned, std::nothrow));
}

TEST(Frees, InEveryWay) {
  ::operator delete(::operator new(kSize));
  ::operator delete[](::operator new[](kSize));
  ::operator delete(::operator new(kSize), std::nothrow);
  ::operator delete[](::operator new[](kSize), std::nothrow);
  ::operator delete(::operator new(kSize, kAligned), kAligned);
  ::operator delete[](::operator new[](kSize, kAligned), kAligned);
  ::operator delete(::operator new(kSize, kAligned), kAligned, std::nothrow);
  ::operator delete[](::operator new[](kSize, kAligned), kAligned, std::nothrow);
#ifdef __cpp_sized_deallocation
  ::operator delete(::operator new(kSize), kSize);
  ::operator delete[](::operator new[](kSize), kSize);
  ::operator delete(::operator new(kSize, kAligned), kSize, kAligned);
  ::operator delete[](::operator new[](kSize, kAligned), kSize, kAligned);
#endif
  EXPECT_EQ(std::realloc(std::malloc(kSize), 0), nullptr);
}

}  // namespace
