#pragma once

#include <jni.h>

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "jvm/heap/heap_walk.hpp"
#include "model/values/finding.hpp"

namespace leakgate::jvm {

// Works out which Java fields hold which objects and native blocks. That takes a tag on every
// object, which is slow, so it is used only to describe findings and for the kind `java`.
class JavaHolders : private HeapWalk {
 public:
  struct Population {
    std::string class_name;
    std::string source_file;
    std::string holder;
    model::Amount amount;
  };

  // Walks the heap. A Visit must exist for the life of this object. Throws check::Inconclusive.
  // With `strong_paths_first`, an extra walk leaves out every java.lang.ref.Reference. Otherwise an
  // object that has a Cleaner can be reached through that first, and not through its holder.
  explicit JavaHolders(JNIEnv* env, bool strong_paths_first = false);

  // Describes each `long` that points into a block: `the Java field Owner.handle, under ...`.
  std::map<runtime::Address, std::string> DescribeHandles();
  // The objects of the application's classes, by class and holder.
  std::vector<Population> Populations();
  // The names of the application's loaded classes. A name repeats if several loaders have loaded
  // it.
  [[nodiscard]] std::vector<std::string> ApplicationClasses() const;

 private:
  struct Class {
    jclass type;
    std::string name;
    bool is_applications;
    bool is_reference;
  };

  struct Field {
    jlong class_tag = 0;  // 0 for none.
    jint index = 0;

    [[nodiscard]] auto Key() const { return std::tie(class_tag, index); }
  };

  // The way to an object, from the last static field or thread-local on it.
  struct Path {
    Field static_field;
    bool is_thread_local = false;
    // The first and the last of the application's instance fields after that.
    Field outer_field;
    Field instance_field;
    [[nodiscard]] auto Key() const {
      return std::tuple_cat(static_field.Key(), std::tie(is_thread_local), outer_field.Key(),
                            instance_field.Key());
    }
    bool operator<(const Path& other) const { return Key() < other.Key(); }
  };

  bool OnReference(const Source& source, Object object) override;
  void OnLong(const Source& source, runtime::Address value) override;

  [[nodiscard]] bool IsApplications(jlong class_tag) const;
  std::size_t PathThrough(const Source& source);
  std::string NameOf(Field field);
  std::string Describe(const Path& path);

  JNIEnv* env_;
  jlong thread_local_entry_tag_ = -1;
  bool enters_references_ = false;
  // A class's tag is its index in `classes_` plus one. Any other object's tag is -1 less its index
  // in `paths_`.
  std::vector<Class> classes_;
  std::vector<Path> paths_{1};
  std::map<Path, std::size_t> path_indexes_;
  std::map<runtime::Address, std::pair<Source, std::size_t>> handles_;
  std::map<std::pair<jlong, std::size_t>, model::Amount> populations_;
  std::map<std::pair<jlong, jint>, std::string> field_names_;
};

}  // namespace leakgate::jvm
