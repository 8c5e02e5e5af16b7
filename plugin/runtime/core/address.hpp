#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace leakgate::runtime {

using Address = std::uintptr_t;

// User-space addresses fit in 48 bits. Programs keep tags in the rest.
constexpr unsigned kAddressBits = 48;
constexpr Address kAddressMask = (Address{1} << kAddressBits) - 1;

template <typename T>
Address AddressOf(T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

template <typename T = void>
T* PointerTo(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <typename T = Address>
T Load(Address address) {
  T value;
  std::memcpy(&value, PointerTo(address), sizeof(T));
  return value;
}

constexpr Address AlignDown(Address address, std::size_t unit) { return address & ~(unit - 1); }
constexpr Address AlignUp(Address address, std::size_t unit) {
  return AlignDown(address + unit - 1, unit);
}

struct Range {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] constexpr bool empty() const { return begin >= end; }
  [[nodiscard]] constexpr std::size_t size() const { return end - begin; }
  [[nodiscard]] constexpr bool Contains(Address address) const {
    return address - begin < end - begin;
  }
  [[nodiscard]] constexpr Range ClippedTo(Range other) const {
    const Address from = std::max(begin, other.begin);
    return {from, std::max(from, std::min(end, other.end))};
  }
};

template <typename T>
Range RangeOf(const T& object) {
  return {AddressOf(&object), AddressOf(&object + 1)};
}

}  // namespace leakgate::runtime
