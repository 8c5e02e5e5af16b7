// A test that calls mallinfo expects the figures to rise with malloc and fall with free. So these
// hooks empty the quarantine and add the small heap, which glibc does not know about.
#include <malloc.h>

#include "runtime/hooks/allocation.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_mallinfo, mallinfo);
LEAKGATE_NEXT(next_mallinfo2, mallinfo2);
LEAKGATE_NEXT(next_trim, malloc_trim);

template <typename Figures>
Figures WithSmallHeap(const NextFunction& next) {
  GiveBackFreedBlocks();
  auto figures = next.Call<Figures>();
  std::size_t used = 0;
  block_table.ForEach([&used](const Block& block) { used += SmallHeap::SlotFor(block.size); },
                      small_heap.extent());
  using Figure = decltype(figures.arena);
  figures.arena += static_cast<Figure>(small_heap.extent().size());
  figures.uordblks += static_cast<Figure>(used);
  figures.fordblks += static_cast<Figure>(small_heap.extent().size() - used);
  return figures;
}

}  // namespace

LEAKGATE_HOOK(mallinfo, struct mallinfo, Mallinfo, ()) {
  return WithSmallHeap<struct mallinfo>(next_mallinfo);
}

LEAKGATE_HOOK(mallinfo2, MallocFigures, Mallinfo2, ()) {
  return WithSmallHeap<MallocFigures>(next_mallinfo2);
}

LEAKGATE_HOOK(malloc_trim, int, MallocTrim, (std::size_t pad)) {
  GiveBackFreedBlocks();
  if (ShouldTrack()) {
    const ScopedRuntime runtime;
    SweepAndTrim();
  }
  return next_trim.Call<int>(pad);
}

}  // namespace leakgate::runtime
