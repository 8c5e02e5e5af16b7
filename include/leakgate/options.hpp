#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace leakgate {

// Takes one path or several.
struct Paths : std::vector<std::string> {
  using vector::vector;
  // NOLINTBEGIN(google-explicit-constructor)
  Paths(const char* path) : vector{std::string(path)} {}
  Paths(std::string path) : vector{std::move(path)} {}
  Paths(std::vector<std::string> paths) : vector(std::move(paths)) {}
  // NOLINTEND(google-explicit-constructor)
};

// Every option: its type, name and default, and for --help what its value is called and what it
// does. A new one goes at the end, because programs initialise Options by position.
#define LEAKGATE_OPTION_TABLE(OPTION)                                                            \
  OPTION(std::uint64_t, threshold, 0, "SIZE",                                                    \
         "Fail a test or process that leaks more than this: 4096, 4K, 1.5MiB")                   \
  OPTION(std::uint64_t, stack_threshold, 0, "SIZE", "Do not count groups of this size or less")  \
  OPTION(std::string, fail_on, "lost,jni", "KINDS",                                              \
         "Of lost, jni, retained, growing, fd, thread, mmap, java, unclosed; or all, or none")   \
  OPTION(Paths, suppressions, {}, "FILES",                                                       \
         "Files in LeakSanitizer's or Valgrind's syntax, with commas")                           \
  OPTION(std::string, baseline, {}, "FILE", "Accepted findings, written by `leakgate baseline`") \
  OPTION(std::string, output, {}, "FOLDER", "Write one JSON report for each process there")      \
  OPTION(int, depth, 64, "FRAMES", "Frames kept for each stack")                                 \
  OPTION(std::string, unwinder, "fast", "fast|boost|compare", "How stacks are captured")         \
  OPTION(bool, zero_fill, true, "0|1", "Clear new blocks, so that old pointers hide no leak")    \
  OPTION(bool, enabled, true, "0|1",                                                             \
         "0 checks nothing, and is safe under sanitizers and Valgrind")                          \
  OPTION(int, timeout, 10, "SECONDS", "Wait this long for other threads to stand still")         \
  OPTION(bool, quarantine, true, "0|1", "Reuse no freed address while a pointer to it is left")  \
  OPTION(bool, show_held, false, "0|1",                                                          \
         "Print the root and the path that hold each block that a test leaves")                  \
  OPTION(bool, explain, false, "0|1",                                                            \
         "Look for a lost block's last owner in every free, not only in the first few")          \
  OPTION(bool, contents, true, "0|1", "Show the start of a lost block's text")                   \
  OPTION(std::string, children, {}, "PATTERNS",                                                  \
         "Check the programs with these names that a test starts; `fork` checks its forks")      \
  OPTION(std::string, oom_only, {}, "NAME",                                                      \
         "The one allocation that EXPECT_NO_LEAKS_ON_OOM makes fail")                            \
  OPTION(bool, show_unused, false, "0|1", "List the suppression rules that no test used")

// Each field is also a flag, --leakgate_NAME=VALUE, and a variable, LEAKGATE_NAME. Flags beat
// variables, which beat code. docs/options.md describes them.
struct Options {
#define LEAKGATE_FIELD(type, name, initial, value_name, help) type name = initial;
  LEAKGATE_OPTION_TABLE(LEAKGATE_FIELD)
#undef LEAKGATE_FIELD
};

namespace internal {

struct OptionInfo {
  const char* name;
  const char* value_name;
  const char* help;
};

// Calls `visit(OptionInfo, field)` for each field of `options`.
template <typename AnyOptions, typename Visit>
void ForEachOption(AnyOptions&& options, Visit visit) {
#define LEAKGATE_VISIT(type, name, initial, value_name, help) \
  visit(OptionInfo{#name, value_name, help}, options.name);
  LEAKGATE_OPTION_TABLE(LEAKGATE_VISIT)
#undef LEAKGATE_VISIT
}

// A field's value as a flag would spell it. A list gives one text for each item.
inline std::vector<std::string> TextsOf(const Paths& paths) { return {paths.begin(), paths.end()}; }
inline std::vector<std::string> TextsOf(const std::string& text) { return {text}; }
template <typename Number>
std::vector<std::string> TextsOf(Number number) {
  return {std::to_string(number)};
}

// What --help says of an option whose default is `initial`.
template <typename Field>
std::string HelpOf(const OptionInfo& option, const Field& initial) {
  const std::vector<std::string> texts = TextsOf(initial);
  return option.help + (texts.empty() || texts[0].empty() ? "" : ". Default " + texts[0]);
}

}  // namespace internal
}  // namespace leakgate
