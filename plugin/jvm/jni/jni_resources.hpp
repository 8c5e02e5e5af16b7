#pragma once

// The JNI resources that the program has taken and not yet given back.

#include <jni.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/blocks/origin.hpp"

namespace leakgate::jvm {

enum class ResourceKind : std::uint8_t {
  // Any thread can give these back, for as long as the value is stored somewhere.
  kGlobalReference,
  kWeakReference,
  kStringCharacters,
  kArrayElements,
  // These belong to a thread.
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

// A value that no scan takes for a pointer, wherever a copy of it is left.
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
  jobject critical_object = nullptr;  // A global reference, with which to end the section.
  pid_t tid = 0;
  std::uint64_t serial = 0;
  bool is_to_class = false;
  bool abandoned = false;    // Its thread has ended.
  bool taken_back = false;   // leakgate has ended this critical section itself.
  bool is_reported = false;  // Or excused.
};

class JniResources {
 public:
  static JniResources& Get();

  // These are about the calling thread. A loan without a context is not recorded.
  void Acquire(JniResource resource);
  std::optional<JniResource> Release(ResourceKind kind, Disguised handle);
  void PopLocalFrame();
  void DetachThisThread();  // Frees all that JNI says a detaching thread gives up.
  void AbandonThisThread();
  // Marks as taken back the critical sections that can be, and gives them.
  std::vector<JniResource> TakeBackCriticalSections();

  void ForgetWhatDiesWithTheJvm();

  // No resource is given back while `visit` runs.
  void ForEach(const std::function<void(JniResource&)>& visit);

 private:
  using Resources = std::unordered_multimap<runtime::Address, JniResource>;

  struct LocalFrame {
    std::optional<JniResource> resource;  // None for the thread's first.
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
