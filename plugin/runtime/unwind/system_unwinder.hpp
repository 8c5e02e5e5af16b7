#pragma once

#include <unwind.h>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// No header declares _Unwind_Find_FDE. It fills `bases` with the base addresses of text, data and
// the function.
extern "C" const void* FindFrameEntry(void* address, void** bases) __asm__("_Unwind_Find_FDE");

// The functions of libgcc's unwinder, or of the library that stands in for it. They must all come
// from one library, but a program that links LLVM's unwinder statically exports just some of them.
struct SystemUnwinder {
  decltype(&_Unwind_Backtrace) backtrace = _Unwind_Backtrace;
  decltype(&_Unwind_GetIP) get_program_counter = _Unwind_GetIP;
  decltype(&_Unwind_GetIPInfo) get_place = _Unwind_GetIPInfo;
  decltype(&_Unwind_GetCFA) get_stack_pointer = _Unwind_GetCFA;
  decltype(&_Unwind_GetGR) get_register = _Unwind_GetGR;
  decltype(&_Unwind_GetRegionStart) get_function = _Unwind_GetRegionStart;
  decltype(&FindFrameEntry) find_frame_entry = FindFrameEntry;
  // The unwinder's library. After __register_frame, libgcc allocates under the lock that every
  // look-up takes, so unwinding for an allocation made in this library would deadlock.
  Range module;
};

inline SystemUnwinder system_unwinder;

// Like _Unwind_Backtrace, but stops where that could crash or abort: at the first frame of JIT
// code, whose tables serve only its own exceptions, and at a frame whose return address is invalid.
_Unwind_Reason_Code WalkStack(_Unwind_Trace_Fn visit, void* argument);

}  // namespace leakgate::runtime
