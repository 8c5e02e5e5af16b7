/* The C interface of libleakgate.so, for adapters to test frameworks. Tests use the C++ headers. */
#ifndef LEAKGATE_ABI_H_
#define LEAKGATE_ABI_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C too. */
#include <stddef.h>
#include <stdint.h>

#ifdef __ELF__
#define LEAKGATE_API __attribute__((visibility("default")))
#else
#define LEAKGATE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* An option set in code, spelled as on the command line. */
typedef struct leakgate_setting {
  const char* name;
  const char* value;
} leakgate_setting;

/* A linked list of failures. The caller frees it with leakgate_free_failures. */
typedef struct leakgate_failure {
  struct leakgate_failure* next;
  const char* message;
  const char* file; /* Null if no line is known. */
  int line;
  uint64_t bytes; /* Of the findings that caused the failure. */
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
  LEAKGATE_ASSERT_NO_GROWTH = 4,
  LEAKGATE_ASSERT_NO_LEAKS_ON_OOM = 5
};

typedef struct leakgate_statement leakgate_statement;

/* A function that returns `const char*` returns null on success, or a message that says why the run
 * must stop.
 * A `frame` says where the scan of the calling thread's stack starts, so that stale pointers in the
 * adapter's frames hide no leak. Pass __builtin_frame_address(0) of the outermost function that is
 * not the program's own. Only the stack above it is scanned. */

/* Returns an address at the very bottom of the frame of `function`, or null if `function` is not
 * among the callers. Pass the result as a `frame` to leave the test runner's frames out of the scan
 * as well. */
LEAKGATE_API const void* leakgate_frame_of(const void* function);

/* Promises that the calling thread's frames from `frame` outward will not return before the next
 * call of this function, which makes unwinding cheaper. `frame` is from leakgate_frame_of, or
 * null. */
LEAKGATE_API void leakgate_fix_frames(const void* frame);

/* Sets the options. Environment variables and flags override `settings`. Removes leakgate's flags
 * from `argv`; if `argv` is null, reads the process's own arguments. */
LEAKGATE_API const char* leakgate_configure(const leakgate_setting* settings, size_t count,
                                            int* argc, char** argv);

/* Lists the options, once, if the process was started with --help. */
LEAKGATE_API void leakgate_answer_help(void);

/* Records the order of the tests, for the command that reproduces a finding. Call it before
 * leakgate_begin_run. The seed is that of the first round, or 0 if the tests are not shuffled. */
LEAKGATE_API void leakgate_describe_order(int shuffle_seed, int runs_disabled);

/* Proves that the hooks work, and opens the report. `harness` is the name of a test framework:
 * "gtest", "catch2", "doctest" or "boost_test". */
LEAKGATE_API const char* leakgate_begin_run(const char* harness, const char* filter, int rounds);

/* Prints the summary and completes the report. */
LEAKGATE_API void leakgate_end_run(void);

/* A round is one pass over the tests, and is also the scope of the global environments.
 * leakgate_end_round returns the failures that belong to no test. */
LEAKGATE_API void leakgate_begin_round(void);
LEAKGATE_API leakgate_failure* leakgate_end_round(enum leakgate_ending ending, const void* frame);

/* Scopes nest. A suite's failures are kept for the end of the round. */
LEAKGATE_API void leakgate_open_scope(enum leakgate_scope kind, const char* name);
LEAKGATE_API leakgate_failure* leakgate_close_scope(enum leakgate_ending ending, const void* frame);

/* These apply to the innermost open scope. */
LEAKGATE_API void leakgate_set_threshold(uint64_t bytes);
LEAKGATE_API void leakgate_skip_check(const char* reason);

/* An assertion about one statement. Run the statement for as long as leakgate_run_statement returns
 * nonzero, and then call leakgate_end_statement, with a null `frame` if the statement threw. */
LEAKGATE_API leakgate_statement* leakgate_begin_statement(enum leakgate_assertion assertion,
                                                          uint64_t limit);
LEAKGATE_API int leakgate_run_statement(leakgate_statement* statement, const void* frame);
/* Whether an allocation has been made to fail in the statement's current run. */
LEAKGATE_API int leakgate_has_failed_allocation(const leakgate_statement* statement);
LEAKGATE_API leakgate_failure* leakgate_end_statement(leakgate_statement* statement,
                                                      const void* frame);

LEAKGATE_API void leakgate_free_failures(leakgate_failure* failures);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif /* LEAKGATE_ABI_H_ */
