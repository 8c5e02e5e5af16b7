// Variables that getenv reports as set although they are not. setenv would not do: libraries read
// them in their constructors, before ours runs, and child processes would inherit them.
#include <array>
#include <cstring>

#include "runtime/core/upcalls.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_getenv, getenv);

// Some libraries serve their objects from pools of their own, in which no scan can see a leak. Such
// a variable turns the pool off, unless the user has set it.
struct PoolSwitch {
  const char* variable;
  const char* value;
  // If the library defines this function, it needs its pool, and the variable is left unset.
  const char* refused_by;
};

constexpr std::array<PoolSwitch, 3> kPoolSwitches{{
    {"G_SLICE", "always-malloc", nullptr},
    {"PYTHONMALLOC", "malloc", "_Py_DecRefShared"},  // Free-threaded CPython.
    {"GLIBCXX_FORCE_NEW", "1", nullptr},
}};

bool Defines(Address code, const char* function) {
  const link_map* module = function == nullptr ? nullptr : LinkMapAt(code);
  return module != nullptr && DynamicSection(*module).Defines(function);
}

const char* ValueThatTurnsPoolOff(const char* name, Address caller) {
  for (const PoolSwitch& pool : kPoolSwitches) {
    if (std::strcmp(name, pool.variable) != 0) continue;
    WakeUpFor(caller);
    if (IsTracking() && !Defines(caller, pool.refused_by)) return pool.value;
  }
  return nullptr;
}

}  // namespace

LEAKGATE_HOOK(getenv, const char*, Getenv, (const char* name)) {
  EnsureStarted();
  const char* value = next_getenv.Call<const char*>(name);
  if (std::strcmp(name, "GTEST_STREAM_RESULT_TO") == 0) return upcall::ServerForEvents(value);
  return value != nullptr ? value
                          : ValueThatTurnsPoolOff(name, AddressOf(__builtin_return_address(0)));
}

}  // namespace leakgate::runtime
