// A program that replaces operator new: the basic forms alone, or with LEAKGATE_ALL_FORMS the
// others too. Its blocks have a header, so one that reached the wrong operator delete would crash
// it.
#include <gtest/gtest.h>
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;
using std::align_val_t;
using std::size_t;

constexpr size_t kHeader = 64;
int taken = 0;
int given_back = 0;

void* Take(size_t size) {
  ++taken;
  return static_cast<char*>(memalign(kHeader, kHeader + size)) + kHeader;
}

void GiveBack(void* object) {
  if (object == nullptr) return;
  ++given_back;
  std::free(static_cast<char*>(object) - kHeader);
}

}  // namespace

void* operator new(size_t size) { return Take(size); }
void* operator new(size_t size, align_val_t /*unit*/) { return Take(size); }
void operator delete(void* object) noexcept { GiveBack(object); }
void operator delete(void* object, align_val_t /*unit*/) noexcept { GiveBack(object); }

#ifdef LEAKGATE_ALL_FORMS
void* operator new[](size_t size) { return Take(size); }
void* operator new[](size_t size, align_val_t) { return Take(size); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return Take(size); }
void* operator new[](size_t size, const std::nothrow_t&) noexcept { return Take(size); }
void* operator new(size_t size, align_val_t, const std::nothrow_t&) noexcept { return Take(size); }
void* operator new[](size_t size, align_val_t, const std::nothrow_t&) noexcept {
  return Take(size);
}
void operator delete[](void* object) noexcept { GiveBack(object); }
void operator delete[](void* object, align_val_t) noexcept { GiveBack(object); }
void operator delete(void* object, size_t) noexcept { GiveBack(object); }
void operator delete[](void* object, size_t) noexcept { GiveBack(object); }
void operator delete(void* object, size_t, align_val_t) noexcept { GiveBack(object); }
void operator delete[](void* object, size_t, align_val_t) noexcept { GiveBack(object); }
#endif

namespace {

template <typename... Alignment>
void UseEveryForm(Alignment... unit) {
  operator delete(operator new(8, unit...), unit...);
  operator delete[](operator new[](8, unit...), unit...);
  operator delete (operator new(8, unit...), size_t{8}, unit...);
  operator delete[](operator new[](8, unit...), size_t{8}, unit...);
  operator delete(operator new(8, unit..., std::nothrow), unit..., std::nothrow);
  operator delete[](operator new[](8, unit..., std::nothrow), unit..., std::nothrow);
}

TEST(OwnNew, GetsEveryForm) {
  taken = given_back = 0;
  UseEveryForm();
  UseEveryForm(align_val_t{kHeader});
  EXPECT_EQ(taken, 12);
  EXPECT_EQ(given_back, 12);
}

TEST(OwnNew, KeepsAnObject) {
  static char* kept = nullptr;
  *Opaque(&kept) = new char[1];
}

TEST(OwnNew, Leak) { Opaque(new char[13]); }

}  // namespace
