// Some libraries serve their objects from pools of their own, in which no scan can see a leak.
// Those here have a variable that turns the pool off, and find it set unless the user has set it.
// They read it in their constructors, before ours could call setenv. This way the environment,
// which child processes inherit, also stays as it is.
#include <array>
#include <cstring>

#include "runtime/hooks/hook.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_getenv, getenv);

struct PoolSwitch {
  const char* variable;
  const char* value;
  const char* refused_by;  // A function of those builds of the library that need their pool.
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

}  // namespace

LEAKGATE_HOOK(getenv, const char*, Getenv, (const char* name)) {
  EnsureStarted();
  if (const char* value = next_getenv.Call<const char*>(name)) return value;
  for (const PoolSwitch& pool : kPoolSwitches) {
    if (std::strcmp(name, pool.variable) != 0) continue;
    const Address caller = AddressOf(__builtin_return_address(0));
    WakeUpFor(caller);
    if (IsTracking() && !Defines(caller, pool.refused_by)) return pool.value;
  }
  return nullptr;
}

}  // namespace leakgate::runtime
