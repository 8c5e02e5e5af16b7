// Its global is destroyed only when the loader finishes the library.
#include <vector>

namespace {
std::vector<void*> kept;
}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the program calls it.
void KeepInLibrary(void* block) { kept.push_back(block); }
