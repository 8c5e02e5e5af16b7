// A library that the server loads while it is being recorded.
#include <cstdlib>

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
extern "C" void FreeAndLoseInPlugin(void* block) {
  std::free(block);
  [[maybe_unused]] void* volatile lost = std::malloc(77);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
