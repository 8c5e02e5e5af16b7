#include "jvm/origins/origins.hpp"

#include <algorithm>
#include <vector>

#include "check/inspect/internal_work.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/last_java_stack.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"
#include "runtime/hooks.hpp"
#include "runtime/record.hpp"

namespace leakgate::jvm {
namespace {

using runtime::CallSite;
using runtime::EntryPoint;
using runtime::kEmptyStack;
using runtime::Origin;
using runtime::stack_depot;
using runtime::StackId;

std::uint32_t Depth() { return runtime::settings.depth.load(std::memory_order_relaxed); }

Origin JvmOwn(std::uint32_t frame = kJdkFrame) {
  return {stack_depot.Extend(kEmptyStack, runtime::MakeJavaFrameKey(frame)), runtime::kNoContext};
}

// Which kinds of code a native stack passes through, up to its first frame of generated code or of
// the JDK.
struct Survey {
  explicit Survey(StackId stack) {
    for (const std::uint32_t depth = Depth(); stack != kEmptyStack && frames < depth; ++frames) {
      const runtime::StackNode& node = stack_depot[stack];
      from_generated_code = node.module == runtime::kNoModule;
      if (from_generated_code) return;
      const ModuleRole role = RoleOfModule(node.module);
      if (IsJdks(role)) {
        jdk_caller = role;
        return;
      }
      has_other_code |= role == ModuleRole::kOther;
      in_loader |= role == ModuleRole::kLoader;
      only_loader &= role == ModuleRole::kLoader;
      stack = node.caller;
    }
  }

  [[nodiscard]] bool from_jdk() const { return jdk_caller != ModuleRole::kUnknown; }
  [[nodiscard]] bool from_java() const { return from_generated_code || from_jdk(); }

  std::uint32_t frames = 0;
  ModuleRole jdk_caller = ModuleRole::kUnknown;
  bool from_generated_code = false;
  bool has_other_code = false;
  bool in_loader = false;
  bool only_loader = true;  // Also if there is no frame at all.
};

// The origin of a block allocated for the JVM. The JDK's own blocks are full of stale pointers, so
// they are never scanned; nor are its thread-locals, which the loader allocates. A block that
// another library allocates for the JDK is scanned if reached, because the program may use that
// library too.
Origin OnJvmsBehalf(StackId stack, const Survey& survey) {
  return survey.only_loader ? JvmOwn() : Origin{stack, runtime::kNoContext};
}

// A stack under construction, innermost frame first.
class FrameList {
 public:
  FrameList() { keys_.reserve(runtime::kMinDepth); }

  void Add(runtime::FrameKey key) { keys_.push_back(key); }
  void AddInnermost(StackId stack, std::uint32_t count) {
    for (; count != 0; --count, stack = stack_depot[stack].caller) Add(stack_depot[stack].key);
  }

  [[nodiscard]] StackId CalledFrom(StackId outer) const {
    for (auto key = keys_.rbegin(); key != keys_.rend(); ++key)
      outer = stack_depot.Extend(outer, *key);
    return outer;
  }

 private:
  std::vector<runtime::FrameKey> keys_;
};

// Joins two stacks: the native frames that `survey` counted, with `java` as their callers.
Origin Under(StackId java, Origin native, const Survey& survey) {
  FrameList list;
  list.AddInnermost(native.stack, survey.frames);
  return {list.CalledFrom(java), native.context};
}

// Makes one stack of the Java `frames` and the native frames, saved in Upcalls, that called them.
StackId JoinWithUpcalls(const std::vector<JavaFrame>& frames) {
  FrameList list;
  const Upcall* upcall = this_java_thread.upcall;
  for (const JavaFrame& frame : frames) {
    // The JDK's native methods record no Upcall, except through a library's JNI_OnLoad.
    const bool called_java =
        &frame != frames.data() && frame.is_native && (!frame.is_jdks || frame.loads_library);
    if (called_java && upcall != nullptr) {
      if (const Survey survey(upcall->stack()); survey.from_java()) {
        list.AddInnermost(upcall->stack(), survey.frames);
        upcall = upcall->outer();
      }
    }
    if (!frame.is_generated) list.Add(runtime::MakeJavaFrameKey(frame.id));
  }
  while (upcall != nullptr && upcall->outer() != nullptr) upcall = upcall->outer();
  const bool embedded = upcall != nullptr && !Survey(upcall->stack()).from_java();
  return list.CalledFrom(embedded ? upcall->stack() : kEmptyStack);
}

bool IsJdksNativeMethod(const JavaFrame& frame) {
  return frame.is_native && frame.is_jdks && !frame.is_generated;
}

bool IsProgramsCall(const std::vector<JavaFrame>& frames) {
  const auto caller = std::find_if(frames.begin(), frames.end(),
                                   [](const JavaFrame& frame) { return !frame.only_forwards; });
  return caller == frames.end() || !caller->is_jdks;
}

// Leaves the runtime during the call: the JVM can block this thread for a garbage collection, and a
// scan must be able to stop the thread meanwhile.
std::vector<JavaFrame> AskForJavaFrames(JNIEnv* env, std::uint32_t most) {
  if (most == 0 || env == nullptr || !IsInNativeState(env)) return {};
  runtime::LeaveRuntime();
  std::vector<JavaFrame> frames = CurrentJavaFrames(env, most);
  runtime::EnterRuntime();
  return frames;
}

class JavaStack {
 public:
  explicit JavaStack(std::uint32_t most) : frames_(AskForJavaFrames(CurrentEnv(), most)) {}

