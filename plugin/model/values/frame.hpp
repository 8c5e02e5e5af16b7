#pragma once

#include <cstdint>
#include <memory>
#include <optional>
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

enum class FrameRole : std::uint8_t;

// A copy-on-write Frame. One frame has five strings and can occur in thousands of stacks.
class SharedFrame {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for a frame.
  SharedFrame(Frame frame = {}) : shared_(Share(std::move(frame))) {}
  operator const Frame&() const { return shared_->frame; }
  // NOLINTEND(google-explicit-constructor)

  const Frame* operator->() const { return &shared_->frame; }

  // Copies the frame first if it is shared, so that no other stack sees the change.
  Frame& Edit() {
    if (shared_.use_count() > 1) shared_ = Share(shared_->frame);
    shared_->role.reset();
    return shared_->frame;
  }

  // Where RoleOf keeps its answer, which takes parsing the name.
  [[nodiscard]] std::optional<FrameRole>& known_role() const { return shared_->role; }

 private:
  struct Shared {
    Frame frame;
    std::optional<FrameRole> role;
  };
  static std::shared_ptr<Shared> Share(Frame frame) {
    return std::make_shared<Shared>(Shared{std::move(frame), {}});
  }

  std::shared_ptr<Shared> shared_;
};

// Innermost frame first.
using Stack = std::vector<SharedFrame>;

}  // namespace leakgate::model
