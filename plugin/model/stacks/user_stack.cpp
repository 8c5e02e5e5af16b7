#include "model/stacks/user_stack.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>

#include "model/stacks/frame_role.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// glibc's debug data gives its functions their internal names, such as `__GI___strdup`.
std::string PublicName(const Frame& frame) {
  if (frame.language == Language::kJava) return frame.function;
  std::string name = BareName(frame.function);
  if (StartsWith(name, "std::")) {
    ReplaceAll(name, "basic_string", "string");
    return name;
  }
  std::string_view plain = WithoutPrefix(name, {"__GI_", "JNIEnv_::"});
  if (!StartsWithAny(plain, {"__cxa_", "__gnu_cxx::"})) {
    plain = WithoutPrefix(
        plain, {"___interceptor_", "__interceptor_", "__libc_", "_IO_new_", "_IO_", "___", "__"});
  }
  for (const std::string_view suffix : {"_internal", "_chk", "_tail"}) {
    if (EndsWith(plain, suffix)) plain.remove_suffix(suffix.size());
  }
  return std::string(plain);
}

}  // namespace

StackOutline Outline(const Stack& frames) {
  StackOutline outline;
  std::vector<const Frame*> others;
  outline.frames.reserve(frames.size());
  for (const SharedFrame& shared : frames) {
    const Frame& frame = shared;
    const FrameRole role = RoleOf(shared);
    if (role == FrameRole::kUser) {
      outline.frames.push_back(&frame);
    } else if (role != FrameRole::kAllocator) {
      others.push_back(&frame);
      outline.reaches_runner = IsTestRunner(frame);
      if (outline.reaches_runner) break;
    }
  }
  for (const Harness* harness : AllHarnesses()) {
    if (outline.reaches_runner && harness->IsRunner(*others.back())) outline.runner = harness;
  }
  if (outline.runner != nullptr) outline.runner->DropGlue(outline.frames);
  outline.has_user_frames = !outline.frames.empty();
  if (outline.has_user_frames) return outline;
  outline.frames = std::move(others);
  if (outline.frames.empty()) {
    for (const Frame& frame : frames) outline.frames.push_back(&frame);
  }
  return outline;
}

Stack UserFrames(const Stack& frames) {
  Stack kept;
  for (const Frame* frame : Outline(frames).frames) kept.emplace_back(*frame);
  return kept;
}

std::string UserStackKey(const Stack& frames) {
  std::string key = EntryName(frames);
  for (const Frame* frame : Outline(frames).frames) {
    key.append("\n").append(frame->function).append("\t");
    // Compare by line if possible: an unrolled loop calls from many addresses on one line.
    if (frame->line != 0) key.append(frame->file).append(":").append(std::to_string(frame->line));
    if (frame->line == 0) key.append(ModuleAndOffset(*frame));
  }
  return key;
}

bool IsCalledBefore(const Stack& first, const Stack& second) {
  // An inlined frame has the offset of the call that is inlined furthest, so offsets only break
  // ties.
  const auto by_line = [](const Frame& left, const Frame& right) {
    return std::tuple(std::string_view(left.function), left.line,
                      left.line == 0 ? left.offset : 0) <
           std::tuple(std::string_view(right.function), right.line,
                      right.line == 0 ? right.offset : 0);
  };
  const auto by_offset = [](const Frame& left, const Frame& right) {
    return left.offset < right.offset;
  };
  const auto precedes = [](const Stack& left, const Stack& right, auto less) {
    // Without the hooked function, so that `new T` comes before all that T's constructor allocates.
    return std::lexicographical_compare(left.rbegin(), left.rend() - (left.empty() ? 0 : 1),
                                        right.rbegin(), right.rend() - (right.empty() ? 0 : 1),
                                        less);
  };
  if (precedes(first, second, by_line)) return true;
  return !precedes(second, first, by_line) && precedes(first, second, by_offset);
}

std::string ModuleAndOffset(const Frame& frame) {
  std::array<char, 16> digits{};
  char* const end =
      std::to_chars(digits.data(), digits.data() + digits.size(), frame.offset, 16).ptr;
  return std::string(BaseName(frame.module))
      .append(frame.module.empty() ? "0x" : "+0x")
      .append(digits.data(), end);
}

std::string EntryName(const Stack& frames) {
  const Frame* entry = nullptr;
  for (const SharedFrame& shared : frames) {
    const Frame& frame = shared;
    if (RoleOf(shared) == FrameRole::kUser) break;
    const bool first = &shared == &frames.front();
    if (!first && !WorksForCaller(frame)) break;
    if (frame.language == Language::kJava && Contains(frame.function, ".reflect.")) break;
    const bool wrapper = !first && IsLeakgateFrame(frame);
    if (!frame.function.empty() && !wrapper) entry = &frame;
  }
  if (entry == nullptr) return {};
  // With no user frame, the loop above has run on to the thread's start routine, which is no entry.
  const StackOutline outline = Outline(frames);
  if (!outline.has_user_frames && !outline.reaches_runner && !frames.front()->function.empty()) {
    return PublicName(frames.front());
  }
  return PublicName(*entry);
}

const Frame* CallerOfNameless(const Stack& frames) {
  const auto caller = std::find_if(frames.begin(), frames.end(), [](const SharedFrame& frame) {
    return RoleOf(frame) == FrameRole::kUser;
  });
  if (caller == frames.begin() || caller == frames.end()) return nullptr;
  const bool is_nameless =
      caller[-1]->function.empty() && RoleOf(caller[-1]) == FrameRole::kStandardLibrary;
  return is_nameless ? caller->operator->() : nullptr;
}

const Frame* UserLocation(const Stack& frames) {
  const StackOutline outline = Outline(frames);
  if (!outline.has_user_frames) return nullptr;
  const Frame* installed = nullptr;
  for (const Frame* frame : outline.frames) {
    if (frame->file.empty() || frame->line == 0) continue;
    // A library is seldom where the user will make the fix.
    if (!LooksLikeLibrary(*frame, nullptr)) return frame;
    if (installed == nullptr) installed = frame;
  }
  return installed;
}

}  // namespace leakgate::model
