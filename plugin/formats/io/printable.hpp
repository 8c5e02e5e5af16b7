#pragma once

#include <string>
#include <string_view>

namespace leakgate::formats {

// Users' text as one harmless line of valid UTF-8. Whatever could steer a terminal, start a new
// line or reverse the text around it is spelled out: `\n`, `\x1b`, `\u202e`. A byte that is
// not part of a well-formed character becomes U+FFFD.
std::string Printable(std::string_view text);

// The same, but line feeds stay.
std::string PrintableLines(std::string_view text);

}  // namespace leakgate::formats
