// A library whose constructor runs before leakgate's, and makes a block that holds a test's later.
namespace {

void** const slot = new void*;

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage)
void KeepInEarlyBlock(void* block) { *slot = block; }
