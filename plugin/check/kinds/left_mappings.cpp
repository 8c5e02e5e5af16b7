#include "check/kinds/left_mappings.hpp"

#include <fmt/format.h>

#include <string_view>

#include "check/inspect/inconclusive.hpp"
#include "model/values/byte_size.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {
namespace {

std::string_view Source(const runtime::Mapping& mapping) {
  if (mapping.inode == 0) return "anonymous memory";
  const std::string_view path = mapping.path;
  return path == "/dev/zero (deleted)" ? "shared anonymous memory" : path;
}

}  // namespace

std::vector<model::Finding> FindLeftMappings(Inspector& inspector, Scope& scope) {
  runtime::MappedVector<runtime::ProgramMapping> mappings;
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::CopyMappings(mappings);
  }
  mappings.EraseIf([&](const runtime::ProgramMapping& mapping) {
    return !inspector.scopes.Holds({&scope}, mapping.origin.context) ||
           inspector.IsSuppressed(model::Kind::kMmap, mapping.origin.stack);
  });
  std::vector<model::Finding> findings;
  if (mappings.empty()) return findings;

  runtime::MemoryMap map;
  if (!map.Read()) throw Inconclusive("this process's mappings could not be read from /proc.");
  for (const runtime::ProgramMapping& mapping : mappings) {
    const runtime::Mapping* actual = map.Find(mapping.extent.begin);
    if (actual == nullptr) continue;  // Unmapped by a call that leakgate does not hook.
    model::Finding& finding =
        findings.emplace_back(inspector.FindingFrom(model::Kind::kMmap, mapping.origin));
    finding.total = {mapping.extent.size(), 1};
    finding.notes.push_back(fmt::format(
        "It maps {} of {}.", model::FormatCount(mapping.extent.size(), "byte"), Source(*actual)));
  }
  return findings;
}

}  // namespace leakgate::check
