#pragma once

#include <unistd.h>

#include "formats/io/environment.hpp"

namespace leakgate::cli {

inline bool UnderstandsEscapes(int descriptor) {
  return isatty(descriptor) != 0 && formats::EnvironmentVariable("TERM") != "dumb";
}

inline bool ShowsColour(int descriptor) {
  return UnderstandsEscapes(descriptor) && formats::EnvironmentVariable("NO_COLOR").empty();
}

}  // namespace leakgate::cli
