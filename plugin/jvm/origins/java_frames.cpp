#include "jvm/origins/java_frames.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "jvm/vm/java_names.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/this_java_thread.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"

namespace leakgate::jvm {
namespace {

using Place = std::pair<jmethodID, jlocation>;

struct HashPlace {
  std::size_t operator()(const Place& place) const {
    return std::hash<jmethodID>()(place.first) * 31 + place.second;
  }
};

struct FrameTable {
  static FrameTable& Get() {
    static auto* table = new FrameTable;
    return *table;
  }

  std::mutex mutex;
  std::unordered_map<Place, JavaFrame, HashPlace> by_place;
  std::vector<model::Frame> names{kUnsafeFrame + 1};
};

__thread std::vector<jobject>* deferred_references __attribute__((tls_model("initial-exec")));

// Inside the program's own critical section, the reference stays until the native method returns.
void DeleteWhenAllowed(JNIEnv* env, jobject reference) {
  if (this_java_thread.jdk_critical_sections != 0) {
    if (deferred_references == nullptr) deferred_references = new std::vector<jobject>;
    deferred_references->push_back(reference);
  } else if (this_java_thread.open_critical_sections == 0) {
    java_vm.jni->DeleteLocalRef(env, reference);
  }
}

std::uint32_t LineOf(const jvmtiFrameInfo& frame) {
  JvmtiArray<jvmtiLineNumberEntry> lines;
  java_vm.jvmti->GetLineNumberTable(frame.method, &lines.count, &lines.items);
  jvmtiLineNumberEntry best{-1, 0};
  for (const jvmtiLineNumberEntry& line : lines) {
    if (line.start_location <= frame.location && line.start_location > best.start_location) {
      best = line;
    }
  }
  return best.line_number;
}

model::Frame Name(JNIEnv* env, const jvmtiFrameInfo& frame) {
  model::Frame named;
  named.language = model::Language::kJava;
  jclass type = nullptr;
  if (java_vm.jvmti->GetMethodDeclaringClass(frame.method, &type) != JVMTI_ERROR_NONE) return named;
  JvmtiArray<char> method;
  java_vm.jvmti->GetMethodName(frame.method, &method.items, nullptr, nullptr);
  named.function = NameOfClass(type) + "." + TextOf(method);
  named.file = SourceFileOf(type);
  named.line = LineOf(frame);
  DeleteWhenAllowed(env, type);
  return named;
}

JavaFrame Classify(const model::Frame& named, jlocation location) {
  using model::StartsWithAny;
  const std::string& name = named.function;
  JavaFrame frame;
  frame.is_native = location == -1;
  frame.is_jdks = IsJdkName(name);
  frame.is_generated = model::Contains(name, "$$Lambda") ||
                       StartsWithAny(name, {"java.lang.invoke.", "jdk.internal.foreign.abi."});
  frame.only_forwards =
      frame.is_generated ||
      StartsWithAny(name, {"java.lang.reflect.", "jdk.internal.reflect.", "jdk.internal.loader.",
                           "java.lang.ClassLoader.loadLibrary", "java.lang.Runtime.load",
                           "java.lang.System.load", "java.lang.foreign."});
  frame.loads_library =
      frame.is_native && StartsWithAny(name, {"jdk.internal.loader.NativeLibraries.load",
                                              "jdk.internal.loader.RawNativeLibraries.load"});
  frame.is_test_runner = model::IsTestRunner(named);
  frame.waits = StartsWithAny(name, {"java.lang.Object.wait", "jdk.internal.misc.Unsafe.park"});
  frame.runs_cleanup = model::IsAnyOf(
      name, {"jdk.internal.ref.CleanerImpl.run", "java.lang.ref.Finalizer$FinalizerThread.run"});
  frame.awaits_references = model::StartsWith(name, "java.lang.ref.ReferenceQueue.remove");
  return frame;
}

}  // namespace

void LookUpFrames(JNIEnv* env, const jvmtiFrameInfo* frames, jint count,
                  std::vector<JavaFrame>& found) {
  FrameTable& table = FrameTable::Get();
  std::unique_lock lock(table.mutex);
  for (const jvmtiFrameInfo* frame = frames; frame != frames + count; ++frame) {
    const Place place{frame->method, frame->location};
    auto known = table.by_place.find(place);
    if (known == table.by_place.end()) {
      lock.unlock();  // A call into the JVM can wait for a collection.
      model::Frame named = Name(env, *frame);
      JavaFrame classified = Classify(named, frame->location);
      lock.lock();
      classified.id = static_cast<std::uint32_t>(table.names.size());
      table.names.push_back(std::move(named));
      known = table.by_place.try_emplace(place, classified).first;
    }
    found.push_back(known->second);
    if (found.back().is_test_runner) return;
  }
}

std::vector<JavaFrame> CurrentJavaFrames(JNIEnv* env, std::uint32_t most) {
  // Every frame costs time, and under JUnit most of them are the runner's. So ask for as many as
  // this thread needed last time, and for more only if that falls short.
  constexpr std::uint32_t kSpare = 3;
  std::vector<JavaFrame> found;
  std::vector<jvmtiFrameInfo> frames;
  for (std::uint32_t asked = this_java_thread.usual_frame_count + kSpare;; asked *= 2) {
    asked = std::min(asked, most);
    frames.resize(asked);
    jint count = 0;
    if (java_vm.jvmti->GetStackTrace(nullptr, 0, static_cast<jint>(asked), frames.data(), &count) !=
        JVMTI_ERROR_NONE) {
      return {};
    }
    found.clear();
    found.reserve(count);
    LookUpFrames(env, frames.data(), count, found);
    if (found.size() < asked || asked == most || found.back().is_test_runner) break;
  }
  if (most > 1) this_java_thread.usual_frame_count = static_cast<std::uint32_t>(found.size());
  return found;
}

void DeleteDeferredReferences(JNIEnv* env) {
  const std::unique_ptr<std::vector<jobject>> references(
      std::exchange(deferred_references, nullptr));
  if (references == nullptr) return;
  for (jobject reference : *references) DeleteWhenAllowed(env, reference);
}

model::Frame NameJavaFrame(std::uint32_t id) {
  FrameTable& table = FrameTable::Get();
  const std::scoped_lock lock(table.mutex);
  return table.names.at(id);
}

}  // namespace leakgate::jvm
