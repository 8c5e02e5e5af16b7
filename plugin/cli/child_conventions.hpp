#pragma once

// What goes into a child process, and what comes back.

#include <sys/wait.h>

#include <string>
#include <vector>

namespace leakgate::cli {

// As exec takes it. It points into `arguments`.
inline std::vector<char*> ArgumentVector(std::vector<std::string>& arguments) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  return words;
}

inline int ShellStatus(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace leakgate::cli
