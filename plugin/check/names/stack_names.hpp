#pragma once

#include <string>
#include <unordered_map>

#include "model/values/frame.hpp"
#include "runtime/stack.hpp"
#include "symbols/symbolizer.hpp"

namespace leakgate::check {

runtime::ModuleId RecordModuleAt(runtime::Address address);

// Symbolizes the runtime's stacks, and caches the results. Files are read only on demand.
class StackNames {
 public:
  using JavaFrameNamer = model::Frame (*)(std::uint32_t java_frame);

  explicit StackNames(JavaFrameNamer name_java_frame) : name_java_frame_(name_java_frame) {}

  // The first frame is the hooked function, such as malloc.
  const model::Stack& Frames(runtime::StackId stack);
  // The same, for a caller that keeps the stack itself.
  model::Stack Name(runtime::StackId stack);

  // The frames of one call, innermost inlined function first. Empty in generated code.
  const model::Stack& FramesAt(runtime::ModuleId module, runtime::Address call);

  const symbols::ModuleFile& FileOf(runtime::ModuleId module);
  // Of a frame that this object has named. Null if the frame has no module.
  const symbols::ModuleFile* FileOf(const model::Frame& frame) const;
  symbols::Symbolizer& symbolizer() { return symbolizer_; }

 private:
  const model::SharedFrame& EntryFrame(runtime::EntryPoint entry);

  JavaFrameNamer name_java_frame_;
  symbols::Symbolizer symbolizer_;
  std::unordered_map<runtime::ModuleId, symbols::ModuleFile> files_;
  std::unordered_map<runtime::EntryPoint, model::SharedFrame> entries_;
  std::unordered_map<runtime::StackId, model::Stack> stacks_;
};

}  // namespace leakgate::check
