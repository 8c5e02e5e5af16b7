// Makes so many stacks that leakgate reuses their ids. A stack spells a number, digit by digit.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <leakgate/annotations.hpp>
#include <utility>

#include "product/conformance/expect.hpp"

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
bool is_rehearsal = false;

void Churn() { std::free(std::malloc(24)); }
void Lose() {
  void* block = std::calloc(1, 1000);
  is_rehearsal ? std::free(block) : Use(block);
}
void Hold() {
  held = std::calloc(1, 2000);
  if (is_rehearsal) std::free(std::exchange(held, nullptr));
}
void Open() {
  const int descriptor = open("/dev/null", O_RDONLY);
  if (is_rehearsal) close(descriptor);
}
void Map() {
  void* page = mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (is_rehearsal) munmap(page, 1);
}
void Ignore() {
  const leakgate::ScopedIgnore ignore;
  Lose();
}

// Half of the stacks are the next test's too.
void MakeStacks(int test) {
  for (int number = 0; number < 200; ++number) Spell(test * 100 + number, Churn);
}

class Steps : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Leaky, Steps, testing::Range(0, 300));

// Every third test leaves something. The two before it rehearse that until its stack is recalled.
TEST_P(Steps, Leave) {
  const int step = GetParam();
  const int next_to_leave = (step + 2) / 3 * 3;
  if (step % 15 == 14) held = nullptr;
  MakeStacks(step);
  constexpr std::array kActions{Lose, Open, Map, Ignore, Hold};
  constexpr int kRehearsals = 2000;
  for (int take = 1; take <= kRehearsals; ++take) {
    is_rehearsal = step != next_to_leave || take != kRehearsals;
    Spell(next_to_leave, kActions.at(next_to_leave / 3 % kActions.size()));
  }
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
