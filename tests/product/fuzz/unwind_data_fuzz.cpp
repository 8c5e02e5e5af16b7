// The input is two bytes, the offsets of an entry and of a call, and then an .eh_frame section.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "runtime/unwind/eh_frame.hpp"

using leakgate::runtime::Address;
using leakgate::runtime::FrameRule;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  // A block of its own, so that ASan sees a read just before the section too.
  const std::vector<std::uint8_t> section(data + 2, data + size);
  const auto begin = reinterpret_cast<Address>(section.data());
  constexpr Address kFunction = 0x1000;
  const auto read = [&](Address call) {
    return leakgate::runtime::ReadFrameRule({begin, begin + section.size()}, begin + data[0],
                                            kFunction, call);
  };
  const auto [rule, code] = read(kFunction + data[1]);

  if (!code.empty()) {
    if (read(code.begin).rule.bits() != rule.bits()) std::abort();
    if (read(code.end - 1).rule.bits() != rule.bits()) std::abort();
  }
  // The rule cache packs these fields into one word.
  if (rule.base_words() >> FrameRule::kBaseBits != 0) std::abort();
  if (rule.saved_words() >> FrameRule::kSavedBits != 0) std::abort();
  return 0;
}
