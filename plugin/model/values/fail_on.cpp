#include "model/values/fail_on.hpp"

#include <string>

#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {

FailOn ParseFailOn(std::string_view text) {
  FailOn result;
  if (Trim(text) == "none") return result;
  for (const std::string_view piece : Split(text, ',')) {
    const std::string_view name = Trim(piece);
    const std::optional<Kind> kind = ParseKind(name);
    if (name == "all") {
      for (const Kind each : kFindingKinds) result.kinds.Add(each);
    } else if (kind && kind != Kind::kLive) {
      result.kinds.Add(*kind);
      result.named.Add(*kind);
    } else {
      std::string message = "'" + std::string(name) + "' is not a kind of finding; list any of ";
      for (const Kind each : kFindingKinds) message.append(KindName(each)).append(", ");
      throw InputError(message + "or give 'all' or 'none' alone");
    }
  }
  return result;
}

}  // namespace leakgate::model
