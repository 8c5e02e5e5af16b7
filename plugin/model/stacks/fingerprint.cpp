#include "model/stacks/fingerprint.hpp"

namespace leakgate::model {

// 64-bit FNV-1a.
std::uint64_t StableHash(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

std::string FingerprintOfCause(Kind kind, const std::vector<std::string>& cause_frames) {
  std::string lines = std::string(KindName(kind)) + "\n";
  for (const std::string& name : cause_frames) lines.append(name).append("\n");
  std::uint64_t hash = StableHash(lines);
  hash ^= hash >> 48U;

  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(12, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4U) {
    *digit = kDigits[hash & 0xFU];
  }
  return text;
}

}  // namespace leakgate::model
