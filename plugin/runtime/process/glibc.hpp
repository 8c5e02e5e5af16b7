#pragma once

#include <link.h>

#include <cstddef>

#include "runtime/base/address.hpp"

namespace leakgate::runtime {

// What the runtime has to know about the C library and the loader.
struct GlibcLayout {
  Range loader;
  Range libc;
  Range popen;
  Address stream_list = 0;            // The variable at the head of the list of open streams.
  Address main_stack_top = 0;         // Above it lie the arguments and the environment.
  Address main_frame_top = 0;         // 0 until main starts.
  Address keys = 0;                   // The table of pthread keys, or 0 if unknown.
  std::size_t key_groups_offset = 0;  // In a descriptor, of the pointers to its keys' values.
  std::size_t descriptor_size = 0;
  std::size_t static_tls_size = 0;
};

inline GlibcLayout glibc;

// Fills in `glibc`, or records a fault.
void LearnGlibcLayout();

// A thread's static thread-local variables and its descriptor, which holds its pthread keys.
Range ThreadStorage(Address descriptor);

// The extent of the loaded module that holds `address`, or an empty range.
Range ModuleRangeAt(Address address);
// The loader's record of that module, or null.
const link_map* LinkMapAt(Address address);

}  // namespace leakgate::runtime
