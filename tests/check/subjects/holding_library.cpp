// Its global is destroyed only when the loader finishes the library.
#include <vector>

namespace {
std::vector<void*> kept;
}  // namespace

void KeepInLibrary(void* block) { kept.push_back(block); }
