#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "model/values/function_name.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string name(data, data + size);
  if (leakgate::model::BareName(name).empty() != name.empty()) std::abort();
  if (leakgate::model::ReadableName(name).size() > name.size()) std::abort();
  return 0;
}
