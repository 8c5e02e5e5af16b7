#include "check/kinds/containers.hpp"

#include <array>
#include <map>
#include <unordered_map>

#include "check/kinds/holder_chains.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {

using runtime::Address;

std::optional<std::uint64_t> ContainerSize(const runtime::HolderLink& link,
                                           runtime::MemoryReader& reader) {
  const runtime::Range buffer = ExtentOf(link.block);
  std::array<Address, 3> members{};
  const runtime::Step step{link.pointer_address,
                           {link.pointer_address, link.pointer_address + sizeof(members)}};
  if (const auto vector = DescribeVector(buffer, step, reader)) return vector->counted.size();
  if (!reader.Read(link.pointer_address, members)) return std::nullopt;
  const auto [data, length, capacity] = members;
  const bool is_string =
      data == buffer.begin && capacity + 1 == buffer.size() && length <= capacity;
  return is_string ? std::optional(length) : std::nullopt;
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
  runtime::MemoryReader reader(map, true);
  for (const auto& [root, held] : by_stack) {
    reader.ForEachWord(scan.roots[root].extent, [&, &held = held](Address address, Address word) {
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
