#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace leakgate::model {

enum class Language : std::uint8_t { kNative, kJava };

// One call in a stack. Whatever is unknown is empty or zero.
struct Frame {
  std::string function;  // Demangled, with parameters. For Java, `package.Class.method`.
  std::string symbol;    // Mangled. On a path through the Java heap, the holder's class.
  std::string file;
  std::uint32_t line = 0;
  std::string module;        // Path of the executable or library.
  std::uint64_t offset = 0;  // Address of the call in the module's file, as addr2line takes it.
  bool inlined = false;      // Inlined into the next frame.
  Language language = Language::kNative;
  // For a frame without a function, in a library whose file name may differ from run to run: what
  // fingerprints use instead of that name, such as `build-id:3f2a9c1d4e5f`.
  std::string module_id{};
  bool is_shared = false;  // On a path through the Java heap: there is a way round this step.
};

// A copy-on-write Frame. One frame has five strings and can occur in thousands of stacks.
class SharedFrame {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a frame.
  SharedFrame(Frame frame = {}) : frame_(std::make_shared<Frame>(std::move(frame))) {}
  operator const Frame&() const { return *frame_; }
  // NOLINTEND(google-explicit-constructor)

  const Frame* operator->() const { return frame_.get(); }

  // Copies the frame first if it is shared, so that no other stack sees the change.
  Frame& Edit() {
    if (frame_.use_count() > 1) frame_ = std::make_shared<Frame>(*frame_);
    return *frame_;
  }

 private:
  std::shared_ptr<Frame> frame_;
};

// Innermost frame first.
using Stack = std::vector<SharedFrame>;

}  // namespace leakgate::model
