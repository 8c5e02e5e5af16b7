// Records a result as Catch2's own assertions do. Include it after Catch2. Not for direct use.
#pragma once

#include <cstddef>
#include <leakgate/frameworks/results.hpp>
#include <string>

namespace leakgate::internal {

inline void RecordInCatch2(const Result& result) {
  Catch::AssertionHandler handler("leakgate", {result.file, static_cast<std::size_t>(result.line)},
                                  Catch::StringRef(),
                                  result.is_fatal ? Catch::ResultDisposition::Normal
                                                  : Catch::ResultDisposition::ContinueOnFailure);
  handler.handleMessage(
      result.message.empty() ? Catch::ResultWas::Ok : Catch::ResultWas::ExplicitFailure,
      std::string(result.message));
  handler.complete();
}

}  // namespace leakgate::internal

#undef LEAKGATE_RECORD_RESULT
#define LEAKGATE_RECORD_RESULT ::leakgate::internal::RecordInCatch2
