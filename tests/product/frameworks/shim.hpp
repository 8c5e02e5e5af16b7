// Included ahead of the conformance cases. It turns GoogleTest's test macros into entries of a
// list, which register_cases.cpp gives to another framework. gMock and EXPECT_* stay GoogleTest's.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "cases.hpp"

namespace shim {

// Outside a run of its own, GoogleTest keeps results and properties in one record.
inline void PrintExpectation() {
  const testing::TestResult& result = testing::UnitTest::GetInstance()->ad_hoc_test_result();
  if (result.Failed()) std::abort();
  for (int index = 0; index < result.test_property_count(); ++index) {
    const testing::TestProperty& property = result.GetTestProperty(index);
    if (*property.value() == '\0') continue;
    std::fprintf(stderr, "property %s=%s\n", property.key(), property.value());
    testing::Test::RecordProperty(property.key(), "");
  }
}

template <typename Test>
struct Case : Test {
  [[gnu::noinline]] static void RunBody() {
    Case test;
    test.SetUp();
    test.TestBody();
    test.TearDown();
  }

  static void Run() {
    std::fprintf(stderr, "case %s\n", name);
    // gMock would change the exit status after a case that leaks a mock.
    testing::FLAGS_gmock_catch_leaked_mocks = false;
    Case::SetUpTestSuite();
    RunBody();
    Case::TearDownTestSuite();
    PrintExpectation();
  }

  static bool Add(const std::string& case_name) {
    name = strdup(case_name.c_str());
    Cases().push_back({name, Run});
    return true;
  }

  static inline const char* name = nullptr;
};

template <template <typename> class Test, typename... Types>
bool AddTyped(const std::string& name, testing::Types<Types...> /*types*/) {
  int index = 0;
  return (Case<Test<Types>>::Add(name + "_" + std::to_string(index++)) && ...);
}

template <typename Statement>
int StatusOfChild(const Statement& statement) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    statement();
    _exit(1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace shim

#undef TEST
#undef TEST_F
#undef TYPED_TEST_SUITE
#undef TYPED_TEST
#undef EXPECT_EXIT

#define SHIM_TEST(suite, test, fixture)                                                            \
  struct suite##_##test##_Test : fixture {                                                         \
    void TestBody() override;                                                                      \
  };                                                                                               \
  const bool suite##_##test##_is_added = shim::Case<suite##_##test##_Test>::Add(#suite "_" #test); \
  void suite##_##test##_Test::TestBody()

#define TEST(suite, test) SHIM_TEST(suite, test, testing::Test)
#define TEST_F(suite, test) SHIM_TEST(suite, test, suite)
#define TYPED_TEST_SUITE(suite, types, ...) using suite##Types = types
// NOLINTBEGIN(bugprone-macro-parentheses): `suite` is a template.
#define TYPED_TEST(suite, test)                                                \
  template <typename TypeParam>                                                \
  struct suite##_##test##_Test : suite<TypeParam> {                            \
    void TestBody() override;                                                  \
  };                                                                           \
  const bool suite##_##test##_is_added =                                       \
      shim::AddTyped<suite##_##test##_Test>(#suite "_" #test, suite##Types()); \
  template <typename TypeParam>                                                \
  void suite##_##test##_Test<TypeParam>::TestBody()
// NOLINTEND(bugprone-macro-parentheses)

#define EXPECT_EXIT(statement, predicate, pattern) \
  EXPECT_TRUE((predicate)(shim::StatusOfChild([&] { statement; })))
