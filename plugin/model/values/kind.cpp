#include "model/values/kind.hpp"

#include <array>
#include <cstddef>

namespace leakgate::model {
namespace {

constexpr std::array<std::string_view, 10> kNames = {
    "lost", "jni", "retained", "growing", "fd", "thread", "mmap", "java", "unclosed", "live"};
static_assert(kNames.size() == static_cast<std::size_t>(Kind::kLive) + 1);

}  // namespace

std::string_view KindName(Kind kind) { return kNames[static_cast<std::size_t>(kind)]; }

std::optional<Kind> ParseKind(std::string_view name) {
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    if (kNames[index] == name) return static_cast<Kind>(index);
  }
  return std::nullopt;
}

}  // namespace leakgate::model
