#pragma once

// Some programs unpack a library to a temporary file, load it with dlopen and delete the file, as
// JNA and sqlite-jdbc do. Its functions can be named later only from a copy made at load time.

#include <link.h>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Copies the file of each newly loaded library that may be such a one. The caller must be inside
// dlopen, so that the loader's list cannot change.
void CopyUnpackedLibraries();

// The bytes of the module's file, for the life of the process. Empty if it was not copied. The
// caller holds the lock of the modules.
Range CopyOfFile(const link_map& module);

// Whether the module's file name may differ in another run.
bool MayHaveRandomName(const link_map& module);

}  // namespace leakgate::runtime
