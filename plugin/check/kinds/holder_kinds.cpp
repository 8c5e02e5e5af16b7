#include "check/kinds/holder_kinds.hpp"

#include <algorithm>
#include <string>

#include "check/kinds/variables.hpp"
#include "model/harnesses/harness.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

using model::AnyHarness;
using model::FrameRole;
using model::Harness;
using runtime::Block;
using runtime::HolderLink;
using RootKind = runtime::Root::Kind;

FrameRole RoleOfModule(StackNames& names, runtime::ModuleId module) {
  if (module == runtime::kNoModule) return FrameRole::kUser;
  model::Frame frame;
  frame.module = names.FileOf(module).path;
  return model::RoleOf(frame);
}

// Judges by name, because a library's variable that the program uses can lie in the program's own
// file (by a copy relocation, or as part of a template).
bool IsLibraryVariable(const std::string& name) {
  return model::StartsWithAny(name, {"std::", "__gnu_cxx::"}) ||
         model::IsAnyOf(name, {"environ", "_environ", "__environ", "tzname", "__tzname"});
}

// Whether a block of the loader's holds the program's thread-locals. Only for thread-locals does
// the program's code call the loader directly.
bool IsForProgramsThreadLocals(const model::Stack& frames) {
  for (const model::Frame& frame : frames) {
    const FrameRole role = model::RoleOf(frame);
    if (role != FrameRole::kAllocator && role != FrameRole::kLoader)
      return role == FrameRole::kUser;
  }
  return false;
}

}  // namespace

Requester RequesterOf(const model::Stack& frames) {
  for (const model::Frame& frame : frames) {
    if (model::WorksForCaller(frame)) continue;
    const FrameRole role = model::RoleOf(frame);
    // A test body that ends in a tail call leaves no frame, so its caller stands in for it.
    if (role == FrameRole::kUser || AnyHarness(&Harness::CallsTestBody, frame)) {
      return Requester::kProgram;
    }
    return role == FrameRole::kFramework ? Requester::kFramework : Requester::kRuntime;
  }
  return Requester::kRuntime;
}

bool IsLoadersBlock(const Block& block) {
  return block.stack != runtime::kEmptyStack &&
         runtime::c_library.loader.Contains(runtime::stack_depot[block.stack].return_address());
}

HolderClassifier::HolderClassifier(Inspector& inspector, const runtime::ScanRequest& request,
                                   const runtime::ScanResult& scan, model::Kind kind)
    : inspector_(inspector),
      request_(request),
      scan_(scan),
      kind_(kind),
      kinds_(scan.links.size(), HolderKind::kUnknown) {}

bool HolderClassifier::IsSuspect(const Block& block) const {
  return std::binary_search(request_.suspects.begin(), request_.suspects.end(), block,
                            runtime::ByAddress);
}

HolderKind HolderClassifier::KindOf(std::uint32_t link) {
  std::vector<std::uint32_t> unknown;
  for (std::uint32_t at = link; kinds_[at] == HolderKind::kUnknown; at = scan_.links[at].holder) {
    unknown.push_back(at);
    if (scan_.links[at].from_root) break;
  }
  for (auto at = unknown.rbegin(); at != unknown.rend(); ++at) {
    const HolderLink& step = scan_.links[*at];
    kinds_[*at] = PassOn(step.from_root ? KindOfRoot(step) : kinds_[step.holder], step.block);
  }
  return kinds_[link];
}

HolderKind HolderClassifier::KindOfRoot(const HolderLink& first) {
  const runtime::Root& root = scan_.roots[first.holder];
  if (root.kind == RootKind::kIgnoredBlock) return HolderKind::kExcused;
  if (root.kind == RootKind::kLoaderBlock) {
    // The root is the thread-locals of a dlopen'ed module. The C library loads such modules too,
    // but those hold no std:: containers, so a container's block is the program's.
    const std::string entry = model::EntryName(inspector_.names.Frames(first.block.stack));
    return model::StartsWith(entry, "std::") ? HolderKind::kProgram : HolderKind::kLibrary;
  }
  if (root.kind != RootKind::kGlobals && root.kind != RootKind::kThreadLocals) {
    return HolderKind::kProgram;
  }
  const Variable variable = VariableAt(inspector_.names, root, first.pointer_address);
  if (variable.module == runtime::kNoModule) {
    // The root is the value of a pthread key.
    return RequesterOfBlock(first.block) == Requester::kFramework ? HolderKind::kFramework
                                                                  : HolderKind::kLibrary;
  }
  const FrameRole role = RoleOfModule(inspector_.names, variable.module);
  if (role == FrameRole::kFramework || AnyHarness(&Harness::IsOwnVariable, variable.name) ||
      (AnyHarness(&Harness::MayBeOwnVariable, variable.name) &&
       RequesterOfBlock(first.block) == Requester::kFramework)) {
    return HolderKind::kFramework;
  }
  return role != FrameRole::kUser || IsLibraryVariable(variable.name) ? HolderKind::kLibrary
                                                                      : HolderKind::kProgram;
}

HolderKind HolderClassifier::PassOn(HolderKind holders, const Block& block) {
  if (holders == HolderKind::kExcused || IsExcused(block)) return HolderKind::kExcused;
  if (IsLoadersBlock(block) && IsForProgramsThreadLocals(inspector_.names.Frames(block.stack))) {
    return HolderKind::kProgram;
  }
  if (holders == HolderKind::kLibrary && IsLibrarysBlock(block)) return HolderKind::kLibrary;
  // The harness can hold an older object of the program's, such as a global environment. What that
  // object holds is kept for the program, and not for the harness.
  if (holders == HolderKind::kFramework &&
      (IsSuspect(block) || RequesterOfBlock(block) != Requester::kProgram)) {
    return HolderKind::kFramework;
  }
  return HolderKind::kProgram;
}

bool HolderClassifier::IsExcused(const Block& block) {
  if (block.state == runtime::BlockState::kRoot) return true;
  if (inspector_.suppressions.empty()) return false;
  const auto [known, is_new] = excused_stacks_.try_emplace(block.stack);
  if (is_new) {
    known->second = inspector_.suppressions.Match(inspector_.names.Frames(block.stack), kind_) ==
                    model::Suppressed::kWithReachable;
  }
  return known->second;
}

// Whether the C or C++ library allocated the block for its own use. strdup's block, for example, is
// for the caller.
bool HolderClassifier::IsLibrarysBlock(const Block& block) {
  if (block.stack == runtime::kEmptyStack) return true;
  const model::Stack& frames = inspector_.names.Frames(block.stack);
  if (model::IsAnyOf(model::EntryName(frames), {"strdup", "strndup", "asprintf"}) &&
      model::CallerOfNameless(frames) == nullptr) {
    return false;
  }
  const auto caller = std::find_if(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return model::RoleOf(frame) != FrameRole::kAllocator;
  });
  return caller == frames.end() || model::RoleOf(*caller) != FrameRole::kUser;
}

Requester HolderClassifier::RequesterOfBlock(const Block& block) {
  const auto [known, is_new] = requesters_.try_emplace(block.stack);
  if (is_new) known->second = RequesterOf(inspector_.names.Frames(block.stack));
  return known->second;
}

}  // namespace leakgate::check
