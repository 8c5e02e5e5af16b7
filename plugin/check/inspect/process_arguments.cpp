#include "check/inspect/process_arguments.hpp"

#include <filesystem>

#include "check/inspect/internal_work.hpp"

namespace leakgate::check {
namespace {

const std::vector<std::string>* arguments = nullptr;

// glibc passes main's arguments to constructors too.
__attribute__((constructor(101))) void SaveArguments(int argc, char** argv) {
  const InternalWork work;
  arguments = new std::vector<std::string>(argv, argv + argc);
}

}  // namespace

std::vector<std::string> ProcessArguments() {
  return arguments == nullptr ? std::vector<std::string>{} : *arguments;
}

std::string WorkingDirectory() {
  std::error_code gone;
  return std::filesystem::current_path(gone);
}

}  // namespace leakgate::check
