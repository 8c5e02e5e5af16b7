#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// libstdc++ and libc++abi put this before every exception that they throw, in the same heap block.
// It follows the Itanium C++ ABI, section 2.2.1.
struct ExceptionHeader {
  Address reference_count[2];
  Address type;  // A std::type_info.
  Address handlers_and_tables[7];
  Address landing_pad;  // The code of the handler that caught it last.
  Address adjusted_pointer;
  std::uint64_t exception_class;
};

// The header of the heap block `block`, if that is an exception.
inline std::optional<ExceptionHeader> ExceptionIn(Range block) {
  constexpr std::uint64_t kGnu = 0x474E5543'432B2B00;    // "GNUCC++"
  constexpr std::uint64_t kClang = 0x434C4E47'432B2B00;  // "CLNGC++"
  if (block.size() <= sizeof(ExceptionHeader)) return std::nullopt;
  const auto found = Load<std::uint64_t>(block.begin + offsetof(ExceptionHeader, exception_class));
  if (found != kGnu && found != kClang) return std::nullopt;
  return Load<ExceptionHeader>(block.begin);
}

}  // namespace leakgate::runtime
