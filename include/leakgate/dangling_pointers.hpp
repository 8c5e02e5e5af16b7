// GoogleTest's vectors and strings keep pointers to freed blocks in their unused room. Each would
// hide a leak that reuses the address. Not for direct use.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <leakgate/library.hpp>
#include <string>

namespace leakgate::internal {

// Those of SCOPED_TRACE.
template <int kLevels = 4>
void OverwriteOldTraces() {
  const testing::ScopedTrace trace("", 0, "");
  if constexpr (kLevels > 1) OverwriteOldTraces<kLevels - 1>();
}

template <typename Item>
void NoteOldItems([[maybe_unused]] const Item& first, [[maybe_unused]] int count) {
  LEAKGATE_CALL(leakgate_note_old_results(&first, sizeof(Item) * static_cast<unsigned>(count)));
}

// Those of each test's failures and properties, which the next round of --gtest_repeat clears.
inline void NoteOldResults(const testing::UnitTest& run) {
  for (int suite = 0; suite < run.total_test_suite_count(); ++suite) {
    for (int test = 0; test < run.GetTestSuite(suite)->total_test_count(); ++test) {
      const testing::TestResult& result = *run.GetTestSuite(suite)->GetTestInfo(test)->result();
      if (const int parts = result.total_part_count(); parts != 0) {
        NoteOldItems(result.GetTestPartResult(0), parts);
      }
      if (const int properties = result.test_property_count(); properties != 0) {
        NoteOldItems(result.GetTestProperty(0), properties);
      }
    }
  }
}

// libc++ copies a short string whole, with whatever lay on the stack behind its text. Clears that
// for the texts that are stored inside `record`. AddressSanitizer may count the room as off limits.
template <typename Record>
[[gnu::no_sanitize_address]] void ClearBehindShortTexts(const Record& record,
                                                        std::initializer_list<const char*> texts) {
  const std::size_t capacity = std::string().capacity();
  for (const char* text : texts) {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(text) - reinterpret_cast<std::uintptr_t>(&record);
    if (text == nullptr || offset >= sizeof(Record)) continue;
    volatile char* const room = const_cast<char*>(text);
    for (std::size_t at = std::strlen(text) + 1; at < capacity; ++at) room[at] = 0;
  }
}

inline void ClearBehindTexts(const testing::TestResult& result) {
  for (int index = 0; index < result.total_part_count(); ++index) {
    const testing::TestPartResult& part = result.GetTestPartResult(index);
    ClearBehindShortTexts(part, {part.file_name(), part.summary(), part.message()});
  }
  for (int index = 0; index < result.test_property_count(); ++index) {
    const testing::TestProperty& property = result.GetTestProperty(index);
    ClearBehindShortTexts(property, {property.key(), property.value()});
  }
}

// In the results that the current test, its suite and the environments have recorded so far.
inline void ClearBehindOpenResults() {
#ifndef LEAKGATE_NO_HOOKS
  const testing::UnitTest& run = *testing::UnitTest::GetInstance();
  ClearBehindTexts(run.ad_hoc_test_result());
  if (const auto* suite = run.current_test_suite()) ClearBehindTexts(suite->ad_hoc_test_result());
  if (const auto* test = run.current_test_info()) ClearBehindTexts(*test->result());
#endif
}

inline void ClearBehindNames() {
  const testing::UnitTest& run = *testing::UnitTest::GetInstance();
  for (int suite_index = 0; suite_index < run.total_test_suite_count(); ++suite_index) {
    const testing::TestSuite& suite = *run.GetTestSuite(suite_index);
    ClearBehindShortTexts(suite, {suite.name()});
    for (int test_index = 0; test_index < suite.total_test_count(); ++test_index) {
      const testing::TestInfo& test = *suite.GetTestInfo(test_index);
      ClearBehindShortTexts(test, {test.test_suite_name(), test.name(), test.file()});
    }
  }
}

}  // namespace leakgate::internal
