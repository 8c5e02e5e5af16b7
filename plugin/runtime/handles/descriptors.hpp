#pragma once

// Where each file descriptor came from. Closing is not hooked, so a record counts only while the
// descriptor still leads to the same file.

#include <sys/types.h>

#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {

struct FileIdentity {
  dev_t device = 0;
  ino_t inode = 0;

  bool operator==(const FileIdentity& other) const {
    return device == other.device && inode == other.inode;
  }
};

struct DescriptorRecord {
  const char* function = nullptr;  // Null if no hook saw the descriptor being made.
  Origin origin;
  FileIdentity file;
};

// False if it is not open.
bool IdentifyDescriptor(int descriptor, FileIdentity& file);

// Call these inside a ScopedRuntime.
void RecordDescriptor(int descriptor, const char* function, Origin origin);
DescriptorRecord FindDescriptor(int descriptor, FileIdentity file);

}  // namespace leakgate::runtime
