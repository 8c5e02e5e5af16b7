// The C library's strtok keeps a pointer into the last string, which would hide that string's leak.
// Ours keeps the pointer in leakgate's globals, which are not roots.
#include <cstring>

#include "runtime/hooks/hook.hpp"

namespace leakgate::runtime {

LEAKGATE_HOOK(strtok, char*, Strtok, (char* text, const char* separators)) {
  static char* rest = nullptr;
  return strtok_r(text, separators, &rest);
}

}  // namespace leakgate::runtime
