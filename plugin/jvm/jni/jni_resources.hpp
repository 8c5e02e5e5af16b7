#pragma once

// Records the JNI resources that the program has acquired and not yet released.

#include <jni.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/stack.hpp"

namespace leakgate::jvm {

enum class ResourceKind : std::uint8_t {
  // Any thread can release these, as long as the program has stored the handle somewhere.
  kGlobalReference,
  kWeakReference,
  kStringCharacters,
  kArrayElements,
  // Only the thread that acquired these can release them.
  kArrayCritical,
  kStringCritical,
  kMonitor,
  kLocalFrame,
  kLocalReference,
  kAttachment,
};

constexpr bool BelongsToThread(ResourceKind kind) { return kind >= ResourceKind::kArrayCritical; }
constexpr bool IsCritical(ResourceKind kind) {
  return kind == ResourceKind::kArrayCritical || kind == ResourceKind::kStringCritical;
}

// A value stored with its bits inverted, so that a scan never takes leakgate's copy for a pointer.
class Disguised {
 public:
  Disguised() = default;
  explicit Disguised(runtime::Address value) : inverted_(~value) {}
  explicit Disguised(const void* pointer) : Disguised(runtime::AddressOf(pointer)) {}

  [[nodiscard]] runtime::Address value() const { return ~inverted_; }
  [[nodiscard]] runtime::Address key() const { return inverted_; }

 private:
  runtime::Address inverted_ = 0;
};

struct JniResource {
  ResourceKind kind = ResourceKind::kGlobalReference;
  const char* function = "";
  runtime::Origin origin;
  Disguised handle;
  jobject critical_object = nullptr;  // A global reference, so that leakgate can end the section.
  // What snapshots count it under. Empty for a resource that belongs to a thread.
  runtime::StackId counted_stack = runtime::kEmptyStack;
  pid_t tid = 0;
  std::uint64_t serial = 0;
  bool is_to_class = false;
  bool abandoned = false;    // Its thread has ended.
  bool taken_back = false;   // leakgate has ended this critical section itself.
  bool is_reported = false;  // Already reported, or excused.
};

class JniResources {
 public:
  static JniResources& Get();

  // These act for the calling thread. A resource whose origin has no context is not recorded.
  void Acquire(JniResource resource);
  std::optional<JniResource> Release(ResourceKind kind, Disguised handle);
  void PopLocalFrame();
  void DetachThisThread();  // Drops the resources that JNI releases when a thread detaches.
  void AbandonThisThread();
  // Marks this thread's critical sections as `taken_back` and returns them, for the caller to end.
  // Leaves out those without a `critical_object`.
  std::vector<JniResource> TakeBackCriticalSections();

  void ForgetWhatDiesWithTheJvm();
  void ForgetShared();

  // Holds the lock, so no resource is released while `visit` runs.
  void ForEach(const std::function<void(JniResource&)>& visit);

 private:
  using Resources = std::unordered_multimap<runtime::Address, JniResource>;

  struct LocalFrame {
    std::optional<JniResource> resource;  // Empty for the thread's outermost frame.
    std::uint32_t upcall_depth = 0;
    Resources references;
  };

  struct ThreadResources {
    Resources resources;
    std::vector<LocalFrame> frames{1};
  };

  class Lock;

  static std::optional<JniResource> Remove(Resources& resources, ResourceKind kind,
                                           Disguised handle);
  static void ForEachOf(ThreadResources& thread, const std::function<void(JniResource&)>& visit);

  std::mutex mutex_;
  std::uint64_t last_serial_ = 0;
  Resources shared_;
  std::unordered_map<pid_t, ThreadResources> threads_;
  std::vector<JniResource> abandoned_;
};

pid_t ThisTid();

}  // namespace leakgate::jvm
