#pragma once

// One binary serves glibc 2.28 and every later one. So whatever a later glibc added is looked up at
// run time, and never chosen by the headers' version.

#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdio>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

struct CLibrary {
  Range module;
  Range loader;
  Address main_stack_top = 0;  // Above it lie the arguments and the environment.
  Address main_frame_top = 0;  // 0 until main starts.
  std::size_t static_tls_size = 0;
};

inline CLibrary c_library;

// glibc's internals, for use by this file and glibc.cpp only. An address is 0 if it is unknown.
namespace glibc {
inline std::size_t descriptor_size = 0;    // Of the structure that a pthread_t points to.
inline Address keys = 0;                   // The table of pthread keys.
inline std::size_t key_groups_offset = 0;  // Offset of pthread::specific, the keys' values.
inline Address stream_list = 0;            // The variable that heads the list of open streams.
inline Range popen;
inline Address last_remainder = 0;  // The main arena's pointer to the chunk that it last split.
inline const char* single_threaded = nullptr;          // From 2.32 on.
inline std::array<Range, 2> split_off;                 // libpthread and libdl, before 2.34.
inline const link_map* last_initial_module = nullptr;  // Of those that the program started with.
const r_debug* NextNamespace(const r_debug& list);
}  // namespace glibc

// Fills in `c_library`, or records a fault.
void LearnCLibrary();

inline bool IsInCLibrary(Address code) {
  return c_library.module.Contains(code) || glibc::split_off[0].Contains(code) ||
         glibc::split_off[1].Contains(code);
}

// Modules.

// The extent of the loaded module that holds `address`, or an empty range. It takes no lock.
Range ModuleRangeAt(Address address);
// The loader's record of the module that holds `address`, or null.
const link_map* LinkMapAt(Address address);
// The program's record, which heads the list of modules.
inline const link_map* FirstModule() { return _r_debug.r_map; }

// The modules that the program started with come first in that list, and are never unloaded.
inline bool WasLoadedAtStart(const link_map& module) {
  for (const link_map* each = glibc::last_initial_module; each != nullptr; each = each->l_prev) {
    if (each == &module) return true;
  }
  return false;
}
inline const link_map* FirstModuleFromDlopen() {
  return glibc::last_initial_module == nullptr ? nullptr : glibc::last_initial_module->l_next;
}

// Whether a calloc by the loader is for a library's table of symbol versions. dlopen makes that
// table while it holds the loader's lock, after it has mapped the library and before it runs it.
constexpr bool IsVersionTable(std::size_t item_size) { return item_size == 3 * sizeof(Address); }

// Each namespace that dlmopen makes has a list of its own. Calls visit(first_module) for each.
template <typename Visit>
void ForEachModuleList(Visit visit) {
  for (const r_debug* list = &_r_debug; list != nullptr; list = glibc::NextNamespace(*list)) {
    visit(list->r_map);
  }
}

inline bool HasSeveralModuleLists() { return glibc::NextNamespace(_r_debug) != nullptr; }

// Threads.

// glibc's own signal for changing user ids on all threads. Through the C library a program can
// neither block it, wait for it nor handle it, and debuggers pass it in silence.
constexpr int kReservedSignal = 33;
// glibc reuses the stacks of ended threads, and wipes all but their top kLeastThreadStack bytes. So
// this much of a new thread's stack can hold stale pointers.
constexpr std::size_t kUnwipedStack = kLeastThreadStack + (4 << 10);

// True until a second thread starts.
[[gnu::always_inline]] inline bool IsSingleThreaded() {
  if (Likely(glibc::single_threaded != nullptr)) return *glibc::single_threaded != 0;
  // Before 2.32, each thread's descriptor has a flag, header.multiple_threads.
  constexpr std::size_t kFlagOffset = kThreadLocalsAreBelowDescriptor ? 3 * sizeof(Address) : 0;
  return Load<int>(pthread_self() + kFlagOffset) == 0;
}

// A thread's static thread-local variables and its descriptor, which holds its pthread keys.
Range ThreadStorage(Address descriptor);
inline Address DescriptorIn(Range storage) {
  return kThreadLocalsAreBelowDescriptor ? storage.end - glibc::descriptor_size : storage.begin;
}

