#pragma once

// The executables and libraries that stacks pass through. A record outlives its library, so that
// a frame can be named after dlclose. Nothing here takes the loader's lock.

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

using ModuleId = std::uint32_t;
constexpr ModuleId kNoModule = 0;

struct Module {
  std::atomic<bool> loaded;
  ModuleId id;
  Range extent;
  Address bias;
  Range file_copy;  // See unpacked_libraries.hpp.
  bool may_have_random_name;
  std::uint8_t build_id_size;
  std::array<std::uint8_t, 64> build_id;
  std::array<char, 4096> path;  // Empty for the program itself.
};

// Counts library unloads. Anything cached by code address is invalid once this changes.
inline std::atomic<std::uint32_t> unload_count{0};

// A cache slot: the module last found in this MiB of address space, or in a MiB that maps to the
// same slot.
inline std::atomic<const Module*>& ModuleHintFor(Address address) {
  static std::array<std::atomic<const Module*>, 256> hints{};
  return hints[(address >> 20) % hints.size()];
}
ModuleId AskLoaderForModule(Address address);

// The loaded module that holds `address`; kNoModule for generated code.
inline ModuleId ModuleAt(Address address) {
  const Module* hint = ModuleHintFor(address).load(std::memory_order_acquire);
  const bool is_right = hint != nullptr && hint->loaded.load() && hint->extent.Contains(address);
  return is_right ? hint->id : AskLoaderForModule(address);
}

const Module& GetModule(ModuleId id);

// Marks the modules that have been unloaded as such. True if there were any.
bool RetireUnloadedModules();

}  // namespace leakgate::runtime
