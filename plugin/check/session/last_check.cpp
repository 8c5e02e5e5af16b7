#include "check/session/last_check.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>

#include "check/inspect/rescan.hpp"
#include "model/stacks/pointer_graph.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

bool (*scheduled_check)(const void* frame) = nullptr;
const void* exit_code = nullptr;

void CheckAtExit(int status) {
  // The frames of exit are not scanned, because their unused slots hold stale pointers from main.
  const void* frame = runtime::FrameOf(exit_code);
  const bool has_passed = scheduled_check(frame != nullptr ? frame : __builtin_frame_address(0));
  // On a nested exit, glibc runs the remaining handlers and then ends with the new status.
  if (!has_passed && (status & 0xFF) == 0) std::exit(1);
}

// An object that main made and never deleted fails nothing, and nor does what it holds.
void ExcuseWhatStartupHolds(const Scopes& scopes, const runtime::ScanResult& scan,
                            runtime::MappedVector<runtime::Block>& lost) {
  const auto is_startups = [&scopes](const runtime::Block& block) {
    return scopes.Of(block.context).result.kind == model::ScopeKind::kStartup;
  };
  std::vector<std::uint32_t> owners;
  for (std::uint32_t index = 0; index < scan.unreached.size(); ++index) {
    if (is_startups(scan.unreached[index])) owners.push_back(index);
  }
  std::vector<model::PointerGraph::Pointer> pointers;
  for (const runtime::Edge& edge : scan.edges) pointers.push_back({edge.from, edge.to});
  const std::vector<std::uint32_t> held_by =
      model::PointerGraph(scan.unreached.size(), pointers).Flood(owners);
  lost.EraseIf([&](const runtime::Block& block) {
    const runtime::Block* found =
        std::lower_bound(scan.unreached.begin(), scan.unreached.end(), block, runtime::ByAddress);
    return !is_startups(block) &&
           held_by[found - scan.unreached.begin()] != model::PointerGraph::kNobody;
  });
}

}  // namespace

void LastCheck::Schedule(bool (*check)(const void* frame)) {
  scheduled_check = check;
  exit_code = dlsym(RTLD_NEXT, "exit");
  runtime::exit_observer.libraries_finished = CheckAtExit;

  const runtime::ScopedRuntime in_runtime;
  runtime::MemoryReader reader(!runtime::IsSingleThreaded());
  runtime::block_table.ForEach([&](const runtime::Block& block) {
    if (const runtime::Address mock = MockOfState(ExtentOf(block), reader)) mocks_.Append(mock);
  });
}

std::vector<ScopeFindings> LastCheck::FindLost(Inspector& inspector, const void* frame) {
  runtime::HoldWakingThreads();
  runtime::ScanRequest request;
  request.own_frame = frame;
  request.whole_heap = true;
  for (const runtime::Address mock : mocks_) request.given_roots.Append(mock);
  runtime::ScanResult scan;
  ScanUntilSure(inspector, request, scan);
  ExcuseWhatStartupHolds(inspector.scopes, scan, request.suspects);
  return ReportLost(inspector, request.suspects, scan);
}

}  // namespace leakgate::check
