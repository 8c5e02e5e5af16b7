// Tells leakgate, and LeakSanitizer too, about memory that they would misjudge. Production code may
// include this header: it needs no library, and without a checker each call does nothing.
#pragma once

#include <cstddef>

#ifdef __ELF__
#define LEAKGATE_IF_PRESENT extern "C" __attribute__((weak, visibility("default")))
LEAKGATE_IF_PRESENT void leakgate_ignore_object(const void* pointer);
LEAKGATE_IF_PRESENT void leakgate_begin_ignoring();
LEAKGATE_IF_PRESENT void leakgate_end_ignoring();
LEAKGATE_IF_PRESENT void leakgate_add_root(const void* begin, std::size_t size);
LEAKGATE_IF_PRESENT void leakgate_remove_root(const void* begin, std::size_t size);
LEAKGATE_IF_PRESENT int leakgate_write_snapshot();
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, readability-*)
LEAKGATE_IF_PRESENT void __lsan_ignore_object(const void* pointer);
LEAKGATE_IF_PRESENT void __lsan_disable();
LEAKGATE_IF_PRESENT void __lsan_enable();
LEAKGATE_IF_PRESENT void __lsan_register_root_region(const void* begin, std::size_t size);
LEAKGATE_IF_PRESENT void __lsan_unregister_root_region(const void* begin, std::size_t size);
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*, readability-*)
#undef LEAKGATE_IF_PRESENT
#define LEAKGATE_TELL(function, arguments) \
  if ((function) != nullptr) function arguments
#else
#include <tuple>
// Other systems have no weak symbols, or none that may stay undefined.
#define LEAKGATE_TELL(function, arguments) static_cast<void>(sizeof(std::make_tuple arguments))
#endif

namespace leakgate {

// The block that `pointer` points into is never a finding, and nor is anything that it points to.
template <typename T>
T* IgnoreObject(T* pointer) {
  const auto* block = static_cast<const void*>(pointer);
  LEAKGATE_TELL(leakgate_ignore_object, (block));
  LEAKGATE_TELL(__lsan_ignore_object, (block));
  return pointer;
}

inline void IgnoreObject(std::nullptr_t) {}

// While the object lives, leakgate ignores every block, descriptor, thread and mapping that this
// thread creates.
class ScopedIgnore {
 public:
  ScopedIgnore() {
    LEAKGATE_TELL(leakgate_begin_ignoring, ());
    LEAKGATE_TELL(__lsan_disable, ());
  }
  ScopedIgnore(const ScopedIgnore&) = delete;
  ScopedIgnore& operator=(const ScopedIgnore&) = delete;
  ~ScopedIgnore() {
    LEAKGATE_TELL(leakgate_end_ignoring, ());
    LEAKGATE_TELL(__lsan_enable, ());
  }
};

// While the object lives, the range is a root: blocks that it points to are not leaks. Use it for
// memory that leakgate does not scan by itself, such as memory from sbrk or shmat.
class ScopedRoot {
 public:
  ScopedRoot(const void* begin, std::size_t size) : begin_(begin), size_(size) {
    LEAKGATE_TELL(leakgate_add_root, (begin_, size_));
    LEAKGATE_TELL(__lsan_register_root_region, (begin_, size_));
  }
  ScopedRoot(const ScopedRoot&) = delete;
  ScopedRoot& operator=(const ScopedRoot&) = delete;
  ~ScopedRoot() {
    LEAKGATE_TELL(leakgate_remove_root, (begin_, size_));
    LEAKGATE_TELL(__lsan_unregister_root_region, (begin_, size_));
  }

 private:
  const void* begin_;
  std::size_t size_;
};

// Under `leakgate run`, writes the next numbered snapshot of the heap. True if a file was written.
inline bool WriteSnapshot() {
#ifdef __ELF__
  return leakgate_write_snapshot != nullptr && leakgate_write_snapshot() != 0;
#else
  return false;
#endif
}

}  // namespace leakgate

#undef LEAKGATE_TELL
