#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// Finds what holds each of some blocks: the shortest chain of pointers from a root to the block.
class HolderChains {
 public:
  // Runs the scan. Throws Inconclusive. Without a `kind`, kept() lists every one of `blocks` that
  // is reachable, whatever holds it.
  HolderChains(Inspector& inspector, const std::vector<runtime::Block>& blocks,
               std::optional<model::Kind> kind, const void* frame);

  // Those of `blocks` that the program itself holds (HolderKind::kProgram), as indexes into
  // links(). A holder comes before the blocks that it holds.
  [[nodiscard]] const std::vector<std::uint32_t>& kept() const { return kept_; }
  [[nodiscard]] const runtime::MappedVector<runtime::HolderLink>& links() const {
    return scan_.links;
  }

  // The chain that leads to a block: root first, and without the block itself.
  std::vector<model::Holder> Describe(std::uint32_t link);

 private:
  std::string DescribeRoot(const runtime::HolderLink& first);

  Inspector& inspector_;
  runtime::ScanRequest request_;  // Kept because a chain can start in `request_.given_roots`.
  runtime::ScanResult scan_;
  std::vector<std::uint32_t> kept_;
};

// A scan that records how each block was reached. Throws Inconclusive.
void ScanForHolders(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& scan,
                    const void* frame);

// Removes from `blocks` those that the harness, the loader or a JVM allocated for itself, and those
// that are suppressed.
void KeepProgramsOwn(Inspector& inspector, model::Kind kind, std::vector<runtime::Block>& blocks);

// The window's survivors, filtered by KeepProgramsOwn.
std::vector<runtime::Block> ProgramsSurvivors(Inspector& inspector, const Window& window,
                                              model::Kind kind);

}  // namespace leakgate::check
