#include <cstddef>
#include <cstdint>
#include <string>

#include "formats/inputs/suppression_reader.hpp"
#include "model/values/input_error.hpp"
#include "support/findings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace model = leakgate::model;
  model::Suppressions suppressions;
  try {
    suppressions.Add(leakgate::formats::ParseSuppressions(std::string(data, data + size), "input"));
  } catch (const model::InputError&) {
    return 0;
  }
  suppressions.Match(leakgate::support::TestStack({"Grow(int)", "", "Load()"}), model::Kind::kLost);
  return 0;
}
