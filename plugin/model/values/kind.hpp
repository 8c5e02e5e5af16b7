#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace leakgate::model {

enum class Kind : std::uint8_t {
  kLost,
  kJni,
  kRetained,
  kGrowing,
  kFd,
  kThread,
  kMmap,
  kJava,
  kUnclosed,
  kLive,  // A record of a heap dump. It is no finding, so `fail_on` cannot name it.
};

inline constexpr std::array<Kind, 9> kFindingKinds = {Kind::kLost,    Kind::kJni,  Kind::kRetained,
                                                      Kind::kGrowing, Kind::kFd,   Kind::kThread,
                                                      Kind::kMmap,    Kind::kJava, Kind::kUnclosed};

// Whether findings of this kind are blocks from the allocator, and not handles.
constexpr bool IsHeapKind(Kind kind) {
  return kind == Kind::kLost || kind == Kind::kRetained || kind == Kind::kGrowing ||
         kind == Kind::kUnclosed || kind == Kind::kLive;
}

std::string_view KindName(Kind kind);
std::optional<Kind> ParseKind(std::string_view name);

class KindSet {
 public:
  constexpr KindSet() = default;
  constexpr KindSet(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) Add(kind);
  }

  constexpr void Add(Kind kind) { bits_ |= Bit(kind); }
  constexpr void Add(KindSet kinds) { bits_ |= kinds.bits_; }
  [[nodiscard]] constexpr bool Has(Kind kind) const { return (bits_ & Bit(kind)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

 private:
  static constexpr unsigned Bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }
  unsigned bits_ = 0;
};

}  // namespace leakgate::model
