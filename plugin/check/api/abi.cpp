#include <leakgate/abi.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <leakgate/flags.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "check/inspect/process_arguments.hpp"
#include "check/program/program_events.hpp"
#include "check/program/snapshots.hpp"
#include "check/session/with_session.hpp"
#include "check/statements/statement.hpp"
#include "runtime/stack.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct leakgate_statement {
  std::unique_ptr<leakgate::check::Statement> statement;
  std::string error;  // Why there is none.
  bool has_run = false;
};

namespace leakgate::check {
namespace {

struct ListedFailure : leakgate_failure {
  Failure failure;
};

leakgate_failure* ToList(std::vector<Failure> failures) {
  leakgate_failure* list = nullptr;
  for (auto failure = failures.rbegin(); failure != failures.rend(); ++failure) {
    auto* item = new ListedFailure{{}, std::move(*failure)};
    const formats::FailureText& text = item->failure.text;
    item->next = std::exchange(list, item);
    item->message = text.message.c_str();
    item->file = text.file.empty() ? nullptr : text.file.c_str();
    item->line = static_cast<int>(text.line);
    item->bytes = item->failure.counted.bytes;
    item->blocks = item->failure.counted.blocks;
  }
  return list;
}

// Null, or the message of what `action` threw.
template <typename Action>
const char* ErrorOf(Action action) {
  return WithSession([&action](Session& session) -> const char* {
    static auto* message = new std::string;
    try {
      action(session);
      return nullptr;
    } catch (const std::exception& error) {
      *message = error.what();
      return message->c_str();
    }
  });
}

}  // namespace
}  // namespace leakgate::check

namespace check = leakgate::check;
using check::Session;
using check::WithSession;

const void* leakgate_frame_of(const void* function) {
  return leakgate::runtime::IsTracking() ? leakgate::runtime::FrameOf(function) : nullptr;
}

void leakgate_fix_frames(const void* frame) {
  if (!leakgate::runtime::IsTracking()) return;
  const leakgate::runtime::ScopedRuntime in_runtime;
  leakgate::runtime::FixOuterFrames(frame);
}

const char* leakgate_configure(const leakgate_setting* settings, size_t count, int* argc,
                               char** argv) {
  leakgate_answer_help();
  return check::ErrorOf([=](Session& session) {
    check::YieldToListener();
    std::vector<check::Setting> code;
    code.reserve(count);
    for (size_t index = 0; index < count; ++index) {
      code.emplace_back(settings[index].name, settings[index].value);
    }
    const bool has_argv = argc != nullptr && argv != nullptr;
    session.Configure(check::ReadOptions(
        code, environ,
        has_argv ? leakgate::internal::TakeFlags(argc, argv) : check::ProcessArguments()));
  });
}

void leakgate_answer_help(void) {
  // Every adapter calls this before its harness sends any event.
  if (std::exchange(check::has_adapter, true)) return;
  const check::InternalWork work;
  for (const std::string& argument : check::ProcessArguments()) {
    if (argument == "--help" || argument == "-h" || argument == "-?") {
      check::PrintLine(check::OptionsHelp());
      return;
    }
  }
}

void leakgate_describe_order(int shuffle_seed, int runs_disabled) {
  WithSession(
      [=](Session& session) { session.reporter().SetOrder(shuffle_seed, runs_disabled != 0); });
}

const char* leakgate_begin_run(const char* harness, const char* filter, int rounds) {
  return check::ErrorOf([=](Session& session) {
    check::YieldToListener();
    session.BeginRun(harness, filter, rounds);
    check::FollowChildren();
  });
}

void leakgate_end_run(void) {
  WithSession([](Session& session) { session.EndRun(); });
}

void leakgate_begin_round(void) {
  WithSession([](Session& session) { session.BeginRound(); });
}

leakgate_failure* leakgate_end_round(leakgate_ending ending, const void* frame) {
  return WithSession(
      [=](Session& session) { return check::ToList(session.EndRound(ending, frame)); });
}

void leakgate_open_scope(leakgate_scope kind, const char* name) {
  using leakgate::model::ScopeKind;
  WithSession([=](Session& session) {
    session.OpenScope(kind == LEAKGATE_SCOPE_SUITE ? ScopeKind::kSuite : ScopeKind::kTest, name);
  });
}

leakgate_failure* leakgate_close_scope(leakgate_ending ending, const void* frame) {
  return WithSession(
      [=](Session& session) { return check::ToList(session.CloseScope(ending, frame)); });
}

void leakgate_set_threshold(uint64_t bytes) {
  WithSession([=](Session& session) { session.SetThreshold(bytes); });
}

void leakgate_skip_check(const char* reason) {
  WithSession([=](Session& session) { session.SkipCheck(reason); });
}

leakgate_statement* leakgate_begin_statement(leakgate_assertion assertion, uint64_t limit) {
  return WithSession([=](Session& session) -> leakgate_statement* {
    try {
      session.PrepareToCheck();
    } catch (const std::exception& error) {
      return new leakgate_statement{nullptr, std::string("leakgate: ") + error.what()};
    }
    if (!session.is_checking()) return nullptr;
    return new leakgate_statement{check::Statement::Begin(session, assertion, limit), {}};
  });
}

int leakgate_run_statement(leakgate_statement* statement, const void* frame) {
  if (statement->statement == nullptr) return std::exchange(statement->has_run, true) ? 0 : 1;
  return WithSession([=](Session&) { return statement->statement->ShouldRun(frame) ? 1 : 0; });
}

int leakgate_has_failed_allocation(const leakgate_statement* statement) {
  return statement->statement != nullptr && statement->statement->HasFailedAllocation() ? 1 : 0;
}

leakgate_failure* leakgate_end_statement(leakgate_statement* statement, const void* frame) {
  return WithSession([=](Session&) -> leakgate_failure* {
    const std::unique_ptr<leakgate_statement> ended(statement);
    if (frame == nullptr) return nullptr;
    if (ended->statement == nullptr) return check::ToList({{{"", 0, ended->error}, {}}});
    return check::ToList(ended->statement->End(frame));
  });
}

// leakgate/annotations.hpp declares it weak.
extern "C" LEAKGATE_API int leakgate_write_snapshot() { return check::TakeSnapshot() ? 1 : 0; }

void leakgate_free_failures(leakgate_failure* failures) {
  while (failures != nullptr) {
    delete static_cast<check::ListedFailure*>(std::exchange(failures, failures->next));
  }
}
