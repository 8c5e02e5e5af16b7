// Holds memory from several stacks, for an allocator's profiler to record. The argument is how many
// entries to put in the cache.

#include <cstdlib>

// NOLINTBEGIN: it leaks on purpose.
void* volatile kept;

namespace shop {
void AddToCache() { kept = std::malloc(4096); }
void LoadImage() { kept = new char[1 << 20]; }
void CopyName() { kept = std::calloc(16, 4); }

void Descend(int depth) {
  if (depth > 0) Descend(depth - 1);
  CopyName();
}

void UseScratch() {
  kept = std::malloc(65536);
  std::free(kept);
}

void Serve(int entries) {
  for (int i = 0; i < entries; ++i) AddToCache();
  for (int i = 0; i < 20; ++i) LoadImage();
  for (int i = 0; i < 50; ++i) UseScratch();
  Descend(5);
}
}  // namespace shop

int main(int, char** argv) {
  shop::Serve(std::atoi(argv[1]));
  shop::CopyName();
}
// NOLINTEND
