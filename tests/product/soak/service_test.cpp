// SERVICE_TESTS tests of the service, from the seed SERVICE_SEED on. One in five leaks a request,
// and says so. ci/soak scores the verdicts.
#include "product/soak/service.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <random>

namespace leakgate::soak {
namespace {

int Number(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : 1;
}

class Requests : public testing::TestWithParam<int> {};

TEST_P(Requests, AreAnswered) {
  std::mt19937 random(Number("SERVICE_SEED") + GetParam());
  const auto count = 1 + random() % 40;
  const auto mishandled = random() % 5 == 0 ? random() % count : count;
  if (mishandled != count) {
    std::puts("This test leaks.");
    std::fflush(stdout);
  }
  for (std::size_t index = 0; index < count; ++index) {
    auto* request = new Request;
    request->path = "/a/rather/long/path/" + std::to_string(random() % 1000);
    request->body.resize(random() % 20 == 0 ? random() % 100'000 : random() % 500);
    request->is_mishandled = index == mishandled;
    Service::Get().Submit(request);
  }
  EXPECT_GT(Service::Get().Drain(), count);
}
INSTANTIATE_TEST_SUITE_P(, Requests, testing::Range(0, Number("SERVICE_TESTS")));

}  // namespace
}  // namespace leakgate::soak