  [[nodiscard]] const std::vector<JavaFrame>& frames() const { return frames_; }
  [[nodiscard]] bool LoadsLibrary() const { return !frames_.empty() && frames_[0].loads_library; }
  [[nodiscard]] StackId Join() const { return JoinWithUpcalls(frames_); }

 private:
  std::vector<JavaFrame> frames_;
};

// Saves the Java stack that is loading a library, for the blocks that the library's constructors
// allocate. Those run under the loader's lock, where calling the JVM could deadlock. But libjava
// allocates the library's name just before, so the stack is taken at that allocation.
void NoteLibraryLoad() {
  if (!JavaStack(1).LoadsLibrary()) return;
  const JavaStack java(Depth());
  this_java_thread.library_loader = IsProgramsCall(java.frames()) ? java.Join() : kEmptyStack;
}

// For a stack that has no native frame to carry the allocation function's name.
StackId WithEntry(StackId java, EntryPoint entry) {
  const runtime::StackNode& innermost = stack_depot[java];
  return stack_depot.Extend(innermost.caller, runtime::MakeFrameKey(innermost.key, entry));
}

// The Java stack, if the JDK is allocating memory or opening a descriptor that the program has
// asked for and will own. Otherwise kEmptyStack.
StackId ProgramsRequestToJdk(EntryPoint entry) {
  const JavaStack java(Depth());
  const std::vector<JavaFrame>& frames = java.frames();
  const bool is_descriptor = entry == EntryPoint::kDescriptor;
  const auto caller = std::find_if(frames.begin(), frames.end(), [&](const JavaFrame& frame) {
    return !(is_descriptor ? frame.hands_descriptor_on : frame.hands_memory_on);
  });
  if (caller == frames.end() || caller->is_jdks || !(is_descriptor || frames[0].takes_memory)) {
    return kEmptyStack;
  }
  const StackId stack = java.Join();
  return stack == kEmptyStack ? stack : WithEntry(stack, entry);
}

// libjvm uses the JDK's libraries too, as to load classes. Asking it for frames then would
// overwrite its handles.
bool IsCalledFromJava(StackId stack, const Survey& survey) {
  if (survey.in_loader) return false;
  for (; stack != kEmptyStack; stack = stack_depot[stack].caller) {
    const runtime::ModuleId module = stack_depot[stack].module;
    if (module == runtime::kNoModule) return true;
    if (RoleOfModule(module) == ModuleRole::kLibjvm) break;
  }
  return false;
}

Origin FromJdk(Origin native, const Survey& survey, EntryPoint entry) {
  const bool may_be_programs =
      entry == EntryPoint::kDescriptor || survey.jdk_caller == ModuleRole::kLibzip;
  if (may_be_programs && this_java_thread.jdk_critical_sections == 0 &&
      IsCalledFromJava(native.stack, survey)) {
    const StackId request = ProgramsRequestToJdk(entry);
    if (request != kEmptyStack) return {request, native.context};
  }
  const bool in_libjava = survey.jdk_caller == ModuleRole::kLibjava && !survey.in_loader;
  if (in_libjava && survey.frames == 0) {
    NoticeAllocationByLibjava(stack_depot[native.stack].return_address());
    NoteLibraryLoad();
  }
  if (survey.has_other_code && survey.in_loader && survey.jdk_caller == ModuleRole::kLibjvm &&
      this_java_thread.library_loader != kEmptyStack) {
    return Under(this_java_thread.library_loader, native, survey);
  }
  if (survey.has_other_code && in_libjava) {  // Possibly inside JNI_OnLoad.
    const JavaStack java(Depth());
    if (java.LoadsLibrary() && IsProgramsCall(java.frames())) {
      return Under(java.Join(), native, survey);
    }
  }
  return OnJvmsBehalf(native.stack, survey);
}

StackId JavaStackAbove(StackId native) {
  const runtime::Range memory = JavaPartOfStack(native);
  StackId stack = RecallJavaStack(memory);
  if (stack != kEmptyStack) return stack;
  const JavaStack java(Depth());
  stack = java.Join();
  if (!java.frames().empty()) RememberJavaStack(memory, stack);
  return stack;
}

Origin FromGeneratedCode(Origin native, const Survey& survey, EntryPoint entry) {
  if (survey.has_other_code) {
    const StackId java = survey.in_loader ? kEmptyStack : JavaStackAbove(native.stack);
    return Under(java, native, survey);
  }
  // `return (jlong)calloc(...)` compiles to a tail call, which leaves no native frame. Only the
  // Java frames can then tell whether the program or the JDK allocated.
  if (java_vm.alive.load() && CurrentEnv() == nullptr) return native;  // Code from another JIT.
  const JavaStack java(survey.in_loader ? 0 : Depth());
  const std::vector<JavaFrame>& frames = java.frames();
  if (frames.empty() || IsJdksNativeMethod(frames[0]) || !IsProgramsCall(frames)) {
    return OnJvmsBehalf(native.stack, survey);
  }
  const StackId stack = java.Join();
  if (survey.frames != 0 || stack == kEmptyStack) {
    return Under(stack, native, survey);
  }
  return {WithEntry(stack, entry), native.context};
}

}  // namespace

StackId CaptureNativeStack(const CallSite& site) {
  const runtime::ScopedRuntime in_runtime;
  return runtime::CaptureNativeOrigin(site, EntryPoint::kNone).stack;
}

Origin OriginOfJniCall(const CallSite& site) {
  if (!runtime::IsRecording() || IsJdkCode(site.return_address)) return {};
  const runtime::ScopedRuntime in_runtime;
  return runtime::upcall::CaptureBesideJvm(site, EntryPoint::kNone);
}

Origin OriginOutsideJava(const CallSite& site) {
  if (!runtime::IsRecording() || IsJdkCode(site.return_address)) return {};
  const runtime::ScopedRuntime in_runtime;
  const Origin origin = runtime::CaptureNativeOrigin(site, EntryPoint::kNone);
  return Survey(origin.stack).from_java() ? Origin{} : origin;
}

Origin OriginOfUnsafeMemory(const CallSite& site) {
  const Origin native = runtime::CaptureNativeOrigin(site, EntryPoint::kNone);
  if (native.context == runtime::kNoContext) return JvmOwn(kUnsafeFrame);
  const check::InternalWork work;
  const StackId request = ProgramsRequestToJdk(EntryPoint::kMalloc);
  return request == kEmptyStack ? JvmOwn(kUnsafeFrame) : Origin{request, native.context};
}

void DisownEarlyJvmBlocks() {
  const runtime::ScopedRuntime in_runtime;
  runtime::block_table.ForEach([](const runtime::Block& block) {
    if (block.context == runtime::kNoContext) return;
    const Survey survey(block.stack);
    if (!survey.from_jdk()) return;
    runtime::Block disowned = block;
    disowned.stack = OnJvmsBehalf(block.stack, survey).stack;
    disowned.context = runtime::kNoContext;
    runtime::block_table.Update(block, disowned);
  });
}

Upcall::Upcall(const CallSite& site) {
  ++this_java_thread.upcall_depth;
  if (!runtime::IsRecording() || IsJdkCode(site.return_address)) return;
  stack_ = CaptureNativeStack(site);
  this_java_thread.upcall = this;
}

}  // namespace leakgate::jvm

namespace leakgate::runtime {

Origin upcall::CaptureBesideJvm(CallSite site, EntryPoint entry) {
  if (jvm::libjvm_extent.Contains(site.return_address)) return jvm::JvmOwn(jvm::kLibjvmFrame);
  if (this_thread.internal_depth != 0) {
    // Keep leakgate's own blocks from being scanned. They hold the address of every suspect, and
    // one of the JVM's many stale pointers on the stack could lead to them.
    if (jvm::IsOwnCode(site.return_address)) return jvm::JvmOwn(jvm::kLeakgateFrame);
    return jvm::IsJdkCode(site.return_address) ? jvm::JvmOwn() : Origin{};
  }
  const Origin native = CaptureNativeOrigin(site, entry);
  const jvm::Survey survey(native.stack);
  if (!survey.from_java()) return native;
  const check::InternalWork work;
  return survey.from_jdk() ? jvm::FromJdk(native, survey, entry)
                           : jvm::FromGeneratedCode(native, survey, entry);
}

}  // namespace leakgate::runtime
