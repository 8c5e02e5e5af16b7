// A test that calls mallinfo expects the figures to rise with malloc and fall with free. So these
// hooks add leakgate's own heaps, which glibc does not know about, and count the quarantine as
// free.
#include <malloc.h>

#include "runtime/blocks/large_heap.hpp"
#include "runtime/blocks/quarantine.hpp"
#include "runtime/hooks/allocation.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_mallinfo, mallinfo);
LEAKGATE_NEXT(next_mallinfo2, mallinfo2);
LEAKGATE_NEXT(next_trim, malloc_trim);

// In the figures' own type, which may wrap around.
template <typename Figure>
void Add(Figure& figure, std::size_t bytes) {
  figure = static_cast<Figure>(figure + bytes);
}

template <typename Figures>
void AddOwnHeaps(Figures& figures) {
  std::size_t used = large_heap.live_bytes();
  block_table.ForEach([&used](const Block& block) { used += SmallHeap::SlotFor(block.size); },
                      small_heap.extent());
  const std::size_t all =
      small_heap.extent().size() + large_heap.live_bytes() + large_heap.idle_bytes();
  Add(figures.arena, all);
  Add(figures.uordblks, used);
  Add(figures.fordblks, all - used);
}

template <typename Figures>
void CountAsFree(Range block, Figures& figures) {
  const MallocChunk chunk = MallocChunkOf(block.begin);
  if (chunk.is_mapped) {
    Add(figures.hblks, -std::size_t{1});
    Add(figures.hblkhd, -chunk.size);
  } else {
    Add(figures.uordblks, -chunk.size);
    Add(figures.fordblks, chunk.size);
  }
}

template <typename Figures>
Figures AsTheProgramSees(const NextFunction& next) {
  EnsureStarted();
  if (!next_allocator.is_glibc()) GiveBackFreedBlocks(kAllocatorWasAsked);
  auto figures = next.Call<Figures>();
  AddOwnHeaps(figures);
  if (this_thread.in_runtime || !next_allocator.is_glibc()) return figures;
  const ScopedRuntime runtime;
  if (this_thread.heap != nullptr) HandIn(this_thread.heap->allocator.batch);
  const ScopedLock lock(LockFor(LockName::kHeap));
  for (const ImmortalVector<Range>* blocks : QuarantinedBlocks()) {
    for (const Range block : *blocks) CountAsFree(block, figures);
  }
  return figures;
}

}  // namespace

LEAKGATE_HOOK(mallinfo, struct mallinfo, Mallinfo, ()) {
  return AsTheProgramSees<struct mallinfo>(next_mallinfo);
}

LEAKGATE_HOOK(mallinfo2, MallocFigures, Mallinfo2, ()) {
  return AsTheProgramSees<MallocFigures>(next_mallinfo2);
}

LEAKGATE_HOOK(malloc_trim, int, MallocTrim, (std::size_t pad)) {
  TrimHeaps();
  return next_trim.Call<int>(pad);
}

}  // namespace leakgate::runtime
