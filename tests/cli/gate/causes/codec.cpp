// A library with C's names that is built with the program. Its every object comes from the same
// deep calls.
#include <cstdlib>

namespace {

// Keeps the call from becoming a jump.
void* Kept(void* block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage,readability-identifier-naming)
extern "C" {
[[gnu::noinline]] void* codec_raw(std::size_t size) { return Kept(std::malloc(size)); }
[[gnu::noinline]] void* codec_slab(std::size_t size) { return Kept(codec_raw(size)); }
[[gnu::noinline]] void* codec_slot(std::size_t size) { return Kept(codec_slab(size)); }
[[gnu::noinline]] void* codec_instance(std::size_t size) { return Kept(codec_slot(size)); }
[[gnu::noinline]] void* codec_new() { return Kept(codec_instance(40)); }
}
// NOLINTEND(misc-use-internal-linkage,readability-identifier-naming)
