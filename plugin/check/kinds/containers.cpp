#include "check/kinds/containers.hpp"

#include <array>
#include <map>
#include <unordered_map>

#include "check/kinds/holder_chains.hpp"
#include "runtime/scan/roots.hpp"

namespace leakgate::check {

using runtime::Address;

std::optional<std::uint64_t> ContainerSize(const runtime::HolderLink& link,
                                           runtime::MemoryReader& reader) {
  std::array<Address, 3> words{};
  reader.ForEachWord({link.pointer_address, link.pointer_address + sizeof(words)},
                     [&](Address address, Address word) {
                       words[(address - link.pointer_address) / sizeof(Address)] = word;
                     });
  const auto [data, extent, capacity] = words;
  const runtime::Block& block = link.block;
  if (data != block.begin) return std::nullopt;
  if (capacity == data + block.size && extent - data <= block.size) return extent - data;
  if (capacity + 1 == block.size && extent <= capacity) return extent;
  return std::nullopt;
}

void PreferContainers(runtime::ScanResult& scan) {
  std::map<std::uint32_t, std::unordered_map<Address, runtime::HolderLink*>> by_stack;
  for (runtime::HolderLink& link : scan.links) {
    if (link.from_root && scan.roots[link.holder].kind == runtime::Root::Kind::kStack) {
      by_stack[link.holder][link.block.begin] = &link;
    }
  }
  if (by_stack.empty()) return;
  runtime::MemoryMap map;
  map.Read();
  runtime::MemoryReader stack_reader(map, true);
  runtime::MemoryReader reader(map, true);
  for (const auto& [root, held] : by_stack) {
    stack_reader.ForEachWord(scan.roots[root].extent,
                             [&, &held = held](Address address, Address word) {
                               const auto link = held.find(word);
                               if (link == held.end()) return;
                               runtime::HolderLink other = *link->second;
                               other.pointer_address = address;
                               if (ContainerSize(other, reader)) *link->second = other;
                             });
  }
}

std::uint64_t WrittenBytes(const runtime::Block& block, runtime::MemoryReader& reader) {
  std::uint64_t written = 0;
  reader.ForEachWord({block.begin, block.begin + block.size}, [&](Address address, Address word) {
    if (word != 0) written = address - block.begin + sizeof(word) - __builtin_clzl(word) / 8;
  });
  return written;
}

SpareCapacity::SpareCapacity(Inspector& inspector, const void* frame) {
  // Smaller buffers need no watching: one that is being filled soon has to be reallocated.
  constexpr std::size_t kSmallest = 64;
  runtime::ScanRequest request;
  runtime::ScanResult scan;
  request.whole_heap = true;
  ScanForHolders(inspector, request, scan, frame);

  runtime::MemoryMap map;
  map.Read();
  runtime::MemoryReader reader(map, true);
  for (const runtime::HolderLink& link : scan.links) {
    if (link.block.size < kSmallest || !runtime::CanBeFinding(link.block)) continue;
    const std::optional<std::uint64_t> size = ContainerSize(link, reader);
    if (size && *size + 1 < link.block.size) buffers_.Append({link, *size});
  }
}

std::vector<runtime::Block> SpareCapacity::Filling(Inspector& inspector) const {
  runtime::MemoryMap map;
  map.Read();
  runtime::MemoryReader reader(map, true);
  std::vector<runtime::Block> blocks;
  for (const Buffer& buffer : buffers_) {
    if (ContainerSize(buffer.link, reader).value_or(0) > buffer.size) {
      blocks.push_back(buffer.link.block);
    }
  }
  KeepProgramsOwn(inspector, model::Kind::kGrowing, blocks);
  return blocks;
}

}  // namespace leakgate::check
