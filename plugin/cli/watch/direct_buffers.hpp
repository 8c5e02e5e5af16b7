#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "formats/io/descriptor.hpp"

namespace leakgate::cli {

// hsperfdata has no counter for direct buffers, so this reads java.nio.Bits' own from the JVM's
// memory, without stopping it. It finds the way by the table that HotSpot exports for debuggers.
class DirectBufferCounter {
 public:
  // libjvm.so is at `path` for that process, and loaded at `base`.
  DirectBufferCounter(int pid, const std::string& path, std::uint64_t base);

  // Nothing if the memory may not be read, or a collector has the objects in a form of its own.
  std::optional<std::uint64_t> Bytes();

 private:
  struct Field {
    std::string type;
    std::uint64_t place = 0;  // An offset, or the address of a static one.
  };

  template <typename Number = std::uint64_t>
  [[nodiscard]] Number Read(std::uint64_t address) const;
  [[nodiscard]] std::string ReadText(std::uint64_t address, std::size_t most) const;
  [[nodiscard]] const Field& FieldEnding(std::string_view ending) const;
  [[nodiscard]] std::uint64_t Subclass(std::uint64_t super, std::string_view name) const;
  [[nodiscard]] std::uint64_t InstanceSize(std::uint64_t klass) const;
  [[nodiscard]] std::optional<std::uint64_t> ReservedBytes(bool is_compressed) const;

  formats::Descriptor memory_;
  std::map<std::string, Field> fields_;  // By " Klass::_name" and the like.
  std::uint64_t bits_ = 0;
  std::uint64_t atomic_long_ = 0;
};

}  // namespace leakgate::cli
