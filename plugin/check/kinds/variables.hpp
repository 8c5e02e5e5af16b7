// Names the global or thread-local variable at which a chain of holders starts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "check/names/stack_names.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

struct Variable {
  runtime::ModuleId module = runtime::kNoModule;  // None inside glibc's record of a thread.
  std::uint64_t offset = 0;
  std::string name;  // Empty in a stripped file.
};

// The variable that holds `address`, which lies in a root of globals or of thread-locals.
Variable VariableAt(StackNames& names, const runtime::Root& root, runtime::Address address);

// "the global Registry::entries", or "a global at libapp.so+0x4018".
std::string DescribeVariable(StackNames& names, std::string_view noun, const Variable& variable);

}  // namespace leakgate::check
