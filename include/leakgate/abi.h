/* The C boundary of libleakgate.so, for adapters to test frameworks. Tests use the C++ headers. */
#ifndef LEAKGATE_ABI_H_
#define LEAKGATE_ABI_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C too. */
#include <stddef.h>
#include <stdint.h>

#define LEAKGATE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* An option set in code, spelled as on the command line. */
typedef struct leakgate_setting {
  const char* name;
  const char* value;
} leakgate_setting;

/* A list, which the caller gives back to leakgate_free_failures. */
typedef struct leakgate_failure {
  struct leakgate_failure* next;
  const char* message;
  const char* file; /* Null if no line is known. */
  int line;
  uint64_t bytes; /* What counted. */
  uint64_t blocks;
} leakgate_failure;

enum leakgate_scope { LEAKGATE_SCOPE_SUITE = 1, LEAKGATE_SCOPE_TEST = 2 };

enum leakgate_ending {
  LEAKGATE_ENDING_NORMAL = 0,
  LEAKGATE_ENDING_FAILED = 1,
  LEAKGATE_ENDING_SKIPPED = 2
};

enum leakgate_assertion {
  LEAKGATE_ASSERT_NO_LEAKS = 1,
  LEAKGATE_ASSERT_NO_ALLOCATIONS = 2,
  LEAKGATE_ASSERT_PEAK_BYTES = 3,
  LEAKGATE_ASSERT_NO_GROWTH = 4
};

typedef struct leakgate_statement leakgate_statement;

/* A function that gives `const char*` gives null, or a message that says why the run must stop.
 * A `frame` is __builtin_frame_address(0) of the outermost function that is not the program's own:
 * the scan of the calling thread starts above it. */

/* An address at the very bottom of the frame of `function`, which must be among the callers; else
 * null. It serves as a `frame`, to leave a test runner's frames out as well. */
LEAKGATE_API const void* leakgate_frame_of(const void* function);

/* Promises that the calling thread's frames from `frame` outward will not return before the next
 * call, which makes its stacks cheaper to take. `frame` is from leakgate_frame_of, or null. */
LEAKGATE_API void leakgate_fix_frames(const void* frame);

/* Lays variables and flags over `settings`, and takes leakgate's flags out of `argv`. Without
 * `argv`, reads the process's own arguments. */
LEAKGATE_API const char* leakgate_configure(const leakgate_setting* settings, size_t count,
                                            int* argc, char** argv);

/* Lists the options, once, if the process was started with --help. */
LEAKGATE_API void leakgate_answer_help(void);

/* For the command that reproduces a finding. Call it before leakgate_begin_run. The seed is that of
 * the first round, or 0 if the tests are not shuffled. */
LEAKGATE_API void leakgate_describe_order(int shuffle_seed, int runs_disabled);

/* Proves that the hooks work, and opens the report. `harness` is "gtest" or "junit". */
LEAKGATE_API const char* leakgate_begin_run(const char* harness, const char* filter, int rounds);

/* Prints the summary and completes the report. */
LEAKGATE_API void leakgate_end_run(void);

/* A round is one pass over the tests, and the scope of the global environments. Its end gives the
 * failures that belong to no test. */
LEAKGATE_API void leakgate_begin_round(void);
LEAKGATE_API leakgate_failure* leakgate_end_round(enum leakgate_ending ending, const void* frame);

/* Does nothing. Programs that were built with version 0.1 of the headers call it. */
LEAKGATE_API void leakgate_note_old_results(const void* begin, size_t bytes);

/* Scopes nest. A suite's failures are kept for the end of the round. */
LEAKGATE_API void leakgate_open_scope(enum leakgate_scope kind, const char* name);
LEAKGATE_API leakgate_failure* leakgate_close_scope(enum leakgate_ending ending, const void* frame);

/* These apply to the innermost open scope. */
LEAKGATE_API void leakgate_set_threshold(uint64_t bytes);
LEAKGATE_API void leakgate_skip_check(const char* reason);

/* An assertion about one statement. Run the statement for as long as leakgate_run_statement gives
 * nonzero, and then call leakgate_end_statement. After an exception, pass it a null `frame`. */
LEAKGATE_API leakgate_statement* leakgate_begin_statement(enum leakgate_assertion assertion,
                                                          uint64_t limit);
LEAKGATE_API int leakgate_run_statement(leakgate_statement* statement, const void* frame);
LEAKGATE_API leakgate_failure* leakgate_end_statement(leakgate_statement* statement,
                                                      const void* frame);

LEAKGATE_API void leakgate_free_failures(leakgate_failure* failures);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif /* LEAKGATE_ABI_H_ */
