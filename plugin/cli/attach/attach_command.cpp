#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "cli/attach/agent_link.hpp"
#include "cli/attach/results.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run/run_environment.hpp"
#include "cli/watch/stop_signals.hpp"
#include "formats/io/printable.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

class AttachCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    parameters.details =
        "Records what a running process allocates until the duration is over or you press Ctrl-C, "
        "and then detaches. Shows by stack what was lost and what is still held. Exits with 1 if "
        "something was lost.";
    parameters.Option("-p,--pid", "PID", &pid_, "The process").Required();
    parameters.Option("--duration", "SECONDS", &duration_, "Stop after this long");
    parameters.Option("-o,--output", "DIR", &output_,
                      "Keep a report of what was lost, and snapshots");
    parameters.Option("-n,--limit", "N", &limit_,
                      "Show N stacks of each sort. By default 10; 0 shows all");
    parameters.AddExample("leakgate attach --pid 4242 --duration 60 --output heap",
                          "Record a server for a minute");
  }

  int Run() override {
    if (pid_ == 0 || pid_ > INT_MAX) throw UsageError("--pid takes a process id");
    if (duration_ == 0) throw UsageError("--duration must be above 0");
    if (output_ == kStandardOutput) throw UsageError("--output takes a folder, not -");
    umask(S_IRWXG | S_IRWXO);  // For the socket and the files, which show the process's addresses.
    const Target target(static_cast<pid_t>(pid_));
    if (!output_.empty()) output_ = MakeFolder(output_);
    const std::string agent =
        std::filesystem::path(FindLibrary()).replace_filename(formats::kAgentFile);
    try {
      Record(target, agent);
    } catch (const std::runtime_error& error) {
      throw model::InputError(
          fmt::format("cannot {} {} (process {}): {}", stage_, target.name(), pid_, error.what()));
    }
    return Report(target);
  }

 private:
  using Request = formats::AttachRequest;

  void Record(const Target& target, const std::string& agent) {
    const StopSignals signals;
    AgentLink link(target, agent);
    link.Ask(Request::kStart);
    stage_ = "finish recording";
    PrintNote(formats::Printable(
        fmt::format("recording {} (process {}) {}", target.name(), pid_,
                    std::isinf(duration_) ? "until Ctrl-C" : fmt::format("for {} s", duration_))));
    WaitOutDuration(target, link, signals);
    // From here on, another Ctrl-C ends the command at once.
    sigprocmask(SIG_SETMASK, &signals.original_mask(), nullptr);
    if (!output_.empty()) StoreSnapshot(target, output_, link.Ask(Request::kListAll));
    try {
      pause_ = link.FindLost();
      lost_ = link.Ask(Request::kListLost);
      held_ = link.Ask(Request::kListHeld);
    } catch (const std::runtime_error& error) {
      scan_error_ = error.what();
      held_ = link.Ask(Request::kListAll);
    }
    warnings_ = link.Ask(Request::kListWarnings);
    link.Ask(Request::kDetach);
  }

  // Snapshots come after 1, 2, 4, ... seconds, so that a long recording leaves few.
  void WaitOutDuration(const Target& target, AgentLink& link, const StopSignals& signals) {
    constexpr double kLongestWait = 0.25;
    const auto start = std::chrono::steady_clock::now();
    bool goes_on = true;
    for (double snapshot_time = 1; goes_on && seconds_ < duration_ && !link.HasEnded();) {
      if (!output_.empty() && seconds_ >= snapshot_time) {
        StoreSnapshot(target, output_, link.Ask(Request::kListAll));
        snapshot_time *= 2;
      }
      goes_on = signals.Wait(std::min(kLongestWait, duration_ - seconds_));
      seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
  }

  int Report(const Target& target) const {
    std::cout << fmt::format("Recorded for {:.1f} s. The longest pause was {:.0f} ms.\n\n",
                             seconds_, pause_ * 1e3);
    model::Profile lost;
    if (scan_error_.empty()) {
      lost = NameSnapshot(target, lost_);
      for (model::Group& group : lost.groups) {
        if (group.kind == model::Kind::kLive) group.kind = model::Kind::kLost;
      }
      if (!output_.empty()) StoreReport(target, output_, lost);
      std::cout << DescribeGroups("Lost", lost, limit_) << '\n';
    }
    const model::Profile held = NameSnapshot(target, held_);
    std::cout << DescribeGroups(scan_error_.empty() ? "Allocated meanwhile, and still held"
                                                    : "Allocated meanwhile, and not freed",
                                held, limit_);
    FlushStandardOutput();
    for (const std::string& warning : held.warnings) PrintWarning(warning);
    for (const std::string_view warning : model::Split(warnings_, '\n')) {
      if (!warning.empty()) PrintWarning(warning);
    }
    if (scan_error_.empty()) return lost.groups.empty() ? kSuccess : kFindings;
    PrintError("lost blocks could not be told from held ones: " + scan_error_);
    return kUnusable;
  }

  std::uint64_t pid_ = 0;
  double duration_ = HUGE_VAL;
  std::string output_;
  std::uint64_t limit_ = 10;

  const char* stage_ = "attach to";
  double seconds_ = 0;
  double pause_ = 0;
  std::string lost_;  // Snapshots.
  std::string held_;
  std::string scan_error_;
  std::string warnings_;
};

}  // namespace

std::unique_ptr<Command> MakeAttachCommand() { return std::make_unique<AttachCommand>(); }

}  // namespace leakgate::cli
