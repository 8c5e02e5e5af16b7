#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::check {

// The shortest chains from the roots to some blocks.
class HolderChains {
 public:
  // Scans. Throws Inconclusive. Without a `kind`, it keeps every block that is reached.
  HolderChains(Inspector& inspector, const std::vector<runtime::Block>& blocks,
               std::optional<model::Kind> kind, const void* frame);

  // Of those blocks, the ones that the program's own code allocated and can still reach, as indexes
  // into reaches(). A holder comes before what it holds.
  [[nodiscard]] const std::vector<std::uint32_t>& kept() const { return kept_; }
  [[nodiscard]] const runtime::MappedVector<runtime::HolderLink>& links() const {
    return scan_.links;
  }

  // Root first, and without the block itself.
  std::vector<model::Holder> Describe(std::uint32_t link);

 private:
  std::string DescribeRoot(const runtime::HolderLink& first);

  Inspector& inspector_;
  runtime::ScanRequest request_;  // Chains can start in its given roots.
  runtime::ScanResult scan_;
  std::vector<std::uint32_t> kept_;
};

// A scan that records how each block was reached. Throws Inconclusive.
void ScanForHolders(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& scan,
                    const void* frame);

// Takes out the blocks that the framework, the loader or a JVM allocated for itself, and those that
// are suppressed.
void KeepProgramsOwn(Inspector& inspector, model::Kind kind, std::vector<runtime::Block>& blocks);

// The program's own among the window's survivors.
std::vector<runtime::Block> ProgramsSurvivors(Inspector& inspector, const Window& window,
                                              model::Kind kind);

}  // namespace leakgate::check
