#include "runtime/process/threads.hpp"

#include <pthread.h>

#include <csignal>

#include "runtime/base/unused_stack.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/handle_origin.hpp"
#include "runtime/hooks/sanitizer_calls.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/signal_stacks.hpp"

namespace leakgate::runtime {
namespace {

using Routine = void* (*)(void*);

LEAKGATE_NEXT(next_create, pthread_create);
LEAKGATE_NEXT(next_exit, pthread_exit);
LEAKGATE_NEXT(next_signal_stack, sigaltstack);
// C11's thread functions do not call the pthread ones through our hooks. Both kinds return 0 on
// success.
LEAKGATE_NEXT(next_c_create, thrd_create);

[[gnu::noinline]] void* HoldResult(void* result) {
  const ScopedRuntime runtime;
  HoldThreadResult(result);
  return result;
}

[[gnu::noinline]] void BindRecord(ThreadRecord& record) {
  const ScopedRuntime runtime;
  StartThisThread(record);
  ProvideSignalStack();
}

// Tells scans to skip this frame and its callers, whose unused slots hold stale pointers from an
// earlier thread on the same stack. The destructor undoes that even on cancellation, because
// thread-local destructors then run where this frame was.
class ScopedOuterFrames {
 public:
  [[gnu::always_inline]] explicit ScopedOuterFrames(ThreadRecord& record) : record_(record) {
    CallerState state{};
    SaveCallerState(state);
    record.outer_frames.store(state.stack_pointer);
  }
  ScopedOuterFrames(const ScopedOuterFrames&) = delete;
  ScopedOuterFrames& operator=(const ScopedOuterFrames&) = delete;
  ~ScopedOuterFrames() { record_.outer_frames.store(0); }

 private:
  ThreadRecord& record_;
};

constexpr std::size_t kOnSmallStack = 1 << 10;

void* RunThread(void* argument) {
  auto& record = *static_cast<ThreadRecord*>(argument);
  // The descriptor lies at the top of the stack.
  this_thread.stack = {pthread_self() - record.stack_room, pthread_self()};
  record.stack_room >= 4 * kUnwipedStack ? ClearWrittenStack<kUnwipedStack>()
                                         : ClearUnusedStack<kOnSmallStack>();
  const ScopedOuterFrames outer_frames(record);
  BindRecord(record);
  return HoldResult(record.routine(record.argument));
}

// A lower bound on the bytes of a new thread's stack that are available for frames.
std::size_t StackRoom(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;  // These give the size that pthread_setattr_default_np has set.
  pthread_attr_init(&defaults);
  std::size_t size = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &size);
  return size - std::min(size, c_library.static_tls_size + kLeastPage);
}

bool IsJoinable(const pthread_attr_t* attributes) {
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  return state == PTHREAD_CREATE_JOINABLE;
}

// A thread that has been joined or detached no longer holds its result.
template <typename... Arguments>
[[gnu::always_inline]] inline int LetGoOf(const NextFunction& next, pthread_t thread,
                                          Arguments... arguments) {
  if (!ShouldTrack()) return next.Call<int>(thread, arguments...);
  // Look up the id first: after a join or detach, a new thread can get the same pthread_t.
  const ThreadId id = [thread] {
    const ScopedRuntime runtime;
    return JoinableThread(thread);
  }();
  const int error = CallBlocking<int>(next, thread, arguments...);
  const ScopedRuntime runtime;
  if (error == 0) ForgetJoinable(id);
  return error;
}

// Starts the thread with create(routine, argument).
template <typename Create>
[[gnu::always_inline]] inline int StartThread(EntryPoint entry, pthread_t* thread,
                                              const pthread_attr_t* attributes, Routine routine,
                                              void* argument, Create create) {
  ThreadRecord* record = nullptr;
  ThreadId id = 0;
  if (ShouldTrack()) {
    const ScopedRuntime runtime;
    if (IsSingleThreaded()) ProvideSignalStack();
    CallSite site = ThisCallSite();
    const bool is_intercepted = StepOutOfSanitizer(site) == EntryPoint::kPthreadCreate;
    const Origin origin = CaptureHandleOrigin(site, entry);
    record = RecordNewThread(routine, argument, IsJoinable(attributes),
                             {0, origin.stack, origin.context, {}});
    if (record != nullptr) id = record->id;
    if (record != nullptr && is_intercepted) HoldProgramsArgument(*record, site);
  }
  if (record == nullptr) return create(routine, argument);
  record->stack_room = StackRoom(attributes);
  const int error = create(RunThread, record);
  const ScopedRuntime runtime;
  FinishCreatingThread(*record, id, error == 0 ? thread : nullptr);
  return error;
}

}  // namespace

LEAKGATE_HOOK(pthread_create, int, CreateThread,
              (pthread_t * thread, const pthread_attr_t* attributes, Routine routine,
               void* argument)) {
  return StartThread(EntryPoint::kPthreadCreate, thread, attributes, routine, argument,
                     [=](Routine runner, void* data) {
                       return next_create.Call<int>(thread, attributes, runner, data);
                     });
}

// A C11 routine returns an int, but in the same register as a pointer, so RunThread serves it too.
LEAKGATE_HOOK(thrd_create, int, CreateCThread,
              (pthread_t * thread, Routine routine, void* argument)) {
  return StartThread(
      EntryPoint::kThrdCreate, thread, nullptr, routine, argument,
      [=](Routine runner, void* data) { return next_c_create.Call<int>(thread, runner, data); });
}

// Records the signal stack, since the kernel tells it only to the thread itself, not to a scan.
LEAKGATE_HOOK(sigaltstack, int, SetSignalStack, (const stack_t* stack, stack_t* old_stack)) {
  WakeUpFor(AddressOf(__builtin_return_address(0)));
  const int result = next_signal_stack.Call<int>(stack, old_stack);
  if (result == 0 && old_stack != nullptr) HideSpareSignalStack(*old_stack);
  if (stack == nullptr || !ShouldTrack()) return result;
  const ScopedRuntime runtime;
  const stack_t now = kernel::SignalStack();
  if (ThreadRecord* record = ThisThreadRecord()) record->signal_stack = AddressOf(now.ss_sp);
  if (!IsSingleThreaded()) ProvideSignalStack();
  return result;
}

LEAKGATE_HOOK(pthread_exit, void, ExitThread, (void* result)) {
  if (ShouldTrack()) HoldResult(result);
  next_exit.Call<void>(result);
}

// clang-format off
LEAKGATE_BLOCKING_THROUGH(LetGoOf, pthread_detach, 1, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, pthread_join, 2, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, pthread_tryjoin_np, 2, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, pthread_timedjoin_np, 3, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, pthread_clockjoin_np, 4, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, thrd_detach, 1, nullptr)
LEAKGATE_BLOCKING_THROUGH(LetGoOf, thrd_join, 2, nullptr)
// clang-format on

}  // namespace leakgate::runtime
