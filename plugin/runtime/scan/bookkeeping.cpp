#include "runtime/scan/bookkeeping.hpp"

#include <algorithm>
#include <cstdio>

#include "runtime/blocks/block_table.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

constexpr const char* kStreamLink = "the C library's list of streams";

bool IsFromPopen(const Block& block) {
  return block.stack != kEmptyStack && IsInPopen(stack_depot[block.stack].return_address());
}

bool IsStandardStream(Address variable) {
  return variable == AddressOf(&stdin) || variable == AddressOf(&stdout) ||
         variable == AddressOf(&stderr);
}

void AddLinksBetweenStreams(MemoryReader& reader, DeadRanges& dead) {
  // A stopped thread can have left the list in any state, even a cycle, so the walk is bounded.
  constexpr std::size_t kMostStreams = 1 << 20;
  MappedVector<Address> streams;
  ForEachOpenStream(reader, [&streams](Address stream) {
    return streams.size() < kMostStreams && streams.Append(stream);
  });
  std::sort(streams.begin(), streams.end());
  for (const Address stream : streams) {
    Block block;
    // A stream of popen is longer than a FILE, and has a second link.
    const bool is_pipe = block_table.Find(stream, block) && IsFromPopen(block);
    reader.ForEachWord({stream, stream + (is_pipe ? block.size : sizeof(FILE))},
                       [&](Address address, Address word) {
                         const Address* next =
                             std::upper_bound(streams.begin(), streams.end(), word);
                         if (next != streams.begin() && word - next[-1] < sizeof(FILE)) {
                           dead.AddWord(address, kStreamLink);
                         }
                       });
  }
}

void AddGlobalsOfCLibrary(Range globals, MemoryReader& reader, DeadRanges& dead) {
  reader.ForEachWord(globals, [&](Address address, Address word) {
    Block block;
    // Most words are zero, or the links of malloc's empty bins.
    if (word < BlockTable::kLowestBlock || word > kAddressMask || globals.Contains(word) ||
        !block_table.FindAround(word, block)) {
      return;
    }
    if (IsMallocBookkeeping(address, word, ExtentOf(block))) {
      dead.AddWord(address, "malloc's arena");
    } else if (IsHeadOfStreamList(address) || (IsFromPopen(block) && !IsStandardStream(address))) {
      dead.AddWord(address, kStreamLink);
    }
  });
}

void AddThreadLocals(Range storage, MemoryReader& reader, DeadRanges& dead) {
  const Range offsets = next_allocator.thread_locals;
  dead.Add({storage.begin + offsets.begin, storage.begin + offsets.end},
           "the allocator's thread-locals");
  ForEachValueOfDeletedKey(DescriptorIn(storage), reader, [&dead](Address address) {
    dead.AddWord(address, "the value of a deleted pthread key");
  });
}

}  // namespace

void AddBookkeeping(const MappedVector<Root>& roots, MemoryReader& reader, DeadRanges& dead) {
  AddLinksBetweenStreams(reader, dead);
  for (const Root& root : roots) {
    if (root.kind == Root::Kind::kThreadLocals) AddThreadLocals(root.extent, reader, dead);
    if (root.kind == Root::Kind::kGlobals && c_library.module.Contains(root.extent.begin)) {
      AddGlobalsOfCLibrary(root.extent, reader, dead);
    }
  }
}

}  // namespace leakgate::runtime
