#include "check/prebuilt/stream_adapter.hpp"

#include <fmt/format.h>
#include <leakgate/abi.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <leakgate/json_repair.hpp>
#include <leakgate/library.hpp>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/process_arguments.hpp"
#include "check/prebuilt/googletest_objects.hpp"
#include "check/prebuilt/runner_frames.hpp"
#include "check/program/program_events.hpp"
#include "check/program/run_log.hpp"
#include "check/session/with_session.hpp"
#include "formats/io/this_process.hpp"
#include "model/harnesses/harness.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

// The value of `key` in `event=TestEnd&passed=1&elapsed_time=0ms`. Names are not escaped, so a name
// runs to the end of the line.
std::string_view FieldOf(std::string_view line, std::string_view key) {
  const std::size_t start = line.find(key);
  if (start == std::string_view::npos) return {};
  line.remove_prefix(start + key.size());
  return line.substr(0, line.find_first_of(key == "&name=" ? "\n" : "&\n"));
}

std::string GoogleTestFlag(const std::string& name, const char* variable) {
  return formats::ValueOfSetting({"--gtest_" + name, variable},
                                 model::GoogleTest().Sharding()->flag_files, ProcessArguments());
}

void StopIfError(const char* error) {
  if (error == nullptr) return;
  FindRunLog();
  LogRunEvent(formats::RunEvent::kFailed, getpid(), error);
  std::exit(2);  // `leakgate test` prints the cause.
}

// A test, a suite or a round that has started.
struct OpenPart {
  EventStack start;
  // Set on whichever thread makes an assertion.
  std::atomic<bool> has_failure{false};
  std::atomic<bool> has_fatal_failure{false};
  std::atomic<bool> has_skip{false};
  OpenPart* outer = nullptr;
};

leakgate_ending EndingOf(const OpenPart& part) {
  if (part.has_failure) return LEAKGATE_ENDING_FAILED;
  return part.has_skip ? LEAKGATE_ENDING_SKIPPED : LEAKGATE_ENDING_NORMAL;
}

// The functions that add failures are not inside an InternalWork, because what GoogleTest allocates
// for them is the program's.
class StreamAdapter {
 public:
  void Handle(std::string_view event, std::string_view line) {
    if (event == "TestProgramStart") BeginRun();
    if (event == "TestIterationStart") BeginRound();
    if (innermost_.load() == nullptr) {
      if (event == "TestProgramEnd") EndRun();
    } else if (event == "TestCaseStart") {
      BeginSuite(FieldOf(line, "&name="));
    } else if (event == "TestStart") {
      BeginTest(FieldOf(line, "&name="));
    } else if (event == "TestPartResult") {
      NoteAssertion(line);
    } else if (event == "TestEnd") {
      EndTest(FieldOf(line, "&passed=") == "1");
      Leave(test_);
    } else if (event == "TestCaseEnd") {
      EndSuite();
      Leave(suite_);
    } else if (event == "TestIterationEnd") {
      EndRound();
      Leave(round_);
    }
  }

 private:
  void BeginRun() {
    const InternalWork work;
    program_start_ = CaptureEventStack();
    const int rounds =
        model::ParseNumber<int>(GoogleTestFlag("repeat", "GTEST_REPEAT")).value_or(1);
    StopIfError(leakgate_begin_run(std::string(model::PrebuiltGoogleTest().Name()).c_str(),
                                   GoogleTestFlag("filter", "GTEST_FILTER").c_str(), rounds));
  }

  void Enter(OpenPart& part) {
    part.start = CaptureEventStack();
    part.has_failure = part.has_fatal_failure = part.has_skip = false;
    part.outer = innermost_.exchange(&part);
  }

  // Only once the failures are added, because GoogleTest sends those as assertions too.
  void Leave(const OpenPart& part) { innermost_.store(part.outer); }

  // Returns the `frame` for the scan.
  const void* PrepareScan(const OpenPart& part, const void* own_frame) {
    const std::optional<SenderFrame> sender = FindSender(part.start, CaptureEventStack());
    if (!sender || !runner_) return own_frame;
    WithSession([&](Session& session) { ExcuseBlocksOfEvent(session.inspector(), *sender); });
    return runner_->below;
  }

