#include "formats/dumps/symbol_section.hpp"

#include "formats/dumps/scanner.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

std::string_view OutermostFunction(std::string_view name) {
  std::size_t inlined = name.find("--");
  if (inlined != std::string_view::npos && model::EndsWith(name.substr(0, inlined), "operator")) {
    inlined = name.find("--", inlined + 2);
  }
  name = name.substr(0, inlined);
  // jeprof appends `<address>` to tell functions of one name apart.
  constexpr std::size_t kAddress = sizeof("<0000000000000000>") - 1;
  if (name.size() > kAddress && name.rfind('<') == name.size() - kAddress &&
      name.find_last_not_of("0123456789abcdef", name.size() - 2) == name.size() - kAddress) {
    name.remove_suffix(kAddress);
  }
  return name.substr(0, name.find('@'));
}

}  // namespace

bool SymbolSection::Take(std::string_view line) {
  if (model::StartsWith(line, "---")) is_open_ = model::Trim(line) == "--- symbol";
  Scanner words(line);
  std::uint64_t address = 0;
  if (!is_open_ || !model::StartsWith(line, "0x") || !words.HexWord(address)) return false;
  const std::string_view name = OutermostFunction(model::Trim(words.rest()));
  if (name != "??" && !model::StartsWith(name, "0x")) names_[address] = name;
  return true;
}

void SymbolSection::NameLocationsOf(model::Dump& dump) const {
  for (model::Location& location : dump.locations) {
    // Only a stack's innermost address is listed as it is. The others point into their call.
    auto name = names_.find(location.address - 1);
    if (name == names_.end()) name = names_.find(location.address);
    if (name != names_.end()) location.function = name->second;
  }
}

}  // namespace leakgate::formats
