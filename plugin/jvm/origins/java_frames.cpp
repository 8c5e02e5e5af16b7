#include "jvm/origins/java_frames.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "check/inspect/internal_work.hpp"
#include "jvm/vm/java_names.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/this_java_thread.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"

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
};

// Indexed by a frame's id less the reserved ids. Written under the FrameTable's mutex. A snapshot
// reads it from inside malloc, where that mutex may be held.
runtime::IdTable<const model::Frame*, 24> frame_names;

// In the order of their ids.
constexpr std::array<std::string_view, kLeakgateFrame> kReservedNames{
    "(the JDK's native code)", "(the JVM)", "(the JDK's buffers)", "(leakgate)"};

// The id, or kJdkFrame if ids have run out.
std::uint32_t StoreName(model::Frame named) {
  const auto* stored = new model::Frame(std::move(named));
  const std::uint32_t index = frame_names.Add();
  if (index == 0) return kJdkFrame;
  frame_names[index] = stored;
  return kLeakgateFrame + index;
}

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

// Only zlib's first blocks count. It allocates an Inflater's window later, for whoever reads then,
// which can be the program reading from a stream that the JDK owns.
bool TakesMemory(std::string_view method) {
  return model::StartsWithAny(method, {"jdk.internal.misc.Unsafe.", "sun.misc.Unsafe."}) ||
         model::IsAnyOf(method, {"java.util.zip.Deflater.init", "java.util.zip.Inflater.init"});
}

// Left out is all that keeps the memory for the JDK's own use, such as ZipFile and the channels.
bool HandsMemoryOn(std::string_view method) {
  return model::StartsWithAny(
      method,
      {"jdk.internal.misc.Unsafe.", "sun.misc.Unsafe.", "java.nio.DirectByteBuffer.<init>",
       "java.nio.ByteBuffer.allocateDirect", "java.util.zip.Deflater", "java.util.zip.Inflater",
       "java.util.zip.GZIP", "java.util.zip.ZipInputStream.", "java.util.zip.ZipOutputStream.",
       "java.util.jar.JarInputStream.", "java.util.jar.JarOutputStream.", "java.lang.foreign.",
       "jdk.internal.foreign.ArenaImpl.", "jdk.internal.foreign.MemorySessionImpl",
       "jdk.internal.foreign.NativeMemorySegmentImpl.", "jdk.internal.foreign.SegmentFactories.",
       "java.lang.invoke."});
}

// Left out is all that opens files for the JDK's own use, such as class loaders and the static
// initialisers of these same classes.
bool HandsDescriptorOn(std::string_view method) {
  return !model::EndsWith(method, ".<clinit>") &&
         model::StartsWithAny(
             method, {"java.io.", "java.nio.file.", "java.nio.channels.", "sun.nio.fs.",
                      "sun.nio.ch.", "java.net.Socket", "java.net.Socks", "java.net.ServerSocket",
                      "java.net.Datagram", "java.net.MulticastSocket", "java.net.Plain",
                      "java.net.AbstractPlain", "java.net.DelegatingSocketImpl",
                      "java.util.zip.ZipFile", "java.util.jar.JarFile", "java.util.Scanner."});
}

JavaFrame Classify(const model::Frame& named, jlocation location) {
  using model::StartsWithAny;
  const std::string& name = named.function;
  JavaFrame frame;
  frame.is_native = location == -1;
  frame.is_jdks = IsJdkName(name);
  frame.is_generated = model::Contains(name, "$$Lambda") ||
                       StartsWithAny(name, {"java.lang.invoke.", "jdk.internal.foreign.abi."});
  const bool is_reflection =
      StartsWithAny(name, {"java.lang.reflect.", "jdk.internal.reflect.", "sun.reflect."});
  frame.only_forwards =
      frame.is_generated || is_reflection ||
      StartsWithAny(name, {"jdk.internal.loader.", "java.lang.ClassLoader.loadLibrary",
                           "java.lang.ClassLoader$NativeLibrary.", "java.lang.Runtime.load",
                           "java.lang.System.load", "java.lang.foreign."});
  frame.loads_library =
      frame.is_native && StartsWithAny(name, {"jdk.internal.loader.NativeLibraries.load",
                                              "jdk.internal.loader.RawNativeLibraries.load",
                                              "java.lang.ClassLoader$NativeLibrary.load"});
  frame.is_test_runner = model::IsTestRunner(named);
  frame.waits = StartsWithAny(
      name, {"java.lang.Object.wait", "jdk.internal.misc.Unsafe.park", "sun.misc.Unsafe.park"});
  frame.takes_memory = frame.is_native && TakesMemory(name);
  frame.hands_memory_on = is_reflection || HandsMemoryOn(name);
  frame.hands_descriptor_on = is_reflection || frame.is_generated || HandsDescriptorOn(name);
  frame.runs_cleanup = model::IsAnyOf(
      name, {"jdk.internal.ref.CleanerImpl.run", "java.lang.ref.Finalizer$FinalizerThread.run"});
  frame.handles_references = name == "java.lang.ref.Reference$ReferenceHandler.run";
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
      classified.id = StoreName(std::move(named));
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

std::uint32_t FrameOfJniFunction(const char* function) {
  const check::InternalWork work;
  model::Frame named;
  named.function = std::string("(") + function + ")";
  const std::scoped_lock lock(FrameTable::Get().mutex);
  return StoreName(std::move(named));
}

model::Frame NameJavaFrame(std::uint32_t id) {
  const runtime::JavaFrameName name = runtime::upcall::NameOfJavaFrame(id);
  model::Frame frame;
  frame.language = model::Language::kJava;
  frame.function = name.function;
  frame.file = name.file;
  frame.line = name.line;
  return frame;
}

}  // namespace leakgate::jvm

namespace leakgate::runtime {

JavaFrameName upcall::NameOfJavaFrame(std::uint32_t id) {
  if (id <= jvm::kLeakgateFrame) return {jvm::kReservedNames[id - 1], {}, 0};
  const model::Frame& frame = *jvm::frame_names[id - jvm::kLeakgateFrame];
  return {frame.function, frame.file, frame.line};
}

}  // namespace leakgate::runtime
