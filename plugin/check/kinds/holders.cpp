#include "check/kinds/holders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "check/inspect/extension.hpp"
#include "check/inspect/patient_scan.hpp"
#include "check/kinds/containers.hpp"
#include "check/kinds/keepers.hpp"
#include "check/kinds/variables.hpp"
#include "model/byte_size.hpp"

namespace leakgate::check {
namespace {

using runtime::Block;
using runtime::Reach;
using RootKind = runtime::Root::Kind;

constexpr const char* kPluginThreadLocal = "a thread-local of a library loaded with dlopen";

}  // namespace

HolderChains::HolderChains(Inspector& inspector, const std::vector<Block>& blocks,
                           std::optional<model::Kind> kind, const void* frame)
    : inspector_(inspector) {
  if (blocks.empty()) return;
  for (const Block& block : blocks) request_.suspects.Append(block);
  std::sort(request_.suspects.begin(), request_.suspects.end(), runtime::ByAddress);
  ScanForReaches(inspector, request_, scan_, frame);
  std::optional<Keepers> keepers;
  if (kind) keepers.emplace(inspector_, request_, scan_, *kind);
  for (std::uint32_t index = 0; index < scan_.reaches.size(); ++index) {
    if (std::binary_search(request_.suspects.begin(), request_.suspects.end(),
                           scan_.reaches[index].block, runtime::ByAddress) &&
        (!keepers || keepers->KeeperOf(index) == Keeper::kProgram)) {
      kept_.push_back(index);
    }
  }
}

std::string HolderChains::DescribeRoot(const Reach& first) {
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
    case RootKind::kOlderBlock:
      return "an older block";
    case RootKind::kKernel:
      return "the kernel, as a signal stack, or as the data of an epoll registration or a timer";
    case RootKind::kUnaligned:
      return fmt::format("an unaligned pointer at {:#x}", first.pointer_address);
    case RootKind::kGiven:
      break;
  }
  return TheExtension().DescribeGivenRoot(runtime::Load(first.pointer_address));
}

std::vector<model::Holder> HolderChains::Describe(std::uint32_t reach) {
  // Of a long list, only the ends say anything.
  constexpr std::size_t kAtEachEnd = 4;
  std::vector<const Block*> blocks;
  for (; !scan_.reaches[reach].from_root; reach = scan_.reaches[reach].holder) {
    const Block& holder = scan_.reaches[scan_.reaches[reach].holder].block;
    if (IsLoadersBlock(holder)) break;
    blocks.push_back(&holder);
  }
  std::reverse(blocks.begin(), blocks.end());

  const Reach& first = scan_.reaches[reach];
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

void ScanForReaches(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& scan,
                    const void* frame) {
  request.own_frame = frame;
  if (!std::exchange(request.keep_reaches, true)) TheExtension().AddRoots(request);
  ScanAndSettleClaims(inspector, request, scan);
  PreferContainers(scan);
}

void KeepProgramsOwn(Inspector& inspector, model::Kind kind, std::vector<Block>& blocks) {
  std::unordered_map<runtime::StackId, bool> is_foreign;
  const auto foreign = [&](const Block& block) {
    const auto [known, is_new] = is_foreign.try_emplace(block.stack);
    if (is_new) {
      known->second = MakerOf(inspector.names.Frames(block.stack)) != Maker::kProgram ||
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