  void BeginRound() {
    const InternalWork work;
    Enter(round_);
    runner_ = FindSender(program_start_, round_.start);
    if (runner_) leakgate_fix_frames(runner_->caller);
    leakgate_begin_round();
  }

  void BeginSuite(std::string_view name) {
    const InternalWork work;
    Enter(suite_);
    suite_name_ = name;
    leakgate_open_scope(LEAKGATE_SCOPE_SUITE, suite_name_.c_str());
  }

  void BeginTest(std::string_view name) {
    const InternalWork work;
    Enter(test_);
    leakgate_open_scope(LEAKGATE_SCOPE_TEST, fmt::format("{}.{}", suite_name_, name).c_str());
  }

  void NoteAssertion(std::string_view line) {
    OpenPart* part = innermost_.load();
    if (part == nullptr) return;
    const std::string_view message = FieldOf(line, "&message=");
    const std::size_t escapes = std::count(message.begin(), message.end(), '%');
    const std::optional<AssertionType> type =
        FindAssertionType(model::ParseNumber<int>(FieldOf(line, "&line=")).value_or(-1),
                          message.size() - 2 * escapes);
    if (type == AssertionType::kSkip) part->has_skip = true;
    if (type == AssertionType::kFatalFailure) part->has_fatal_failure = true;
    if (type == AssertionType::kFatalFailure || type == AssertionType::kFailure) {
      part->has_failure = true;
    }
  }

  void EndTest(bool has_passed) {
    if (!has_passed && !test_.has_skip) test_.has_failure = true;
    const leakgate_ending ending = has_passed ? LEAKGATE_ENDING_NORMAL : EndingOf(test_);
    const void* own_frame = __builtin_frame_address(0);
    const void* frame = PrepareScan(test_, own_frame);
    // For a skipped test, one of GoogleTest's frames holds the only pointer to a block.
    const internal::Failures failure(
        leakgate_close_scope(ending, ending == LEAKGATE_ENDING_SKIPPED ? own_frame : frame));
    if (failure == nullptr) return;
    if (failure->blocks != 0) RecordLeakProperties(*failure);
    AddToResult(failure.get());
  }

  void EndSuite() {
    const internal::Failures none(
        leakgate_close_scope(EndingOf(suite_), PrepareScan(suite_, __builtin_frame_address(0))));
  }

  void EndRound() {
    leakgate_fix_frames(nullptr);
    const internal::Failures failures(leakgate_end_round(
        round_.has_fatal_failure ? LEAKGATE_ENDING_FAILED : LEAKGATE_ENDING_NORMAL,
        PrepareScan(round_, __builtin_frame_address(0))));
    failed_outside_tests_ |= failures != nullptr;
    AddToResult(failures.get());
  }

  void EndRun() const {
    const InternalWork work;
    leakgate_end_run();
    if (failed_outside_tests_) {
      internal::RepairJsonOutput(GoogleTestFlag("output", "GTEST_OUTPUT"), first_folder_);
    }
  }

  EventStack program_start_;
  std::optional<SenderFrame> runner_;  // The frame of GoogleTest's loop over the rounds.
  OpenPart round_;
  OpenPart suite_;
  OpenPart test_;
  std::atomic<OpenPart*> innermost_{nullptr};
  std::string suite_name_;
  std::string first_folder_ = WorkingDirectory();
  bool failed_outside_tests_ = false;
};

}  // namespace

void HandleStreamedEvent(std::string_view line) {
  static StreamAdapter* adapter = nullptr;
  const std::string_view event = FieldOf(line, "event=");
  if (event == "TestProgramStart" && !has_adapter) {
    const InternalWork work;
    StopIfError(leakgate_configure(nullptr, 0, nullptr, nullptr));
    adapter = new StreamAdapter;
  }
  if (adapter != nullptr) adapter->Handle(event, line);
}

}  // namespace leakgate::check
