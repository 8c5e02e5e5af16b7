#include "jvm/heap/java_holders.hpp"

#include <algorithm>
#include <utility>

#include "jvm/vm/java_names.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/record.hpp"

namespace leakgate::jvm {
namespace {

void AddInterfaces(JNIEnv* env, jclass type, std::vector<jclass>& found) {
  for (std::size_t next = found.size(); type != nullptr; ++next) {
    JvmtiArray<jclass> direct;
    java_vm.jvmti->GetImplementedInterfaces(type, &direct.count, &direct.items);
    for (jclass interface : direct) {
      const bool known = std::any_of(found.begin(), found.end(), [&](jclass other) {
        return java_vm.jni->IsSameObject(env, interface, other) == JNI_TRUE;
      });
      if (!known) found.push_back(interface);
    }
    type = next < found.size() ? found[next] : nullptr;
  }
}

// JVMTI numbers the fields of all interfaces first, and then those of each class from Object down.
std::string NameOfField(JNIEnv* env, jclass type, jint index) {
  std::vector<jclass> lineage;
  std::vector<jclass> owners;
  for (jclass next = type; next != nullptr; next = java_vm.jni->GetSuperclass(env, next)) {
    lineage.push_back(next);
    AddInterfaces(env, next, owners);
  }
  owners.insert(owners.end(), lineage.rbegin(), lineage.rend());
  for (jclass owner : owners) {
    JvmtiArray<jfieldID> fields;
    java_vm.jvmti->GetClassFields(owner, &fields.count, &fields.items);
    if (index < fields.count) {
      JvmtiArray<char> name;
      java_vm.jvmti->GetFieldName(owner, fields.items[index], &name.items, nullptr, nullptr);
      return NameOfClass(owner) + "." + TextOf(name);
    }
    index -= fields.count;
  }
  return "of " + NameOfClass(type);
}

}  // namespace

JavaHolders::JavaHolders(JNIEnv* env, bool strong_paths_first) : env_(env) {
  jclass reference = java_vm.jni->FindClass(env, "java/lang/ref/Reference");
  JvmtiArray<jclass> loaded;
  Require(java_vm.jvmti->GetLoadedClasses(&loaded.count, &loaded.items), "list its classes");
  for (jclass type : loaded) {
    std::string name = NameOfClass(type);
    const bool is_applications = IsApplicationName(name);
    const bool is_reference = java_vm.jni->IsAssignableFrom(env, type, reference) == JNI_TRUE;
    classes_.push_back({type, std::move(name), is_applications, is_reference});
    Tag(type, static_cast<jlong>(classes_.size()));
    if (classes_.back().name == "java.lang.ThreadLocal$ThreadLocalMap$Entry") {
      thread_local_entry_tag_ = static_cast<jlong>(classes_.size());
    }
  }
  if (strong_paths_first) Run();
  enters_references_ = true;
  Run();
}

bool JavaHolders::IsApplications(jlong class_tag) const {
  return class_tag > 0 && classes_[class_tag - 1].is_applications;
}

std::size_t JavaHolders::PathThrough(const Source& source) {
  const std::size_t so_far = source.tag < 0 ? -source.tag - 1 : 0;
  Path path = paths_[so_far];
  const bool is_field = source.kind == JVMTI_HEAP_REFERENCE_FIELD;
  if (source.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD && source.tag > 0) {
    path = {{source.tag, source.field_index}, false, {}, {}};
  } else if (is_field && source.class_tag == thread_local_entry_tag_) {
    path = {{}, true, {}, {}};
  } else if (is_field && IsApplications(source.class_tag)) {
    path.instance_field = {source.class_tag, source.field_index};
    if (path.outer_field.class_tag == 0) path.outer_field = path.instance_field;
  } else {
    return so_far;
  }
  const auto [known, is_new] = path_indexes_.try_emplace(path, paths_.size());
  if (is_new) paths_.push_back(path);
  return known->second;
}

bool JavaHolders::OnReference(const Source& source, Object object) {
  if (object.tag != 0) return true;
  if (!enters_references_ && object.class_tag > 0 && classes_[object.class_tag - 1].is_reference) {
    return false;
  }
  const std::size_t path = PathThrough(source);
  object.tag = -static_cast<jlong>(path) - 1;
  if (IsApplications(object.class_tag)) {
    populations_[{object.class_tag, path}] += {static_cast<std::uint64_t>(object.size), 1};
  }
  return true;
}

void JavaHolders::OnLong(const Source& source, runtime::Address value) {
  runtime::Block block;
  if (!runtime::block_table.FindAround(value & runtime::kAddressMask, block)) return;
  const std::size_t path = PathThrough(source);
  const auto [known, is_new] = handles_.try_emplace(value, source, path);
  // An object and its Cleaner can both store the handle. The object tells the user more, and only
  // the object has a static field of the application's on its path.
  if (!is_new && !IsApplications(paths_[known->second.second].static_field.class_tag)) {
    known->second = {source, path};
  }
}

std::string JavaHolders::NameOf(Field field) {
  if (field.class_tag <= 0) return "of a class that was loaded during the check";
  const auto [known, is_new] = field_names_.try_emplace({field.class_tag, field.index});
  if (is_new) known->second = NameOfField(env_, classes_[field.class_tag - 1].type, field.index);
  return known->second;
}

std::string JavaHolders::Describe(const Path& path) {
  std::string text;
  if (path.instance_field.class_tag != 0) text = "the Java field " + NameOf(path.instance_field);
  // The application's own static field says enough. Otherwise this names the library that holds it.
  if (!IsApplications(path.static_field.class_tag) &&
      path.outer_field.Key() != path.instance_field.Key()) {
    text += ", under " + NameOf(path.outer_field);
  }
  if (path.is_thread_local) text += text.empty() ? "a Java ThreadLocal" : ", in a ThreadLocal";
  if (path.static_field.class_tag != 0) {
    text += (text.empty() ? "the static Java field " : ", under the static field ") +
            NameOf(path.static_field);
  }
  return text;
}

std::map<runtime::Address, std::string> JavaHolders::DescribeHandles() {
  std::map<runtime::Address, std::string> descriptions;
  for (const auto& [value, place] : handles_) {
    const auto& [source, path] = place;
    const bool is_static = source.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    const Field field{is_static ? source.tag : source.class_tag, source.field_index};
    std::string& text = descriptions[value];
    if (source.kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT) {
      text = "a Java long[]";
    } else if (!IsApplications(field.class_tag)) {
      text = "the Java field " + NameOf(field);
    }
    const std::string holder = Describe(paths_[path]);
    text += (text.empty() || holder.empty() ? "" : ", in ") + holder;
  }
  return descriptions;
}

std::vector<JavaHolders::Population> JavaHolders::Populations() {
  std::vector<Population> populations;
  populations.reserve(populations_.size());
  for (const auto& [key, amount] : populations_) {
    const Class& counted = classes_[key.first - 1];
    populations.push_back(
        {counted.name, SourceFileOf(counted.type), Describe(paths_[key.second]), amount});
  }
  return populations;
}

std::vector<std::string> JavaHolders::ApplicationClasses() const {
  std::vector<std::string> names;
  for (const Class& loaded : classes_) {
    if (loaded.is_applications) names.push_back(loaded.name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace leakgate::jvm
