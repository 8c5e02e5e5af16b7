#include "jvm/kinds/unreleased_resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "model/values/text.hpp"

namespace leakgate::jvm {
namespace {

std::string Explain(const JniResource& resource) {
  switch (resource.kind) {
    case ResourceKind::kGlobalReference:
      return "A global reference was never deleted, and is stored nowhere. Call DeleteGlobalRef.";
    case ResourceKind::kWeakReference:
      return "A weak reference was never deleted, and is stored nowhere. Call DeleteWeakGlobalRef.";
    case ResourceKind::kStringCharacters:
      return fmt::format("A string's characters were never released. Call Release{}.",
                         std::string_view(resource.function).substr(3));
    case ResourceKind::kArrayElements:
      return fmt::format(
          "An array's elements were never released. Call Release{} with 0 or JNI_ABORT: "
          "JNI_COMMIT does not release.",
          std::string_view(resource.function).substr(3));
    case ResourceKind::kArrayCritical:
    case ResourceKind::kStringCritical:
      return fmt::format(
          "A critical section was left open, which can block the collector. Call Release{}.",
          std::string_view(resource.function).substr(3));
    case ResourceKind::kMonitor:
      return "A monitor was entered and never left. Call MonitorExit.";
    case ResourceKind::kLocalFrame:
      return "A local frame was pushed and never popped. Call PopLocalFrame.";
    case ResourceKind::kLocalReference:
      return fmt::format(
          "More than {} local references piled up on an attached thread, where no return to Java "
          "frees them. Call DeleteLocalRef, or use PushLocalFrame.",
          kMostLocalReferences);
    case ResourceKind::kAttachment:
      break;
  }
  return "The thread ended while it was attached to the JVM. Call DetachCurrentThread.";
}

bool IsLeaked(const JniResource& resource, const runtime::ScanRequest& request) {
  if (!BelongsToThread(resource.kind)) {
    return std::binary_search(request.watched.begin(), request.watched.end(),
                              resource.handle.value());
  }
  if (resource.abandoned || resource.taken_back || resource.kind == ResourceKind::kLocalReference)
    return true;
  // A busy thread may still release the resource, so only this thread and idle ones count.
  return resource.tid == ThisTid() ||
         std::any_of(request.idle_threads.begin(), request.idle_threads.end(),
                     [&](const runtime::IdleThread& idle) { return idle.tid == resource.tid; });
}

// Whether this is a global or weak reference to a class, made once in JNI_OnLoad or a static
// initialiser. Code that caches a method id makes one. Often nothing reads the reference again, so
// the optimiser removes its variable and it looks lost.
bool CachesClassOnce(const JniResource& resource, check::StackNames& names) {
  if (!resource.is_to_class) return false;
  const model::Stack& frames = names.Frames(resource.origin.stack);
  return std::any_of(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return model::StartsWith(frame.function, "JNI_OnLoad") ||
           model::EndsWith(frame.function, ".<clinit>");
  });
}

template <typename Predicate>
void EraseIf(std::vector<JniResource>& resources, Predicate predicate) {
  resources.erase(std::remove_if(resources.begin(), resources.end(), predicate), resources.end());
}

std::unordered_set<std::uint64_t> SerialsOf(const std::vector<JniResource>& resources) {
  std::unordered_set<std::uint64_t> serials;
  for (const JniResource& resource : resources) serials.insert(resource.serial);
  return serials;
}

void WatchValuesOf(const std::vector<JniResource>& resources,
                   runtime::MappedVector<runtime::Address>& values) {
  for (const JniResource& resource : resources) {
    if (!BelongsToThread(resource.kind)) values.Append(resource.handle.value());
  }
  std::sort(values.begin(), values.end());
  values.Erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

UnreleasedResources::UnreleasedResources(check::Inspector& inspector, const check::Window* window)
    : inspector_(inspector), window_(window) {
  JniResources::Get().ForEach([this](const JniResource& resource) {
    if (IsInQuestion(resource)) resources_.push_back(resource);
  });
  DropFewLocalReferences();
}

bool UnreleasedResources::IsInQuestion(const JniResource& resource) const {
  if (resource.is_reported || (resource.kind == ResourceKind::kAttachment && !resource.abandoned))
    return false;
  if (window_ != nullptr) return inspector_.scopes.Holds(*window_, resource.origin.context);
  const model::ScopeResult& scope = inspector_.scopes.Of(resource.origin.context).result;
  // A thread's resource that was acquired before the tests, as in main, may be released after them.
  const bool still_mains = scope.kind == model::ScopeKind::kStartup &&
                           BelongsToThread(resource.kind) && !resource.abandoned;
  return scope.status == model::CheckStatus::kChecked && !still_mains &&
         resource.kind != ResourceKind::kLocalReference;
}

void UnreleasedResources::DropFewLocalReferences() {
  std::map<pid_t, std::size_t> counts;
  for (const JniResource& resource : resources_) {
    if (resource.kind == ResourceKind::kLocalReference) ++counts[resource.tid];
  }
  EraseIf(resources_, [&counts](const JniResource& resource) {
    return resource.kind == ResourceKind::kLocalReference &&
           counts[resource.tid] <= kMostLocalReferences;
  });
}

bool UnreleasedResources::AnyIsOnAnotherThread() const {
  return std::any_of(resources_.begin(), resources_.end(), [](const JniResource& resource) {
    return BelongsToThread(resource.kind) && !resource.abandoned && resource.tid != ThisTid();
  });
}

std::vector<JniResource> UnreleasedResources::StillOut() const {
  std::vector<JniResource> out;
  if (resources_.empty()) return out;
  const std::unordered_set<std::uint64_t> serials = SerialsOf(resources_);
  JniResources::Get().ForEach([&](const JniResource& resource) {
    if (serials.count(resource.serial) != 0) out.push_back(resource);
  });
  return out;
}

void UnreleasedResources::Watch(runtime::ScanRequest& request) const {
  WatchValuesOf(resources_, request.watched);
}

void UnreleasedResources::UnwatchReleased(runtime::ScanRequest& request) const {
  runtime::MappedVector<runtime::Address> out;
  WatchValuesOf(StillOut(), out);
  request.watched.EraseIf([&out](runtime::Address value) {
    return !std::binary_search(out.begin(), out.end(), value);
  });
}

void UnreleasedResources::Report(const runtime::ScanRequest& request,
                                 std::vector<check::ScopeFindings>& findings) {
  resources_ = StillOut();
  EraseIf(resources_,
          [&request](const JniResource& resource) { return !IsLeaked(resource, request); });
  DropFewLocalReferences();
  if (resources_.empty()) return;
  const std::unordered_set<std::uint64_t> serials = SerialsOf(resources_);
  JniResources::Get().ForEach(
      [&](JniResource& resource) { resource.is_reported |= serials.count(resource.serial) != 0; });

  std::map<std::tuple<runtime::ContextId, runtime::StackId, std::string_view>, model::Finding>
      by_origin;
  for (const JniResource& resource : resources_) {
    if (CachesClassOnce(resource, inspector_.names)) continue;
    const auto [place, is_new] =
        by_origin.try_emplace({resource.origin.context, resource.origin.stack, resource.function});
    model::Finding& finding = place->second;
    if (is_new) {
      finding = inspector_.FindingFrom(model::Kind::kJni, resource.origin);
      if (!finding.frames.empty()) {
        model::Frame& entry = finding.frames.front().Edit();
        entry.function = entry.symbol = resource.function;
      }
      finding.notes.insert(finding.notes.begin(), Explain(resource));
    }
    ++finding.total.blocks;
  }
  for (auto& [origin, finding] : by_origin) {
    if (inspector_.suppressions.Match(finding.frames, finding.kind) != model::Suppressed::kNo) {
      continue;
    }
    check::Scope* scope = &inspector_.scopes.Of(std::get<0>(origin));
    auto place = std::find_if(findings.begin(), findings.end(),
                              [scope](const auto& each) { return each.scope == scope; });
    if (place == findings.end()) place = findings.insert(place, {scope, {}});
    place->findings.push_back(std::move(finding));
  }
}

}  // namespace leakgate::jvm
