// Makes so many stacks that leakgate reuses their ids. A stack spells a number, digit by digit.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <leakgate/annotations.hpp>

#include "conformance/expect.hpp"

namespace {

using Action = void (*)();
void Spell(int number, Action action);

template <int kDigit>
void Digit(int rest, Action action) {
  Spell(rest, action);
}

void Spell(int number, Action action) {
  constexpr std::array kDigits{Digit<0>, Digit<1>, Digit<2>, Digit<3>, Digit<4>,
                               Digit<5>, Digit<6>, Digit<7>, Digit<8>, Digit<9>};
  number == 0 ? action() : kDigits.at(number % 10)(number / 10, action);
}

void* held = nullptr;
int step = 0;

void Churn() { std::free(std::malloc(24)); }
void Lose() { Use(std::calloc(1, 1000 + step)); }
void Hold() { held = std::malloc(1000 + step); }
void Open() { ASSERT_NE(open("/dev/null", O_RDONLY), -1); }
void Map() { Use(mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); }
void Ignore() {
  const leakgate::ScopedIgnore ignore;
  Lose();
}

// Half of the stacks are the next test's too. The last one recurs, so it is recalled.
void MakeStacks(int test) {
  for (int number = 0; number < 200; ++number) Spell(test * 100 + number, Churn);
  for (int again = 0; again < 9; ++again) Spell(7, Churn);
}

class Steps : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Leaky, Steps, testing::Range(0, 300));

TEST_P(Steps, Leave) {
  step = GetParam();
  if (step % 15 == 14) held = nullptr;
  MakeStacks(step);
  constexpr std::array kActions{Lose, Open, Map, Ignore, Hold};
  if (step % 3 == 0) Spell(step, kActions.at(step / 3 % kActions.size()));
}

long PeakKibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

class Rounds : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Clean, Rounds, testing::Range(0, 1500));

// To keep every stack would take over 25 MiB.
TEST_P(Rounds, StaySmall) {
  static const long at_start = PeakKibibytes();
  MakeStacks(GetParam() * 2);
  EXPECT_LT(PeakKibibytes() - at_start, 12 * 1024);
}

}  // namespace
