#include "jvm/heap/java_threads.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "check/inspect/internal_work.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/vm/java_vm.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::jvm {
namespace {

constexpr jint kMostFrames = 32;

// The Java threads that the JVM has started since it was hooked.
struct StartedThreads {
  static StartedThreads& Get() {
    static auto* threads = new StartedThreads;
    return *threads;
  }

  std::mutex mutex;
  std::map<pid_t, runtime::Nanoseconds> cpu_times;
};

bool WasStartedByJvm(const runtime::ThreadRecord& record) {
  const runtime::ThreadHistory& history = runtime::GetThreadHistory(record.id);
  return runtime::IsJvmOrigin(history.start_stack, history.start_context);
}

bool HasServiceName(pid_t tid) {
  return model::StartsWithAny(runtime::ReadTaskStatus(tid).name.data(),
                              {"C1 CompilerThre", "C2 CompilerThre", "VM Thread",
                               "VM Periodic",     "GC Thread#",      "G1 ",
                               "ZWorker",         "ZDriver",         "XWorker",
                               "XDriver",         "RuntimeWorker",   "Shenandoah",
                               "ZDirector",       "XDirector",       "ZStat",
                               "XStat",           "ZUncommitter",    "XUncommitter",
                               "ZUnmapper",       "XUnmapper",       "Service Thread",
                               "Monitor Deflati", "Sweeper thread",  "StringDedup"});
}

void ListServiceThreads(const std::map<pid_t, runtime::Nanoseconds>& java_threads,
                        runtime::MappedVector<runtime::IdleThread>& idle) {
  const runtime::ScopedRuntime in_runtime;
  runtime::ForEachThreadRecord([&](const runtime::ThreadRecord& record) {
    if (record.stage == runtime::ThreadRecord::Stage::kRunning && WasStartedByJvm(record) &&
        java_threads.count(record.tid) == 0 && HasServiceName(record.tid)) {
      idle.Append({record.tid, runtime::IdleThread::kAlways});
    }
  });
}

template <typename Visit>
void ForEachJavaThread(JNIEnv* env, Visit visit) {
  JvmtiArray<jvmtiStackInfo> threads;
  Require(java_vm.jvmti->GetAllStackTraces(kMostFrames, &threads.items, &threads.count),
          "list its threads");
  for (const jvmtiStackInfo& thread : threads) {
    std::vector<JavaFrame> frames;
    LookUpFrames(env, thread.frame_buffer, thread.frame_count, frames);
    visit(thread, frames);
    java_vm.jni->DeleteLocalRef(env, thread.thread);
  }
}

bool Any(const std::vector<JavaFrame>& frames, bool JavaFrame::*property) {
  return std::any_of(frames.begin(), frames.end(),
                     [property](const JavaFrame& frame) { return frame.*property; });
}

bool AreAllJdks(const std::vector<JavaFrame>& frames) {
  return std::all_of(frames.begin(), frames.end(),
                     [](const JavaFrame& frame) { return frame.is_jdks; });
}

bool IsWaiting(const jvmtiStackInfo& thread, const std::vector<JavaFrame>& frames) {
  return (thread.state & JVMTI_THREAD_STATE_WAITING) != 0 && !frames.empty() && frames[0].waits;
}

}  // namespace

void NoteThreadStart(jthread thread) {
  const runtime::ThreadRecord* record = runtime::this_thread.record;
  if (record == nullptr || !WasStartedByJvm(*record)) return;
  const check::InternalWork work;
  // Store the thread id as a tag. JVMTI's thread-local storage would be the obvious place, but
  // reading it for a thread that is ending crashes JDK 17.
  java_vm.jvmti->SetTag(thread, record->tid);
  StartedThreads& threads = StartedThreads::Get();
  const std::scoped_lock lock(threads.mutex);
  threads.cpu_times[record->tid] = 0;
}

void NoteThreadEnd() {
  const check::InternalWork work;
  StartedThreads& threads = StartedThreads::Get();
  const std::scoped_lock lock(threads.mutex);
  threads.cpu_times.erase(ThisTid());
}

void ListIdleThreads(JNIEnv* env, runtime::MappedVector<runtime::IdleThread>& idle) {
  idle.Clear();
  std::map<pid_t, runtime::Nanoseconds> cpu_times = [] {
    StartedThreads& threads = StartedThreads::Get();
    const std::scoped_lock lock(threads.mutex);
    return threads.cpu_times;
  }();
  ListServiceThreads(cpu_times, idle);
  if (cpu_times.empty()) return;
  // Read the CPU times before the stacks, so that any thread that wakes afterwards shows a change.
  for (auto& [tid, time] : cpu_times) time = runtime::TaskCpuTime(tid);
  ForEachJavaThread(env, [&](const jvmtiStackInfo& thread, const std::vector<JavaFrame>& frames) {
    if (!AreAllJdks(frames) || thread.frame_count == kMostFrames || !IsWaiting(thread, frames))
      return;
    jlong tid = 0;
    java_vm.jvmti->GetTag(thread.thread, &tid);
    const auto known = cpu_times.find(static_cast<pid_t>(tid));
    if (known != cpu_times.end()) idle.Append({known->first, known->second});
  });
}

bool CleanupIsDone(JNIEnv* env) {
  bool done = true;
  ForEachJavaThread(env, [&](const jvmtiStackInfo& thread, const std::vector<JavaFrame>& frames) {
    if (Any(frames, &JavaFrame::handles_references)) done = done && AreAllJdks(frames);
    if (!Any(frames, &JavaFrame::runs_cleanup)) return;
    done = done && IsWaiting(thread, frames) && Any(frames, &JavaFrame::awaits_references);
  });
  return done;
}

std::vector<runtime::Address> EnvsOfCleanupThreads(JNIEnv* env) {
  std::vector<runtime::Address> envs;
  ForEachJavaThread(env, [&](const jvmtiStackInfo& thread, const std::vector<JavaFrame>& frames) {
    if (Any(frames, &JavaFrame::runs_cleanup) || Any(frames, &JavaFrame::handles_references)) {
      envs.push_back(RecordOfThread(env, thread.thread) + java_vm.env_offset);
    }
  });
  return envs;
}

std::vector<std::string> NamesOfJavaThreads(JNIEnv* env) {
  JvmtiArray<jthread> threads;
  Require(java_vm.jvmti->GetAllThreads(&threads.count, &threads.items), "list its threads");
  std::vector<std::string> names;
  for (jthread thread : threads) {
    jvmtiThreadInfo info{};
    JvmtiArray<char> name;
    if (java_vm.jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) continue;
    name.items = info.name;
    names.push_back(TextOf(name));
    java_vm.jni->DeleteLocalRef(env, info.thread_group);
    java_vm.jni->DeleteLocalRef(env, info.context_class_loader);
    java_vm.jni->DeleteLocalRef(env, thread);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace leakgate::jvm
