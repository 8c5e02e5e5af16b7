// A library of the program's that also wraps malloc.
#include <cstdlib>

extern "C" void* LibcMalloc(std::size_t size) __asm__("__libc_malloc");
extern "C" void* malloc(std::size_t size) noexcept { return LibcMalloc(size); }

extern "C" void* KeepInGlobal() {
  static void* const kept = std::malloc(48);
  return kept;
}

extern "C" bool LoseBlock() { return std::malloc(55) != nullptr; }

#ifdef WITH_JEMALLOCS_NAMES
extern "C" void* mallocx(std::size_t size, int /*flags*/) { return LibcMalloc(size); }
#endif
