#pragma once

#include <string>
#include <unordered_map>

#include "model/values/frame.hpp"
#include "runtime/unwind/stack_depot.hpp"
#include "symbols/symbolizer.hpp"

namespace leakgate::check {

runtime::ModuleId RecordModuleAt(runtime::Address address);

// Turns the runtime's addresses into names. It reads no file until it is asked.
class StackNames {
 public:
  // Starts with the hooked function.
  const model::Stack& Frames(runtime::StackId stack);

  // Of a stack through std::allocator<T>: the size of T, or 0 if no debug data gives it.
  std::uint32_t AllocatedTypeSize(runtime::StackId stack);

  const symbols::ModuleFile& FileOf(runtime::ModuleId module);
  symbols::Symbolizer& symbolizer() { return symbolizer_; }

 private:
  model::Frame EntryFrame(runtime::EntryPoint entry);

  symbols::Symbolizer symbolizer_;
  std::unordered_map<runtime::ModuleId, symbols::ModuleFile> files_;
  std::unordered_map<runtime::StackId, model::Stack> stacks_;
};

}  // namespace leakgate::check
