#include "jvm/heap/heap_walk.hpp"

#include <limits>

#include "check/inspect/internal_work.hpp"
#include "jvm/vm/java_vm.hpp"

namespace leakgate::jvm {
namespace {

constexpr jlong kPassedBy = std::numeric_limits<jlong>::min();

jint FieldIndex(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info) {
  const bool is_field =
      kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
  return is_field ? info->field.index : -1;
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): JVMTI's signatures.
struct HeapWalk::Callbacks {
  static void Offer(void* walk, const Source& source, jlong value) {
    constexpr runtime::Address kLowestAddress = 1 << 16;
    if (static_cast<runtime::Address>(value) < kLowestAddress) return;
    const check::InternalWork work;
    static_cast<HeapWalk*>(walk)->OnLong(source, value);
  }

  static jint JNICALL Reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
                                jlong class_tag, jlong holder_class_tag, jlong size, jlong* tag,
                                jlong* holder_tag, jint /*length*/, void* walk) {
    if (*tag == kPassedBy) return 0;
    const check::InternalWork work;
    const Source source{kind, FieldIndex(kind, info), holder_tag == nullptr ? 0 : *holder_tag,
                        holder_class_tag};
    const bool enter = static_cast<HeapWalk*>(walk)->OnReference(source, {*tag, class_tag, size});
    return enter ? JVMTI_VISIT_OBJECTS : 0;
  }

  static jint JNICALL Field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
                            jlong class_tag, jlong* tag, jvalue value, jvmtiPrimitiveType type,
                            void* walk) {
    if (type == JVMTI_PRIMITIVE_TYPE_LONG) {
      Offer(walk, {kind, FieldIndex(kind, info), *tag, class_tag}, value.j);
    }
    return 0;
  }

  static jint JNICALL Array(jlong class_tag, jlong /*size*/, jlong* tag, jint count,
                            jvmtiPrimitiveType type, const void* elements, void* walk) {
    if (type != JVMTI_PRIMITIVE_TYPE_LONG) return 0;
    const Source source{JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, -1, *tag, class_tag};
    for (jint index = 0; index < count; ++index) {
      Offer(walk, source, static_cast<const jlong*>(elements)[index]);
    }
    return 0;
  }
};
// NOLINTEND(readability-non-const-parameter)

HeapWalk::HeapWalk() {
  void* tags = nullptr;
  const bool given = java_vm.invoke.GetEnv(java_vm.vm, &tags, JVMTI_VERSION_1_2) == JNI_OK;
  Require(given ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE, "show its heap");
  tags_ = static_cast<jvmtiEnv*>(tags);
  jvmtiCapabilities capabilities{};
  capabilities.can_tag_objects = 1;
  tags_->AddCapabilities(&capabilities);  // Run fails without it.
}

HeapWalk::~HeapWalk() { tags_->DisposeEnvironment(); }

jlong HeapWalk::TagOf(jobject object) {
  jlong tag = 0;
  tags_->GetTag(object, &tag);
  return tag;
}

void HeapWalk::FindTagged(jlong tag, JvmtiArray<jobject>& objects) {
  tags_->GetObjectsWithTags(1, &tag, &objects.count, &objects.items, nullptr);
}

void HeapWalk::Run() {
  if (test_instances != nullptr) Tag(test_instances, kPassedBy);
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = Callbacks::Reference;
  callbacks.primitive_field_callback = Callbacks::Field;
  callbacks.array_primitive_value_callback = Callbacks::Array;
  Require(tags_->FollowReferences(0, nullptr, nullptr, &callbacks, this), "walk its heap");
}

}  // namespace leakgate::jvm
