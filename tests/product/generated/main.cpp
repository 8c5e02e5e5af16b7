// Usage: generated CHECKS SEED [leave]
// Runs that many tests of random steps, and holds each verdict against the model's. It calls the
// library as an adapter would, so it needs no framework and builds with any C++ library. With
// `leave`, it lists the last test's lost objects and frees none, for a checker that looks only at
// exit.
#include <leakgate/abi.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "product/generated/model.hpp"

namespace leakgate::generated {
namespace {

struct Counts {
  unsigned leaks = 0;
  unsigned false_failures = 0;
  unsigned missed = 0;
};

void Print(const leakgate_failure* failure) {
  for (; failure != nullptr; failure = failure->next) std::puts(failure->message);
}

void Score(unsigned check, Truth truth, leakgate_failure* failure, Counts& counts) {
  const std::uint64_t bytes = failure != nullptr ? failure->bytes : 0;
  counts.leaks += truth.least != 0 ? 1 : 0;
  // A failure without bytes is an inconclusive check.
  const bool is_false = bytes > truth.most || (failure != nullptr && bytes == 0);
  if (is_false || bytes < truth.least) {
    ++(is_false ? counts.false_failures : counts.missed);
    std::printf("Check %u: %lu bytes, and not %zu to %zu.\n", check, bytes, truth.least,
                truth.most);
    Print(failure);
  }
  leakgate_free_failures(failure);
}

[[gnu::noinline]] void RunTest(Model& model) {
  model.CleanUp();
  model.RunTest();
}

[[gnu::noinline]] Counts Run(unsigned checks, unsigned seed, bool leaves) {
  // As an adapter leaves out the runner's frames, this leaves out its own.
  const void* frame = __builtin_frame_address(0);
  static auto* model = new Model(seed);
  Use(static_cast<void*>(&model));
  Counts counts;
  leakgate_begin_round();
  for (unsigned check = 0; check < checks; ++check) {
    leakgate_open_scope(LEAKGATE_SCOPE_TEST, "Generated.Test");
    RunTest(*model);
    leakgate_failure* failure = leakgate_close_scope(LEAKGATE_ENDING_NORMAL, frame);
    Score(check, model->Judge(), failure, counts);
  }
  if (leaves) {
    model->ListLost();
    std::exit(0);
  }
  model->CleanUp();
  Score(checks, {}, leakgate_end_round(LEAKGATE_ENDING_NORMAL, frame), counts);
  return counts;
}

}  // namespace
}  // namespace leakgate::generated

int main(int argc, char** argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);  // To stay in step with a trace.
  const char* error =
      argc >= 3 ? leakgate_begin_run("gtest", "*", 1) : "Usage: generated CHECKS SEED [leave]";
  if (error != nullptr) {
    std::puts(error);
    return 2;
  }
  const auto checks = static_cast<unsigned>(std::stoul(argv[1]));
  const auto counts =
      leakgate::generated::Run(checks, static_cast<unsigned>(std::stoul(argv[2])), argc > 3);
  leakgate_end_run();
  std::printf("generated: checks=%u leaks=%u false=%u missed=%u\n", checks, counts.leaks,
              counts.false_failures, counts.missed);
  return 0;
}
