#include "runtime/scan/roots.hpp"

#include <link.h>

#include <cstddef>

#include "runtime/blocks/block_table.hpp"
#include "runtime/handles/mappings.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/process/sanitizer.hpp"
#include "runtime/process/signal_stacks.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/scan/declared_roots.hpp"
#include "runtime/scan/sanitizer_stacks.hpp"

namespace leakgate::runtime {
namespace {

Range WithWritableNeighbours(const Mapping* mapping, const MemoryMap& map) {
  const auto are_joined = [](const Mapping& lower, const Mapping& upper) {
    return lower.extent.end == upper.extent.begin && lower.writable && upper.writable &&
           lower.inode == upper.inode;
  };
  const Mapping* first = mapping;
  while (first != map.begin() && are_joined(first[-1], first[0])) --first;
  const Mapping* last = mapping;
  while (last + 1 != map.end() && are_joined(last[0], last[1])) ++last;
  return {first->extent.begin, last->extent.end};
}

// The stack that the thread was given, whether or not it runs on it now.
Range HomeStack(const ThreadRoots& thread, const MemoryMap& map, MemoryReader& reader) {
  const bool is_first = thread.tid == kernel::ProcessId();
  const Address inside = is_first ? c_library.main_stack_top : thread.descriptor;
  const Mapping* mapping = map.Find(inside != 0 ? inside : thread.stack_pointer);
  if (mapping == nullptr) return {};
  if (inside == 0) return mapping->extent;
  // glibc puts a thread's storage at the top of its stack.
  const Range own = is_first ? Range{0, ~Address{0}}
                             : Range{BottomOfStack(thread.descriptor, reader),
                                     ThreadStorage(thread.descriptor).begin};
  // mlock or madvise on a local variable splits a stack into several mappings.
  const Range joined = WithWritableNeighbours(mapping, map).ClippedTo(own);
  return joined.Contains(thread.stack_pointer) ? joined : mapping->extent.ClippedTo(own);
}

// Whether these are leakgate's own globals, or the allocator's.
bool IsExcludedFromRoots(Range globals) {
  return globals.Contains(AddressOf(&c_library)) || next_allocator.module.Contains(globals.begin);
}

void AddWritableSegments(const ElfImage& image, MappedVector<Root>& roots) {
  for (const auto& segment : image) {
    const Range extent = image.Extent(segment);
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0 || IsExcludedFromRoots(extent)) {
      continue;
    }
    // Skip the RELRO part. It holds only relocated constants, and is most of a C++ library's data.
    Range writable = extent;
    for (const auto& other : image) {
      if (other.p_type == PT_GNU_RELRO && image.Extent(other).Contains(extent.begin)) {
        writable = extent.ClippedTo({image.Extent(other).end, extent.end});
      }
    }
    roots.Append({Root::Kind::kGlobals, writable});
  }
}

// The code for which the loader has allocated the block. 0 if it has not, or that is unknown.
Address CallerOfLoader(const Block& block) {
  StackId caller = block.stack;
  while (caller != kEmptyStack && c_library.loader.Contains(stack_depot[caller].return_address())) {
    caller = stack_depot[caller].caller;
  }
  return caller != block.stack && caller != kEmptyStack ? stack_depot[caller].return_address() : 0;
}

}  // namespace

void AddStackRoots(const ThreadRoots& thread, Root::Activity activity, const MemoryMap& map,
                   MemoryReader& reader, MappedVector<Root>& roots) {
  const auto add = [&](Root::Kind kind, Range extent) {
    roots.Append({kind, extent, thread.tid, activity});
  };
  Range stack = HomeStack(thread, map, reader);
  const Address bottom = stack.begin;
  if (stack.Contains(thread.stack_pointer)) {
    stack.begin = thread.stack_pointer;
  } else {
    // The thread is on a fiber's or a signal stack, which lies in a block, a global or a mapping.
    // The stack pointer becomes a root, to keep such a block alive. All of the home stack is
    // scanned, since how much of it is in use is unknown.
    add(Root::Kind::kRegisters, RangeOf(thread.stack_pointer));
    add(Root::Kind::kStack, UsedPartOfSpareSignalStack(thread.stack_pointer));
  }
  // The frames that called main are not roots. The arguments and environment above them are.
  if (stack.Contains(c_library.main_frame_top) && stack.Contains(c_library.main_stack_top)) {
    add(Root::Kind::kStack, {c_library.main_stack_top, stack.end});
    stack.end = c_library.main_frame_top;
  }
  if (stack.Contains(thread.outer_frames)) stack.end = thread.outer_frames;
  add(Root::Kind::kStack, stack);
  AddFakeFrames(thread.descriptor, {Root::Kind::kStack, stack, thread.tid, activity},
                {bottom, stack.begin}, roots);
  add(Root::Kind::kRegisters, thread.registers);
  ForEachVectorRegisterRange(thread.vector_registers,
                             [&](Range registers) { add(Root::Kind::kRegisters, registers); });
}

