#include "check/names/stack_names.hpp"

#include <fmt/format.h>

#include "model/values/text.hpp"
#include "runtime/process.hpp"
#include "symbols/demangle.hpp"

namespace leakgate::check {
namespace {

// If the program was started as `ld.so PROGRAM`, /proc/self/exe names the loader. So prefer the
// path in the memory map.
std::string ProgramPath(const runtime::Module& program) {
  runtime::MemoryMap map;
  const runtime::Mapping* mapping = map.Read() ? map.Find(program.extent.begin) : nullptr;
  const bool usable = mapping != nullptr && model::StartsWith(mapping->path, "/") &&
                      !model::EndsWith(mapping->path, " (deleted)");
  return usable ? std::string(mapping->path) : runtime::kernel::kProgramFile;
}

}  // namespace

runtime::ModuleId RecordModuleAt(runtime::Address address) {
  const runtime::ScopedRuntime in_runtime;
  return runtime::ModuleAt(address);
}

const symbols::ModuleFile& StackNames::FileOf(runtime::ModuleId module) {
  const auto [place, is_new] = files_.try_emplace(module);
  if (is_new) {
    const runtime::Module& record = runtime::GetModule(module);
    place->second.path = record.path[0] == '\0' ? ProgramPath(record) : record.path.data();
    place->second.copy = {runtime::PointerTo<const char>(record.file_copy.begin),
                          record.file_copy.size()};
    place->second.may_have_random_name = record.may_have_random_name;
    for (std::size_t index = 0; index < record.build_id_size; ++index) {
      place->second.build_id += fmt::format("{:02x}", record.build_id[index]);
    }
  }
  return place->second;
}

const symbols::ModuleFile* StackNames::FileOf(const model::Frame& frame) const {
  for (const auto& [module, file] : files_) {
    if (file.path == frame.module) return &file;
  }
  return nullptr;
}

const model::Stack& StackNames::FramesAt(runtime::ModuleId module, runtime::Address call) {
  static const auto* none = new model::Stack;
  if (module == runtime::kNoModule) return *none;
  return symbolizer_.Frames(FileOf(module), call - runtime::GetModule(module).bias);
}

const model::SharedFrame& StackNames::EntryFrame(runtime::EntryPoint entry) {
  const auto [place, is_new] = entries_.try_emplace(entry);
  if (!is_new) return place->second;
  model::Frame& frame = place->second.Edit();
  frame.symbol = runtime::EntryPointSymbol(entry);
  frame.function = symbols::Demangle(frame.symbol);
  frame.module = FileOf(RecordModuleAt(runtime::AddressOf(&ProgramPath))).path;
  return place->second;
}

const model::Stack& StackNames::Frames(runtime::StackId stack) {
  const auto [place, is_new] = stacks_.try_emplace(stack);
  if (is_new) place->second = Name(stack);
  return place->second;
}

model::Stack StackNames::Name(runtime::StackId stack) {
  model::Stack frames;
  if (stack == runtime::kEmptyStack) return frames;
  // The id may become a key of `stacks_`, so it must not be recycled.
  runtime::stack_depot.Keep(stack);

  frames.push_back(EntryFrame(runtime::stack_depot[stack].entry()));
  for (std::uint32_t left = runtime::settings.depth.load();
       left != 0 && stack != runtime::kEmptyStack;
       --left, stack = runtime::stack_depot[stack].caller) {
    const runtime::StackNode& node = runtime::stack_depot[stack];
    if (node.is_java_frame()) {
      frames.emplace_back(name_java_frame_(node.java_frame()));
      continue;
    }
    // The return address can belong to the next line or function. One byte back is in the call.
    const runtime::Address call = node.return_address() - 1;
    if (node.module == runtime::kNoModule) {
      frames.emplace_back().Edit().offset = call;
      continue;
    }
    const model::Stack& named = FramesAt(node.module, call);
    frames.insert(frames.end(), named.begin(), named.end());
  }
  frames.shrink_to_fit();
  return frames;
}

}  // namespace leakgate::check
