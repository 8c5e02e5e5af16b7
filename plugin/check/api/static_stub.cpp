// libleakgate.a. A statically linked program cannot be checked, so this only says so.
#include <leakgate/abi.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace {

constexpr const char* kCannotCheck =
    "cannot check for leaks: the program is linked statically, so its allocator cannot be hooked. "
    "Link the tests without -static, set LEAKGATE_ENABLED=0 (--leakgate_enabled=0), or build with "
    "-DLEAKGATE_HOOKS=OFF.";

bool enabled_in_code = true;
const char* enabled_flag = nullptr;

bool IsOff(std::string_view value) {
  for (const std::string_view word : {"0", "false", "no", "off"}) {
    if (value == word) return true;
  }
  return false;
}

bool IsEnabled() {
  const char* value = enabled_flag != nullptr ? enabled_flag : std::getenv("LEAKGATE_ENABLED");
  return value == nullptr || *value == '\0' ? enabled_in_code : !IsOff(value);
}

// glibc passes main's arguments to constructors too.
__attribute__((constructor)) void ReadFlag(int argc, char** argv) {
  constexpr std::string_view kFlag = "--leakgate_enabled=";
  for (int index = 0; index < argc; ++index) {
    if (std::string_view(argv[index]).rfind(kFlag, 0) == 0)
      enabled_flag = argv[index] + kFlag.size();
  }
}

}  // namespace

const char* leakgate_configure(const leakgate_setting* settings, size_t count, int* /*argc*/,
                               char** /*argv*/) {
  for (size_t index = 0; index < count; ++index) {
    if (std::string_view(settings[index].name) == "enabled") {
      enabled_in_code = !IsOff(settings[index].value);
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
void leakgate_end_run(void) {}
void leakgate_begin_round(void) {}
void leakgate_note_old_results(const void*, size_t) {}
leakgate_failure* leakgate_end_round(leakgate_ending, const void*) { return nullptr; }
void leakgate_open_scope(leakgate_scope, const char*) {}
leakgate_failure* leakgate_close_scope(leakgate_ending, const void*) { return nullptr; }
void leakgate_set_threshold(uint64_t) {}
void leakgate_skip_check(const char*) {}
int leakgate_run_statement(leakgate_statement*, const void*) { return 0; }
leakgate_failure* leakgate_end_statement(leakgate_statement*, const void*) { return nullptr; }
void leakgate_free_failures(leakgate_failure*) {}
