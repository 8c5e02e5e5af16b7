#include "check/program/roomy_stack.hpp"

#include <pthread.h>
#include <ucontext.h>

#include <csignal>
#include <cstddef>

#include "runtime/process.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {
namespace {

using runtime::Address;
using runtime::AddressOf;
using runtime::Range;

constexpr std::size_t kRoomNeeded = 512 << 10;
constexpr std::size_t kOwnStackSize = 8 << 20;

// A global, because the current stack may be tiny. The session's mutex guards it.
struct Detour {
  ucontext_t home;
  ucontext_t away;
  const std::function<void(const void*)>* work;
} detour;

bool HasRoomBelow(Address here) {
  runtime::MemoryMap map;
  const runtime::Mapping* stack = map.Read() ? map.Find(here) : nullptr;
  if (stack == nullptr) return false;
  // The main thread's stack grows on demand. Another thread's stack is recognised by glibc's record
  // of the thread at its top. Anything else may be a fiber's stack of unknown size.
  return stack->extent.Contains(runtime::c_library.main_stack_top) ||
         (stack->extent.Contains(pthread_self()) && here - stack->extent.begin >= kRoomNeeded);
}

Range SignalStackInUse() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_ONSTACK) == 0) return {};
  return {AddressOf(stack.ss_sp), AddressOf(stack.ss_sp) + stack.ss_size};
}

void SetRoots(void (*change)(Range), Range signal_stack) {
  const runtime::ScopedRuntime in_runtime;
  change(runtime::RangeOf(detour.home));
  if (!signal_stack.empty()) change(signal_stack);
}

}  // namespace

void CallOnRoomyStack(const void* frame, const std::function<void(const void*)>& work) {
  const Range signal_stack = SignalStackInUse();
  const bool has_room = signal_stack.empty() && HasRoomBelow(AddressOf(&signal_stack));
  void* stack = has_room ? nullptr : runtime::MapPages(kOwnStackSize);
  if (stack == nullptr) {
    work(frame);
    return;
  }
  detour.work = &work;
  getcontext(&detour.away);
  detour.away.uc_stack = {stack, 0, kOwnStackSize};
  detour.away.uc_link = &detour.home;
  makecontext(
      &detour.away, [] { (*detour.work)(__builtin_frame_address(0)); }, 0);
  SetRoots(runtime::DeclareRoot, signal_stack);
  swapcontext(&detour.home, &detour.away);
  SetRoots(runtime::WithdrawRoot, signal_stack);
  runtime::UnmapPages(stack, kOwnStackSize);
}

}  // namespace leakgate::check
