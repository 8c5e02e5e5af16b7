#include "jvm/jni/fresh_references.hpp"

#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "check/inspect/internal_work.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/basics.hpp"

namespace leakgate::jvm {
namespace {

// What placeholders refer to. It is alive anyway.
jobject placeholder_object = nullptr;

jobject MakeReference(JNIEnv* env, jobject object, bool is_weak) {
  return (is_weak ? java_vm.jni->NewWeakGlobalRef : java_vm.jni->NewGlobalRef)(env, object);
}

void DropReference(JNIEnv* env, jobject reference, bool is_weak) {
  (is_weak ? java_vm.jni->DeleteWeakGlobalRef : java_vm.jni->DeleteGlobalRef)(env, reference);
}

// The values of one sort of reference that must not be handed out.
class ReferenceQuarantine {
 public:
  static ReferenceQuarantine& For(bool is_weak) {
    const check::InternalWork work;
    static auto* global = new ReferenceQuarantine;
    static auto* weak = new ReferenceQuarantine;
    return is_weak ? *weak : *global;
  }

  bool Has(jobject reference) {
    const std::scoped_lock lock(mutex_);
    return is_placeholder_.count(Disguised(reference).key()) != 0;
  }

  // Returns the placeholder that leaves to make room, for the caller to delete, or null.
  jobject Add(jobject reference, bool is_placeholder) {
    // Each placeholder is a root that every collection and every walk of the Java heap visits.
    constexpr std::size_t kMostValues = 16384;
    const check::InternalWork work;
    const std::scoped_lock lock(mutex_);
    const Disguised value(reference);
    if (is_placeholder_.insert_or_assign(value.key(), is_placeholder).second) {
      oldest_first_.push_back(value);
    }
    if (oldest_first_.size() <= kMostValues) return nullptr;
    const Disguised oldest = oldest_first_.front();
    oldest_first_.pop_front();
    const bool was_placeholder = is_placeholder_.extract(oldest.key()).mapped();
    return was_placeholder ? runtime::PointerTo<_jobject>(oldest.value()) : nullptr;
  }

 private:
  std::mutex mutex_;  // Never held during a JNI call, which can wait for a collection.
  std::unordered_map<runtime::Address, bool> is_placeholder_;
  std::deque<Disguised> oldest_first_;
};

// Where references have no tag bits, as in JDK 17, the first in one of HotSpot's tables equals the
// table's address. That lies on the stack of any thread that has used the table.
bool MayStartTable(jobject reference) {
  constexpr runtime::Address kTableAlignment = 64;
  return runtime::AddressOf(reference) % kTableAlignment == 0;
}

bool KeepsReferencesFresh() {
  return placeholder_object != nullptr && runtime::settings.quarantine.load();
}

void QuarantineReference(JNIEnv* env, jobject reference, bool is_weak, bool is_placeholder) {
  // A placeholder for such a value stays for good, or it would have to be made again at once.
  if (MayStartTable(reference)) return;
  jobject oldest = ReferenceQuarantine::For(is_weak).Add(reference, is_placeholder);
  if (oldest != nullptr) DropReference(env, oldest, is_weak);
}

}  // namespace

void PrepareFreshReferences(JNIEnv* env) {
  placeholder_object = MakeReference(env, java_vm.jni->FindClass(env, "java/lang/Object"), false);
}

jobject MakeFreshReference(JNIEnv* env, jobject object, bool is_weak) {
  for (;;) {
    jobject reference = MakeReference(env, object, is_weak);
    if (reference == nullptr || !KeepsReferencesFresh() ||
        !(MayStartTable(reference) || ReferenceQuarantine::For(is_weak).Has(reference))) {
      return reference;
    }
    // It would keep `object` alive, so it cannot be the placeholder itself.
    DropReference(env, reference, is_weak);
    QuarantineReference(env, MakeReference(env, placeholder_object, is_weak), is_weak,
                        /*is_placeholder=*/true);
  }
}

void RetireReference(JNIEnv* env, jobject reference, bool is_weak) {
  if (KeepsReferencesFresh())
    QuarantineReference(env, reference, is_weak, /*is_placeholder=*/false);
  DropReference(env, reference, is_weak);
}

}  // namespace leakgate::jvm
