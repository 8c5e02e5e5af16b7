#include "check/kinds/open_descriptors.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "check/inspect/inconclusive.hpp"
#include "check/kinds/descriptor_text.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

runtime::DescriptorRecord RecordOf(int descriptor, runtime::FileIdentity file) {
  const runtime::ScopedRuntime in_runtime;
  return runtime::FindDescriptor(descriptor, file);
}

}  // namespace

void OpenDescriptors::GiveNewTo(const Scope& scope) {
  runtime::MappedVector<int> descriptors;
  if (!runtime::ListNumberedEntries(runtime::kernel::kDescriptorFolder, descriptors)) {
    throw Inconclusive("the open descriptors could not be listed. Is there none left to open?");
  }
  std::map<int, Known> now;
  for (const int descriptor : descriptors) {
    Known current{{}, &scope};
    if (!runtime::IdentifyDescriptor(descriptor, current.file)) continue;
    const auto before = known_.find(descriptor);
    if (before != known_.end() && before->second.file == current.file) current = before->second;
    now.emplace(descriptor, current);
  }
  known_ = std::move(now);
}

std::vector<model::Finding> OpenDescriptors::LeftBy(Inspector& inspector, const Scope& scope) {
  GiveNewTo(scope);
  std::vector<model::Finding> findings;
  for (const auto& [descriptor, known] : known_) {
    // Redirecting stdin, stdout or stderr uses up no descriptor, so it is no leak.
    if (known.scope != &scope || descriptor <= STDERR_FILENO) continue;
    const runtime::DescriptorRecord record = RecordOf(descriptor, known.file);
    const bool hooked = record.function != nullptr;
    if (hooked && record.origin.context == runtime::kNoContext) continue;

    model::Finding finding;
    if (hooked && &inspector.scopes.Of(record.origin.context) == &scope) {
      finding = inspector.FindingFrom(model::Kind::kFd, record.origin);
      if (!finding.frames.empty()) {
        model::Frame& entry = finding.frames.front().Edit();
        entry.function = entry.symbol = record.function;
      }
    } else {
      finding.kind = model::Kind::kFd;
      finding.notes.emplace_back(
          "It has no stack: the call that made it is not one that leakgate hooks.");
    }
    if (inspector.suppressions.Match(finding.frames, finding.kind) != model::Suppressed::kNo) {
      continue;
    }
    finding.total = {0, 1};
    finding.notes.insert(finding.notes.begin(), fmt::format("Descriptor {} is {}.", descriptor,
                                                            DescribeDescriptor(descriptor)));
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace leakgate::check
