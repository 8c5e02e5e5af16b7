// Records a result as doctest's own assertions do. Include it after doctest. Not for direct use.
#pragma once

#include <algorithm>
#include <cstddef>
#include <leakgate/frameworks/results.hpp>
#include <string>

namespace leakgate::internal {

// A failed CHECK with a logged text, because doctest's JUnit reporter leaves out FAIL_CHECK.
inline void RecordInDoctest(const Result& result) {
  doctest::detail::ResultBuilder assertion(
      result.is_fatal ? doctest::assertType::DT_REQUIRE : doctest::assertType::DT_CHECK,
      result.file, result.line, "leakgate");
  const std::size_t line_end = std::min(result.message.find('\n'), result.message.size());
  assertion.m_failed = !result.message.empty();
  assertion.m_decomp = result.message.substr(0, line_end).c_str();
  {
    const doctest::String details = result.message.substr(line_end).c_str();
    DOCTEST_INFO(details);
    assertion.log();
  }
  if (result.is_fatal) assertion.react();
}

}  // namespace leakgate::internal

#undef LEAKGATE_RECORD_RESULT
#define LEAKGATE_RECORD_RESULT ::leakgate::internal::RecordInDoctest
