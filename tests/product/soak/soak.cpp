// Usage: soak CHECKS THREADS SEED [FLAG...]
// Runs that many tests beside a crowd of threads. Some leak, and each verdict has to be exact.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <leakgate/gtest.hpp>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <utility>

#include "product/soak/crowd.hpp"

namespace leakgate::soak {
namespace {

std::size_t planted_bytes = 0;
void* volatile sink = nullptr;

[[gnu::noinline]] void Plant(std::size_t size) {
  planted_bytes = size;
  sink = std::malloc(size);
}

void Drop() { sink = nullptr; }

// The last pointer stays behind on the stack of a thread that has ended.
void DropOnThread() {
  std::thread([] {
    [[maybe_unused]] void* volatile const last = std::exchange(sink, nullptr);
  }).join();
}

class Case : public testing::Test {
 public:
  Case(Crowd& crowd, unsigned threads, unsigned seed)
      : crowd_(crowd), threads_(threads), random_(seed) {}

 private:
  void TestBody() override {
    // Every check has a survivor, so none gets by without stopping the crowd.
    static std::unique_ptr<std::string> kept;
    kept = std::make_unique<std::string>(1 + random_() % 100, 'k');
    crowd_.Rouse(random_() % threads_ == 0 ? threads_ : 1);
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % 300));

    planted_bytes = 0;
    const std::size_t size = 1 + random_() % (2 * kCrowdSizeLimit);
    const auto choice = random_() % 20;
    if (choice > 1) return;
    Plant(size);
    choice == 0 ? Drop() : DropOnThread();
  }

  Crowd& crowd_;
  unsigned threads_;
  std::mt19937 random_;
};

// Stands before leakgate's listener, and so sees the end of a test after it.
class Referee : public testing::EmptyTestEventListener {
 public:
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    ++checks_;
    if (planted_bytes != 0) ++planted_;
    if (!result.Failed()) {
      if (planted_bytes != 0) Note(missed_, test.name(), result);
    } else if (result.test_property_count() == 0) {
      Note(inconclusive_, test.name(), result);
    } else if (result.GetTestProperty(0).value() != std::to_string(planted_bytes)) {
      Note(false_failures_, test.name(), result);
    }
  }

  void OnTestProgramEnd(const testing::UnitTest& run) override {
    if (run.ad_hoc_test_result().Failed()) Note(outside_, "the run", run.ad_hoc_test_result());
  }

  // True if every verdict was right.
  [[nodiscard]] bool Report(std::uint64_t chores) const {
    std::printf(
        "soak: checks=%u planted=%u chores=%lu false=%u missed=%u inconclusive=%u "
        "outside=%u\n",
        checks_, planted_, chores, false_failures_, missed_, inconclusive_, outside_);
    return planted_ != 0 && chores != 0 &&
           false_failures_ + missed_ + inconclusive_ + outside_ == 0;
  }

 private:
  static void Note(unsigned& count, const char* name, const testing::TestResult& result) {
    ++count;
    std::printf("Wrong verdict on %s, with %zu bytes planted.\n", name, planted_bytes);
    for (int part = 0; part < result.total_part_count(); ++part) {
      std::puts(result.GetTestPartResult(part).message());
    }
  }

  unsigned checks_ = 0;
  unsigned planted_ = 0;
  unsigned false_failures_ = 0;
  unsigned missed_ = 0;
  unsigned inconclusive_ = 0;
  unsigned outside_ = 0;
};

Referee* Prepare(Crowd& crowd, unsigned checks, unsigned threads, unsigned seed) {
  for (unsigned index = 0; index < checks; ++index) {
    testing::RegisterTest(
        "Soak", std::to_string(index).c_str(), nullptr, nullptr, __FILE__, __LINE__,
        [=, &crowd]() -> Case* { return new Case(crowd, threads, seed * checks + index); });
  }
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  auto* referee = new Referee;
  listeners.Append(referee);
  Install();
  return referee;
}

bool Soak(unsigned checks, unsigned threads, unsigned seed) {
  Crowd crowd(threads, seed);
  const Referee* referee = Prepare(crowd, checks, threads, seed);
  const bool some_failed = RUN_ALL_TESTS() != 0;
  return referee->Report(crowd.chores_done()) && some_failed;
}

}  // namespace
}  // namespace leakgate::soak

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc < 4) {
    std::fputs("Usage: soak CHECKS THREADS SEED [FLAG...]\n", stderr);
    return 2;
  }
  const auto number = [argv](int index) { return static_cast<unsigned>(std::stoul(argv[index])); };
  return leakgate::soak::Soak(number(1), number(2), number(3)) ? 0 : 1;
}
