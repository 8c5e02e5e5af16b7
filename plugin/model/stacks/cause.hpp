// A cause is the path of calls from a test to an allocation. It takes in the whole path, because
// nothing proves where a library that is built with the program ends and its caller begins.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::model {

struct CauseOutline {
  // Innermost first, each function once, and without installed libraries. The test itself is left
  // out if it called a function of the user's, so that all tests that call that one share the
  // cause.
  std::vector<std::string> names;
  std::vector<const Frame*> frames;  // One for each name. They point into the stack.
  // How many of them make up the site: those up to the user's third function.
  std::size_t site_size = 0;
  // How many of them, from the innermost, are or were called by what looks like a library.
  std::size_t library_size = 0;
  // If not, the stack is cut short or has only a library's frames, so any code could be behind it.
  bool names_caller = false;
  const Frame* test = nullptr;  // The test body, fixture function or `main`, if the stack has it.
};

CauseOutline OutlineCause(const Stack& frames);

inline std::vector<std::string> CauseFrames(const Stack& frames) {
  return OutlineCause(frames).names;
}

// The names of a cause that are not those of tests, sorted.
std::vector<std::string> FunctionsBelowTest(std::vector<std::string> names);

// Up to three functions below the test, libraries' included. Baselines of formats 1 and 2 know a
// leak by these, so the result must not change.
std::vector<std::string> ShortCause(const Stack& frames);

// Format 1 knew no framework but GoogleTest, so its causes have other frameworks' numbered test
// bodies and the frames outside them. Gives such a cause as ShortCause does.
std::vector<std::string> UpgradeShortCause(std::vector<std::string> names);

}  // namespace leakgate::model
