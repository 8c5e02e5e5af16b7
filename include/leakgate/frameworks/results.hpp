// How an assertion's result reaches Catch2, doctest or Boost.Test. Not for direct use.
//
// Each framework's header defines LEAKGATE_RECORD_RESULT as a function that takes a Result.
#pragma once

#include <leakgate/abi.h>

#include <leakgate/annotations.hpp>
#include <set>
#include <sstream>
#include <string>
#include <utility>

namespace leakgate::internal {

struct Result {
  const char* file;  // Valid for the rest of the run: reporters keep the pointer.
  int line;
  std::string message;    // Empty if the assertion holds.
  bool is_fatal = false;  // A failure ends the test, by the framework's exception.
};

// `file` and `line` stand in if the failure has no line of its own.
inline Result ResultOf(const leakgate_failure& failure, const char* file, int line) {
  const ScopedIgnore ignore;
  static auto* files = new std::set<std::string>;
  const bool has_line = failure.file != nullptr;
  return {files->emplace(has_line ? failure.file : file).first->c_str(),
          has_line ? failure.line : line, failure.message};
}

// What the user streams into an assertion.
class UserMessage {
 public:
  template <typename Value>
  UserMessage& operator<<(const Value& value) {
    stream_ << value;
    return *this;
  }
  UserMessage& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    stream_ << manipulator;
    return *this;
  }
  [[nodiscard]] std::string Text() const { return stream_.str(); }

 private:
  std::ostringstream stream_;
};

struct PendingFailure {
  void (*record)(const Result&);
  Result result;

  // `&` binds less tightly than `<<`, so the message is complete by now.
  void operator&(const UserMessage& user) {
    if (const std::string text = user.Text(); !text.empty()) result.message += "\n" + text;
    record(result);
  }
};

}  // namespace leakgate::internal

#undef LEAKGATE_SUCCESS
#undef LEAKGATE_NONFATAL_FAILURE
#undef LEAKGATE_FATAL_FAILURE

// A success is recorded too, because a framework may complain of a test without assertions.
#define LEAKGATE_SUCCESS() LEAKGATE_RECORD_RESULT({__FILE__, __LINE__, {}})
// NOLINTBEGIN(bugprone-macro-parentheses): a streamed message has to bind to the right side.
#define LEAKGATE_FAILURE(message, is_fatal)                                       \
  ::leakgate::internal::PendingFailure{LEAKGATE_RECORD_RESULT,                    \
                                       {__FILE__, __LINE__, message, is_fatal}} & \
      ::leakgate::internal::UserMessage()
// NOLINTEND(bugprone-macro-parentheses)
#define LEAKGATE_NONFATAL_FAILURE(message) LEAKGATE_FAILURE(message, false)
#define LEAKGATE_FATAL_FAILURE(message) LEAKGATE_FAILURE(message, true)
