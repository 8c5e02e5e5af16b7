#pragma once

#include <jvmti.h>

#include "jvm/vm/java_vm.hpp"
#include "runtime/basics.hpp"

namespace leakgate::jvm {

// The object in which JUnit keeps the current test's instance. Heap walks skip it, because JUnit is
// about to drop it. This matches GoogleTest, which destroys the fixture before the check.
inline jobject test_instances = nullptr;

// One JVMTI walk over the reachable Java objects, with its own set of object tags. The callbacks
// run on a JVM thread while Java threads are stopped, and must not call into the JVM.
class HeapWalk {
 public:
  // Where a reference or a number is stored. The tags are those of the holder and of its class.
  struct Source {
    jvmtiHeapReferenceKind kind;
    jint field_index;
    jlong tag;
    jlong class_tag;
  };
  struct Object {
    jlong& tag;
    jlong class_tag;
    jlong size;
  };

  HeapWalk();  // Throws check::Inconclusive.
  HeapWalk(const HeapWalk&) = delete;
  HeapWalk& operator=(const HeapWalk&) = delete;
  virtual ~HeapWalk();

 protected:
  void Tag(jobject object, jlong tag) { tags_->SetTag(object, tag); }
  jlong TagOf(jobject object);
  void FindTagged(jlong tag, JvmtiArray<jobject>& objects);
  void Run();  // Throws check::Inconclusive.

 private:
  struct Callbacks;

  // Returns whether the walk should follow the object's own references.
  virtual bool OnReference(const Source& source, Object object) = 0;
  // For each `long` that is large enough to be an address, in a field or in an array.
  virtual void OnLong(const Source& source, runtime::Address value) = 0;

  jvmtiEnv* tags_ = nullptr;
};

}  // namespace leakgate::jvm