// Reads the loader's list as a debugger does. dl_iterate_phdr would wait for the loader's lock,
// which a stopped thread can hold.
void AddModuleRoots(MemoryReader& reader, MappedVector<Root>& roots) {
  // Another thread can be changing the list, which may then even be a cycle.
  int modules_left = 1 << 16;
  MappedVector<ElfImage::Segment> segments;
  ForEachModuleList([&](const link_map* first) {
    link_map module{};
    for (Address record = AddressOf(first); --modules_left > 0 && reader.Read(record, module);
         record = AddressOf(module.l_next)) {
      ElfImage::Table table{};
      if (reader.Read(ElfImage::TableOf(record), table) && segments.Resize(table.count) &&
          reader.Copy({AddressOf(table.segments), AddressOf(table.segments + table.count)},
                      segments.begin())) {
        table.segments = segments.begin();
        AddWritableSegments(ElfImage(module.l_addr, table), roots);
      }
    }
  });
}

void AddRecordedRoots(MappedVector<Root>& roots) {
  ForEachThreadRecord([&roots](const ThreadRecord& record) {
    roots.Append({Root::Kind::kThreadInTransit, RangeOf(record.argument), record.tid});
    // A thread that waits is past the sanitizer's start, and has the argument if it needs it.
    const HiddenArgument& hidden = record.hidden_argument;
    if (sanitizer.is_joined) {
      roots.Append({Root::Kind::kThreadInTransit,
                    record.in_blocking_call ? RangeOf(hidden.known) : RangeOf(hidden), record.tid});
    }
    if (record.joinable) {
      roots.Append({Root::Kind::kThreadInTransit, RangeOf(record.result), record.tid});
    }
  });
  MappedVector<Range> declared;
  CopyDeclaredRoots(declared);
  for (const Range range : declared) roots.Append({Root::Kind::kDeclared, range});
}

void AddMappingRoots(const MemoryMap& map, MappedVector<Root>& roots) {
  MappedVector<ProgramMapping> mappings;
  CopyMappings(mappings);
  for (const ProgramMapping& recorded : mappings) {
    if (IsJvmOrigin(recorded.origin.stack, recorded.origin.context)) continue;
    map.ForEachPart(recorded.extent, [&roots](Range part, const Mapping& mapping) {
      // An arena can be protected once it is filled, but a file that cannot be written holds
      // no pointers. Reading a device's memory can have side effects.
      if (mapping.is_of_file() && (!mapping.writable || mapping.is_of_device())) return;
      roots.Append({Root::Kind::kMapping, part});
    });
  }
}

bool IsRootBlock(const Block& block) {
  if (IsJvmBlock(block)) return false;
  if (block.state == BlockState::kRoot) return true;
  if (block.stack == kEmptyStack) return false;
  const Address caller = stack_depot[block.stack].return_address();
  return c_library.loader.Contains(caller) || next_allocator.module.Contains(caller);
}

// The loader allocates thread-locals when code outside the C library first uses them. Its other
// blocks are made on behalf of the C library's dlopen and pthread_create.
bool IsStorageOfEndedThread(const Block& block) {
  const Address caller = CallerOfLoader(block);
  return caller != 0 && !IsInCLibrary(caller) && block.context != kNoContext &&
         !TaskExists(GetThreadHistory(GetContext(block.context).thread).tid);
}

bool IsRecordOfLoader(const Block& block) {
  // What leakgate itself loads, such as libdw, is recorded with no origin.
  if (block.stack == kEmptyStack) return block.context == kNoContext;
  return IsInCLibrary(CallerOfLoader(block));
}

}  // namespace leakgate::runtime
