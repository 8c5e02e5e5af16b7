#include "formats/dumps/hprof_roots.hpp"

#include "model/profiles/java_groups.hpp"

namespace leakgate::formats {
namespace {

enum RootTag : std::uint8_t {
  kJniGlobal = 1,
  kJniLocal = 2,
  kJavaFrame = 3,
  kNativeStack = 4,
  kStickyClass = 5,
  kThreadBlock = 6,
  kMonitorUsed = 7,
  kThreadObject = 8,
  kUnknownRoot = 0xFF,
};

}  // namespace

void HprofRoots::ReadFrame() {
  model::Frame& frame = frames_[input_.Id()];
  const std::string& method = classes_.Name(input_.Id());
  input_.Skip(input_.id_size);
  const std::string& file = classes_.Name(input_.Id());
  frame = model::ClassFrame(classes_.ClassNameBySerial(input_.U4()) + "." + method +
                            " (local variable)");
  const auto line = static_cast<std::int32_t>(input_.U4());
  if (line <= 0) return;
  frame.file = file;
  frame.line = line;
}

void HprofRoots::ReadTrace() {
  input_.Skip(4);
  std::vector<std::uint64_t>& stack = stack_of_thread_[input_.U4()];
  stack.clear();
  for (std::uint32_t frames = input_.U4(); frames > 0; --frames) stack.push_back(input_.Id());
}

bool HprofRoots::ReadRoot(std::uint64_t tag) {
  if (tag != kUnknownRoot && (tag < kJniGlobal || tag > kThreadObject)) return false;
  const std::uint32_t object = numbers_.Of(input_.Id());
  if (tag == kJniLocal || tag == kJavaFrame) {
    const std::uint32_t thread = input_.U4();
    locals_[{thread, input_.U4()}].push_back(object);
  } else if (tag == kThreadObject) {
    input_.Skip(8);
    threads_.push_back(object);
  } else if (tag == kJniGlobal) {
    input_.Skip(input_.id_size);
    others_["(JNI global reference)"].push_back(object);
  } else {
    if (tag == kNativeStack || tag == kThreadBlock) input_.Skip(4);
    others_["(held by the JVM)"].push_back(object);
  }
  return true;
}

void HprofRoots::AddFinalizable(std::uint64_t id) {
  others_["(not yet finalized)"].push_back(numbers_.Of(id));
}

model::Frame HprofRoots::LocalVariable(std::uint32_t thread, std::uint32_t depth) const {
  const auto stack = stack_of_thread_.find(thread);
  if (stack != stack_of_thread_.end() && depth < stack->second.size()) {
    const auto frame = frames_.find(stack->second[depth]);
    if (frame != frames_.end()) return frame->second;
  }
  return model::ClassFrame("(local variable)");
}

void HprofRoots::Finish(model::ObjectGraph& graph) {
  graph.lasting_roots.push_back(
      numbers_.AddHolder(model::ClassFrame("(running thread)"), threads_));
  for (const auto& [place, objects] : locals_) {
    graph.passing_roots.push_back(
        numbers_.AddHolder(LocalVariable(place.first, place.second), objects));
  }
  for (const auto& [name, objects] : others_)
    graph.passing_roots.push_back(numbers_.AddHolder(model::ClassFrame(name), objects));
}

}  // namespace leakgate::formats
