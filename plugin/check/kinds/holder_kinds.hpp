#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

// Who asked for a block: the innermost frame outside the allocator and the standard library.
enum class Requester : std::uint8_t { kProgram, kFramework, kRuntime };
Requester RequesterOf(const model::Stack& frames);

bool IsLoadersBlock(const runtime::Block& block);

enum class HolderKind : std::uint8_t {
  kUnknown,
  kProgram,
  kLibrary,    // The C or C++ library, as for the time zone or a stream's buffer.
  kFramework,  // The harness, as for a mock that is allowed to leak.
  kExcused,    // An ignored or suppressed block.
};

// Decides from its chain of holders on whose behalf a reachable block is kept. Only blocks kept for
// the program are reported as `retained` or `growing`.
class HolderClassifier {
 public:
  // The request's suspects must be sorted by address.
  HolderClassifier(Inspector& inspector, const runtime::ScanRequest& request,
                   const runtime::ScanResult& scan, model::Kind kind);

  HolderKind KindOf(std::uint32_t link);
  [[nodiscard]] bool IsSuspect(const runtime::Block& block) const;

 private:
  HolderKind KindOfRoot(const runtime::HolderLink& first);
  HolderKind PassOn(HolderKind holders, const runtime::Block& block);
  bool IsExcused(const runtime::Block& block);
  bool IsLibrarysBlock(const runtime::Block& block);
  Requester RequesterOfBlock(const runtime::Block& block);

  Inspector& inspector_;
  const runtime::ScanRequest& request_;
  const runtime::ScanResult& scan_;
  model::Kind kind_;
  std::vector<HolderKind> kinds_;  // Indexed like `scan_.links`.
  std::unordered_map<runtime::StackId, bool> excused_stacks_;
  std::unordered_map<runtime::StackId, Requester> requesters_;
};

}  // namespace leakgate::check
