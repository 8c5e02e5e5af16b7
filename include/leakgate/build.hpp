// Decides whether this build can be checked. If not, LEAKGATE_NO_HOOKS is defined, and the headers
// are standard C++ that calls no library. Not for direct use.
#pragma once

#include <climits>  // Any header of the C library's shows which one it is.

#ifdef __has_feature
#define LEAKGATE_HAS_FEATURE(name) __has_feature(name)
#else
#define LEAKGATE_HAS_FEATURE(name) 0
#endif

#if !defined(__linux__) || !defined(__GLIBC__) || !defined(__LP64__)
#define LEAKGATE_BUILT "for a system other than 64-bit Linux with glibc"
#elif defined(__SANITIZE_THREAD__) || LEAKGATE_HAS_FEATURE(thread_sanitizer)
#define LEAKGATE_BUILT "with ThreadSanitizer"
#elif LEAKGATE_HAS_FEATURE(memory_sanitizer)
#define LEAKGATE_BUILT "with MemorySanitizer"
#elif (defined(__SANITIZE_ADDRESS__) || LEAKGATE_HAS_FEATURE(address_sanitizer)) && \
    !defined(__x86_64__)
#define LEAKGATE_BUILT "with AddressSanitizer, for a processor other than x86-64"
#elif defined(LEAKGATE_NO_HOOKS)
#define LEAKGATE_BUILT "without the hooks"
#endif

#ifdef LEAKGATE_BUILT
#ifndef LEAKGATE_NO_HOOKS
#define LEAKGATE_NO_HOOKS
#endif
// The gate looks for these words in CTest's log.
#define LEAKGATE_CHECKING_IS_OFF \
  "leakgate: checking is off: this program was built " LEAKGATE_BUILT ".\n"
#define LEAKGATE_NOINLINE
#define LEAKGATE_ALWAYS_INLINE
#define LEAKGATE_THIS_FRAME() static_cast<const void*>(nullptr)
#define LEAKGATE_KEEP_FRAME() static_cast<void>(0)
#else
#define LEAKGATE_NOINLINE __attribute__((noinline))
#define LEAKGATE_ALWAYS_INLINE __attribute__((always_inline))
#define LEAKGATE_THIS_FRAME() __builtin_frame_address(0)
// Prevents a tail call, where the scan needs the caller's frame.
#define LEAKGATE_KEEP_FRAME() asm volatile("")
#endif

// For what the adapters' sources define: they can be compiled into one program several times.
#ifdef __linux__
#define LEAKGATE_WEAK __attribute__((weak))
#define LEAKGATE_ANCHOR(name) \
  extern "C" LEAKGATE_WEAK void name() {}
#else
#define LEAKGATE_WEAK
#define LEAKGATE_ANCHOR(name)
#endif
