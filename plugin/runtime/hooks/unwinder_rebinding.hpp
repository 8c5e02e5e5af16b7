#pragma once

namespace leakgate::runtime {

// Before glibc 2.35 or GCC 12, libgcc's unwinder finds a module under the loader's lock. This makes
// it do without the lock when it unwinds for a hook.
void KeepUnwinderFromLoaderLock();

}  // namespace leakgate::runtime
