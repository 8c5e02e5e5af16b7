#include "check/kinds/holder_chains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "check/inspect/jvm_support.hpp"
#include "check/inspect/rescan.hpp"
#include "check/kinds/containers.hpp"
#include "check/kinds/holder_kinds.hpp"
#include "check/kinds/variables.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::check {
namespace {

using runtime::Block;
using runtime::HolderLink;
using RootKind = runtime::Root::Kind;

constexpr const char* kPluginThreadLocal = "a thread-local of a library loaded with dlopen";

}  // namespace

HolderChains::HolderChains(Inspector& inspector, const std::vector<Block>& blocks,
                           std::optional<model::Kind> kind, const void* frame)
    : inspector_(inspector) {
  if (blocks.empty()) return;
  for (const Block& block : blocks) request_.suspects.Append(block);
  std::sort(request_.suspects.begin(), request_.suspects.end(), runtime::ByAddress);
  ScanForHolders(inspector, request_, scan_, frame);
  std::optional<HolderClassifier> classifier;
  if (kind) classifier.emplace(inspector_, request_, scan_, *kind);
  for (std::uint32_t index = 0; index < scan_.links.size(); ++index) {
    if (std::binary_search(request_.suspects.begin(), request_.suspects.end(),
                           scan_.links[index].block, runtime::ByAddress) &&
        (!classifier || classifier->KindOf(index) == HolderKind::kProgram)) {
      kept_.push_back(index);
    }
  }
}

std::string HolderChains::DescribeRoot(const HolderLink& first) {
  const runtime::Root& root = scan_.roots[first.holder];
  switch (root.kind) {
    case RootKind::kGlobals:
      return DescribeVariable(inspector_.names, "global",
                              VariableAt(inspector_.names, root, first.pointer_address));
    case RootKind::kThreadLocals: {
      const Variable variable = VariableAt(inspector_.names, root, first.pointer_address);
      const std::string what = variable.module == runtime::kNoModule
                                   ? "a pthread key"
                                   : DescribeVariable(inspector_.names, "thread-local", variable);
      return fmt::format("{} of thread {}", what, root.tid);
    }
    case RootKind::kStack:
    case RootKind::kRegisters:
      return fmt::format("the stack of thread {}", root.tid);
    case RootKind::kThreadInTransit:
      return fmt::format("the argument or result of thread {}", root.tid);
    case RootKind::kDeclared:
      return "a leakgate::ScopedRoot";
    case RootKind::kMapping:
      return "a mapping of " + model::FormatCount(root.extent.size(), "byte");
    case RootKind::kLoaderBlock:
      return kPluginThreadLocal;
    case RootKind::kIgnoredBlock:
      return "an ignored block";
    case RootKind::kSpareStorage:
      return "the unused part of a container, into whose buffer something else points";
    case RootKind::kOffset:
      return fmt::format("a number at {:#x} that may be an offset to it", root.extent.begin);
    case RootKind::kKernel:
      return "the kernel, as a signal stack, or as the data of an epoll registration or a timer";
    case RootKind::kUnaligned:
      return fmt::format("an unaligned pointer at {:#x}", root.extent.begin);
    case RootKind::kGiven:
      break;
  }
  return TheJvmSupport().DescribeGivenRoot(runtime::Load(first.pointer_address));
}

std::vector<model::Holder> HolderChains::Describe(std::uint32_t link) {
  // Of a long list, only the ends say anything.
  constexpr std::size_t kAtEachEnd = 4;
  std::vector<const Block*> blocks;
  for (; !scan_.links[link].from_root; link = scan_.links[link].holder) {
    const Block& holder = scan_.links[scan_.links[link].holder].block;
    if (IsLoadersBlock(holder)) break;
    blocks.push_back(&holder);
  }
  std::reverse(blocks.begin(), blocks.end());

  const HolderLink& first = scan_.links[link];
  std::vector<model::Holder> holders{
      {first.from_root ? DescribeRoot(first) : kPluginThreadLocal, {}}};
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (index == kAtEachEnd - 1 && blocks.size() > 2 * kAtEachEnd) {
      const std::size_t skipped = blocks.size() - kAtEachEnd - index;
      holders.push_back({model::FormatCount(skipped, "more block"), {}});
      index += skipped;
    }
    holders.push_back({"a block of " + model::FormatCount(blocks[index]->size, "byte"),
                       inspector_.names.Frames(blocks[index]->stack)});
  }
  return holders;
}

void ScanForHolders(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& scan,
                    const void* frame) {
  request.own_frame = frame;
  if (!std::exchange(request.keeps_links, true)) TheJvmSupport().AddRoots(request);
  ScanUntilSure(inspector, request, scan, runtime::Doubt::kTransientPointer);
  PreferContainers(scan);
}

void KeepProgramsOwn(Inspector& inspector, model::Kind kind, std::vector<Block>& blocks) {
  std::unordered_map<runtime::StackId, bool> is_foreign;
  const auto foreign = [&](const Block& block) {
    const auto [known, is_new] = is_foreign.try_emplace(block.stack);
    if (is_new) {
      known->second = RequesterOf(inspector.names.Frames(block.stack)) != Requester::kProgram ||
                      inspector.IsSuppressed(kind, block.stack);
    }
    return known->second;
  };
  blocks.erase(std::remove_if(blocks.begin(), blocks.end(), foreign), blocks.end());
}

std::vector<Block> ProgramsSurvivors(Inspector& inspector, const Window& window, model::Kind kind) {
  runtime::MappedVector<Block> survivors;
  inspector.scopes.CollectSurvivors(window, survivors);
  std::vector<Block> blocks(survivors.begin(), survivors.end());
  KeepProgramsOwn(inspector, kind, blocks);
  return blocks;
}

}  // namespace leakgate::check
