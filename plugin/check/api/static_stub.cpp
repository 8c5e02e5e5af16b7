// The whole of libleakgate.a. A statically linked program cannot be checked, so this stub stops the
// run with a message, unless checking is turned off.
#include <leakgate/abi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "runtime/hooks.hpp"

namespace {

constexpr const char* kCannotCheck =
    "cannot check for leaks: the program is linked statically, so its allocator cannot be hooked. "
    "Link the tests without -static, set LEAKGATE_ENABLED=0 (--leakgate_enabled=0), or build with "
    "-DLEAKGATE_HOOKS=OFF.";

bool enabled_in_code = true;
char** arguments = nullptr;

bool IsEnabled() {
  const std::string_view given = leakgate::runtime::GivenEnabled(arguments, environ);
  return given.empty() ? enabled_in_code : !leakgate::runtime::MeansOff(given);
}

// Copies the arguments before main can remove leakgate's flags from them. glibc passes main's
// arguments to constructors too.
__attribute__((constructor)) void SaveArguments(int argc, char** argv) {
  arguments = new char*[argc + 1];
  std::copy_n(argv, argc + 1, arguments);
}

}  // namespace

const char* leakgate_configure(const leakgate_setting* settings, size_t count, int* /*argc*/,
                               char** /*argv*/) {
  for (size_t index = 0; index < count; ++index) {
    if (std::string_view(settings[index].name) == "enabled") {
      enabled_in_code = !leakgate::runtime::MeansOff(settings[index].value);
    }
  }
  return nullptr;
}

const char* leakgate_begin_run(const char* /*harness*/, const char* /*filter*/, int /*rounds*/) {
  if (IsEnabled()) return kCannotCheck;
  std::puts("leakgate: checking is off (enabled=0). No test is checked for leaks.");
  return nullptr;
}

leakgate_statement* leakgate_begin_statement(leakgate_assertion /*assertion*/, uint64_t /*limit*/) {
  if (!IsEnabled()) return nullptr;
  std::fprintf(stderr, "leakgate: %s\n", kCannotCheck);
  std::exit(2);
}

// With checking off, these have nothing to do.
const void* leakgate_frame_of(const void*) { return nullptr; }
void leakgate_fix_frames(const void*) {}
void leakgate_answer_help(void) {}
void leakgate_describe_order(int, int) {}
void leakgate_end_run(void) {}
void leakgate_begin_round(void) {}
leakgate_failure* leakgate_end_round(leakgate_ending, const void*) { return nullptr; }
void leakgate_open_scope(leakgate_scope, const char*) {}
leakgate_failure* leakgate_close_scope(leakgate_ending, const void*) { return nullptr; }
void leakgate_set_threshold(uint64_t) {}
void leakgate_skip_check(const char*) {}
int leakgate_run_statement(leakgate_statement*, const void*) { return 0; }
int leakgate_has_failed_allocation(const leakgate_statement*) { return 0; }
leakgate_failure* leakgate_end_statement(leakgate_statement*, const void*) { return nullptr; }
void leakgate_free_failures(leakgate_failure*) {}

// So that code that is annotated for LeakSanitizer links.
#define LEAKGATE_DOES_NOTHING(symbol)                                      \
  extern "C" __attribute__((weak)) int Nothing##symbol() __asm__(#symbol); \
  int Nothing##symbol() { return 0; }
LEAKGATE_DOES_NOTHING(__lsan_ignore_object)
LEAKGATE_DOES_NOTHING(__lsan_disable)
LEAKGATE_DOES_NOTHING(__lsan_enable)
LEAKGATE_DOES_NOTHING(__lsan_register_root_region)
LEAKGATE_DOES_NOTHING(__lsan_unregister_root_region)
LEAKGATE_DOES_NOTHING(__lsan_do_leak_check)
LEAKGATE_DOES_NOTHING(__lsan_do_recoverable_leak_check)