// Where the stack of a thread other than the first begins, or 0. Its mapping does not tell: since
// 2.42 no mapping of its own guards a stack, so the kernel merges neighbours. The descriptor has
// the start and the size side by side, and their sum lies just past the thread's storage.
template <typename Reader>
Address BottomOfStack(Address descriptor, Reader& reader) {
  constexpr std::size_t kMostPadding = 64 << 10;
  const Range storage = ThreadStorage(descriptor);
  const Range top{descriptor + glibc::descriptor_size, storage.end + kMostPadding};
  Address bottom = storage.begin;
  Address start = 0;
  reader.ForEachWord({descriptor, descriptor + glibc::descriptor_size}, [&](Address, Address size) {
    if (size >= kLeastThreadStack && size < start && top.Contains(start + size)) {
      bottom = std::min(bottom, start);
    }
    start = size;
  });
  return bottom != storage.begin ? bottom : 0;
}

// Calls visit(address) for each word in which the thread still has the value of a deleted key.
template <typename Reader, typename Visit>
void ForEachValueOfDeletedKey(Address descriptor, Reader& reader, Visit visit) {
  // A value is valid only while its sequence number equals the key's, which deletion changes.
  struct Entry {
    Address sequence;
    Address value;
  };
  constexpr std::size_t kKeysInGroup = 32;
  std::array<Address, PTHREAD_KEYS_MAX / kKeysInGroup> groups{};
  if (glibc::keys == 0 || !reader.Read(descriptor + glibc::key_groups_offset, groups)) return;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::array<Entry, kKeysInGroup> entries{};
    if (groups[group] == 0 || !reader.Read(groups[group], entries)) continue;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const Address key = glibc::keys + (group * kKeysInGroup + index) * sizeof(Entry);
      if (entries[index].value != 0 && entries[index].sequence != Load(key)) {
        visit(groups[group] + index * sizeof(Entry) + offsetof(Entry, value));
      }
    }
  }
}

// Streams. glibc links every open FILE into one list, and those of popen into a second one.

// The lock of the list of open streams. fork takes it after running the prepare handlers.
extern "C" {
void LockStreamList() __asm__("_IO_list_lock");
void UnlockStreamList() __asm__("_IO_list_unlock");
void ResetStreamListLock() __asm__("_IO_list_resetlock");
}

// Calls visit(stream) for each open FILE, until visit returns false.
template <typename Reader, typename Visit>
void ForEachOpenStream(Reader& reader, Visit visit) {
  Address stream = 0;
  for (Address link = glibc::stream_list; reader.Read(link, stream) && stream != 0 && visit(stream);
       link = stream + offsetof(FILE, _chain)) {
  }
}

inline bool IsHeadOfStreamList(Address variable) { return variable == glibc::stream_list; }
inline bool IsInPopen(Address code) { return glibc::popen.Contains(code); }

// The allocator.

// What mallinfo2 returns. Headers before 2.33 lack it.
struct MallocFigures {
  std::size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};

// What mallinfo counts for a block of glibc's.
struct MallocChunk {
  std::size_t size;
  bool is_mapped;
};
inline MallocChunk MallocChunkOf(Address block) {
  const std::size_t word = Load(block - sizeof(Address));
  const bool is_mapped = (word & 2) != 0;
  return {AlignDown(word, 8) + (is_mapped ? Load(block - 2 * sizeof(Address)) : 0), is_mapped};
}

// The bytes that malloc has from the system. Before 2.33 its two parts each wrap around at 4 GiB.
std::size_t MallocFootprint();

// Call it after the first malloc, while the heap is still almost empty.
void LearnMallocArena();

// Whether the word at `address` in glibc's globals, which holds `value`, is malloc's own pointer to
// a chunk, and only happens to point into `block`.
inline bool IsMallocBookkeeping(Address address, Address value, Range block) {
  // A chunk's header overlaps the last word of the block before it.
  constexpr std::size_t kChunkAlignment = 16;
  const bool can_be_header =
      value != block.begin && value % kChunkAlignment == 0 && value + sizeof(Address) >= block.end;
  // last_remainder keeps its value after the chunk has become part of some block.
  return can_be_header || address == glibc::last_remainder;
}

}  // namespace leakgate::runtime
