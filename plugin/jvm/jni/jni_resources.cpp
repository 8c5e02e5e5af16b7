#include "jvm/jni/jni_resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "check/inspect/internal_work.hpp"
#include "jvm/vm/this_java_thread.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::jvm {
namespace {

template <typename Map, typename Predicate>
void EraseResourcesIf(Map& resources, Predicate predicate) {
  for (auto resource = resources.begin(); resource != resources.end();) {
    resource = predicate(resource->second.kind) ? resources.erase(resource) : std::next(resource);
  }
}

}  // namespace

class JniResources::Lock {
 public:
  explicit Lock(JniResources& instance) : lock_(instance.mutex_) {}

 private:
  check::InternalWork work_;
  std::scoped_lock<std::mutex> lock_;
};

pid_t ThisTid() {
  const runtime::ThreadRecord* record = runtime::this_thread.record;
  return record != nullptr ? record->tid : runtime::kernel::ThreadId();
}

JniResources& JniResources::Get() {
  static JniResources* const instance = [] {
    const check::InternalWork work;
    return new JniResources;
  }();
  return *instance;
}

void JniResources::Acquire(JniResource resource) {
  if (resource.origin.context == runtime::kNoContext) return;
  const Lock lock(*this);
  resource.tid = ThisTid();
  resource.serial = ++last_serial_;
  if (!BelongsToThread(resource.kind)) {
    runtime::CountJniAcquisition(resource.counted_stack);
    shared_.emplace(resource.handle.key(), resource);
    return;
  }
  ThreadResources& thread = threads_[resource.tid];
  if (resource.kind == ResourceKind::kLocalFrame) {
    thread.frames.push_back({resource, this_java_thread.upcall_depth, {}});
  } else if (resource.kind == ResourceKind::kLocalReference) {
    thread.frames.back().references.emplace(resource.handle.key(), resource);
  } else {
    thread.resources.emplace(resource.handle.key(), resource);
  }
}

// Equal handles, as from entering one monitor twice, are released newest first.
std::optional<JniResource> JniResources::Remove(Resources& resources, ResourceKind kind,
                                                Disguised handle) {
  auto newest = resources.end();
  for (auto [resource, end] = resources.equal_range(handle.key()); resource != end; ++resource) {
    if (resource->second.kind == kind &&
        (newest == resources.end() || resource->second.serial > newest->second.serial)) {
      newest = resource;
    }
  }
  if (newest == resources.end()) return std::nullopt;
  runtime::CountJniRelease(newest->second.counted_stack);
  return resources.extract(newest).mapped();
}

std::optional<JniResource> JniResources::Release(ResourceKind kind, Disguised handle) {
  const Lock lock(*this);
  if (!BelongsToThread(kind)) return Remove(shared_, kind, handle);
  const auto thread = threads_.find(ThisTid());
  if (thread == threads_.end()) return std::nullopt;
  if (kind != ResourceKind::kLocalReference) return Remove(thread->second.resources, kind, handle);
  for (LocalFrame& frame : thread->second.frames) {
    if (std::optional<JniResource> resource = Remove(frame.references, kind, handle))
      return resource;
  }
  return std::nullopt;
}

void JniResources::PopLocalFrame() {
  const Lock lock(*this);
  const auto thread = threads_.find(ThisTid());
  if (thread == threads_.end()) return;
  // Pop the newest frame that was pushed at this call depth. A nested native method may have left
  // an unpopped frame above it.
  std::vector<LocalFrame>& frames = thread->second.frames;
  const auto own = std::find_if(frames.rbegin(), frames.rend(), [](const LocalFrame& frame) {
    return frame.resource && frame.upcall_depth == this_java_thread.upcall_depth;
  });
  if (own == frames.rend()) return;
  for (auto inner = frames.rbegin(); inner != own; ++inner) inner->references.clear();
  frames.erase(std::next(own).base());
}

void JniResources::DetachThisThread() {
  const Lock lock(*this);
  const auto thread = threads_.find(ThisTid());
  if (thread == threads_.end()) return;
  thread->second.frames = std::vector<LocalFrame>(1);
  EraseResourcesIf(thread->second.resources, [](ResourceKind kind) { return !IsCritical(kind); });
}

void JniResources::AbandonThisThread() {
  const Lock lock(*this);
  const auto thread = threads_.find(ThisTid());
  if (thread == threads_.end()) return;
  ForEachOf(thread->second, [this](JniResource& resource) {
    resource.abandoned = true;
    if (resource.kind != ResourceKind::kLocalReference && !resource.is_reported)
      abandoned_.push_back(resource);
  });
  threads_.erase(thread);
}

std::vector<JniResource> JniResources::TakeBackCriticalSections() {
  const Lock lock(*this);
  std::vector<JniResource> taken;
  const auto thread = threads_.find(ThisTid());
  if (thread == threads_.end()) return taken;
  for (auto& [key, resource] : thread->second.resources) {
    if (resource.critical_object == nullptr) continue;
    taken.push_back(resource);
    resource.taken_back = true;
    resource.critical_object = nullptr;
  }
  return taken;
}

void JniResources::ForgetWhatDiesWithTheJvm() {
  const Lock lock(*this);
  EraseResourcesIf(shared_, [](ResourceKind kind) { return kind <= ResourceKind::kWeakReference; });
  for (auto& [tid, thread] : threads_) {
    thread.frames = std::vector<LocalFrame>(1);
    EraseResourcesIf(thread.resources, [](ResourceKind kind) { return !IsCritical(kind); });
  }
}

void JniResources::ForgetShared() {
  const Lock lock(*this);
  shared_ = Resources();
}

void JniResources::ForEachOf(ThreadResources& thread,
                             const std::function<void(JniResource&)>& visit) {
  for (auto& [key, resource] : thread.resources) visit(resource);
  for (LocalFrame& frame : thread.frames) {
    if (frame.resource) visit(*frame.resource);
    for (auto& [key, resource] : frame.references) visit(resource);
  }
}

void JniResources::ForEach(const std::function<void(JniResource&)>& visit) {
  const Lock lock(*this);
  for (auto& [key, resource] : shared_) visit(resource);
  for (auto& [tid, thread] : threads_) ForEachOf(thread, visit);
  for (JniResource& resource : abandoned_) visit(resource);
}

}  // namespace leakgate::jvm
