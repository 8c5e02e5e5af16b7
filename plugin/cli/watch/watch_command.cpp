#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <ostream>
#include <system_error>
#include <thread>

#include "cli/child_process.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/watch/stop_signals.hpp"
#include "cli/watch/watcher.hpp"
#include "formats/watch/writers.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Called first, so that a bad path is not found out after hours of watching.
void CheckWritable(const std::string& path) {
  if (path.empty() || path == kStandardOutput) return;
  std::error_code ignored;
  std::filesystem::path existing = std::filesystem::absolute(path);
  const bool is_new = !std::filesystem::exists(existing, ignored);
  while (!std::filesystem::exists(existing, ignored) && existing.has_relative_path())
    existing = existing.parent_path();
  if (std::filesystem::is_directory(existing, ignored) != is_new ||
      access(existing.c_str(), W_OK) != 0) {
    throw model::InputError(path + ": cannot be written");
  }
}

std::string FormatOfFile(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return model::IsAnyOf(extension, {".json", ".csv", ".svg"}) ? extension.substr(1) : "text";
}

// Asks the watched processes to end, and kills those that have not within a few seconds.
void Terminate(const Watcher& watcher) {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(5);
  for (int signal = SIGTERM; watcher.Signal(signal) && signal != SIGKILL;
       signal = Clock::now() < deadline ? 0 : SIGKILL) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

class WatchCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    parameters.details =
        "Samples resident, private and virtual size, threads and descriptors until the processes "
        "end, the duration is over or you press Ctrl-C. Exits with 1 if one of them grows, "
        "steadily or in steps. On a JVM it says whether that is the Java heap, classes, threads, "
        "direct buffers or other native memory.";
    parameters.trailing_command = &command_;
    parameters.Option("-p,--pid", "PID", &pids_,
                      "A running process. Repeat it, or list several with commas");
    parameters.Flag("--children", &children_,
                    "Also watch the descendants of --pid. Those of a COMMAND always are");
    parameters.Option("--duration", "SECONDS", &duration_,
                      "Stop after this long, and end the COMMAND");
    parameters.Option("--interval", "SECONDS", &interval_,
                      "Between samples. By default 0.02, growing to 1");
    parameters.Option("--warm-up", "SECONDS", &limits_.warm_up_seconds,
                      "Do not judge the samples before this");
    parameters.Option("--threshold", "SIZE", &threshold_,
                      "A smaller rise in size is no growth. By default 1MiB");
    parameters.Option("--fail-on", "LIST", &fail_on_,
                      "all, none, or some of resident, private, virtual, threads, descriptors, "
                      "java_heap, classes, buffers and native");
    parameters
        .Option("-f,--format", "FORMAT", &format_, "By default what FILE's name suggests, or text")
        .OneOf({"text", "json", "csv", "svg"});
    parameters.Option("--plot", "FILE", &plot_, "Also draw the samples in this SVG file");
    DeclareOutput(parameters, &output_);
    parameters.AddExample("leakgate watch --pid 4242 --duration 600 --plot memory.svg",
                          "Follow a server for ten minutes");
    parameters.AddExample("leakgate watch -- ./soak_test",
                          "Start a program and follow it to its end");
  }

  int Run() override {
    CheckOptions();
    Watcher watcher(children_ || !command_.empty());
    FollowPids(watcher);
    const StopSignals signals;
    pid_t child = 0;
    if (!command_.empty()) {
      child = StartChild(command_[0], command_, [&] {
        sigprocmask(SIG_SETMASK, &signals.original_mask(), nullptr);
        if (format_ != "text" && output_ == kStandardOutput) dup2(STDERR_FILENO, STDOUT_FILENO);
      });
      watcher.Follow(child);
    }
    const bool ran_to_end = SampleUntilStopped(watcher, signals);
    if (child != 0 && !ran_to_end) Terminate(watcher);
    int wait_status = 0;
    if (child != 0) waitpid(child, &wait_status, 0);

    formats::WatchedProcesses processes = watcher.Results();
    for (model::WatchedProcess& process : processes) model::Judge(process, limits_);
    Report(processes);
    return Verdict(processes, ran_to_end ? ShellStatus(wait_status) : 0);
  }

 private:
  void CheckOptions() {
    if (pids_.empty() == command_.empty()) throw UsageError("give either --pid PID or -- COMMAND");
    if (interval_ == 0 || duration_ == 0)
      throw UsageError("--interval and --duration must be above 0");
    if (limits_.warm_up_seconds >= duration_)
      throw UsageError("--warm-up must be shorter than --duration");
    if (!threshold_.empty()) {
      const std::optional<std::uint64_t> bytes = model::ParseByteSize(threshold_);
      if (!bytes)
        throw UsageError("--threshold takes a size such as 512K, not '" + threshold_ + "'");
      limits_.least_bytes = *bytes;
    }
    for (const std::string_view name : model::Split(fail_on_, ',')) {
      bool is_known = name == "none";
      for (std::size_t metric = 0; metric < model::kMetrics.size(); ++metric) {
        if (name == "all" || name == model::kMetrics[metric].name) fails_[metric] = is_known = true;
        if (name == model::kMetrics[metric].name) limits_.is_named[metric] = true;
      }
      if (!is_known) throw UsageError("--fail-on does not know '" + std::string(name) + "'");
    }
    if (format_.empty()) format_ = FormatOfFile(output_);
    CheckWritable(output_);
    CheckWritable(plot_);
  }

  // Takes what `pidof` and `pgrep` print, too.
  void FollowPids(Watcher& watcher) const {
    for (std::string list : pids_) {
      std::replace_if(
          list.begin(), list.end(), [](char c) { return c == ' ' || c == '\n'; }, ',');
      for (const std::string_view text : model::Split(list, ',')) {
        if (text.empty()) continue;
        const int pid = model::ParseNumber<int>(text).value_or(0);
        if (pid <= 0) {
          throw UsageError("--pid takes process ids, not '" + std::string(text) + "'");
        }
        if (!watcher.Follow(pid))
          throw model::InputError("there is no process " + std::string(text));
      }
    }
  }

  // Returns whether the processes ended first.
  bool SampleUntilStopped(Watcher& watcher, const StopSignals& signals) const {
    std::optional<Progress> progress;
    if (command_.empty())
      progress.emplace("Watching until Ctrl-C");  // A COMMAND's output would mix with it.
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] { return Seconds(Clock::now() - start).count(); };
    double now = 0;
    while (watcher.SampleAll(now)) {
      const double interval = interval_ > 0 ? interval_ : std::clamp(now / 200, 0.02, 1.0);
      if (now >= duration_ || !signals.Wait(std::min(now + interval, duration_) - elapsed()))
        return false;
      now = elapsed();
    }
    return true;
  }

  void Report(const formats::WatchedProcesses& processes) const {
    if (processes.empty()) return;
    WriteOutput(output_, [&](std::ostream& out) {
      if (format_ == "text") formats::WriteWatchText(processes, PaletteFor(output_), out);
      if (format_ == "json") formats::WriteWatchJson(processes, out);
      if (format_ == "csv") formats::WriteWatchCsv(processes, out);
      if (format_ == "svg") formats::WriteWatchPlot(processes, out);
    });
    if (!plot_.empty())
      WriteOutput(plot_, [&](std::ostream& out) { formats::WriteWatchPlot(processes, out); });
  }

  [[nodiscard]] int Verdict(const formats::WatchedProcesses& processes, int child_status) const {
    bool grows = false;
    bool is_too_short = processes.empty();
    for (const model::WatchedProcess& process : processes) {
      is_too_short = is_too_short || (process.growth[0].shape == model::Shape::kTooShort &&
                                      (command_.empty() || &process == &processes.front()));
      for (std::size_t metric = 0; metric < fails_.size(); ++metric) {
        grows = grows || (fails_[metric] && process.growth[metric].grows());
      }
    }
    if (child_status != 0)
      PrintWarning(command_[0] + " ended with status " + std::to_string(child_status));
    if (grows) return kFindings;
    const auto is_uncollected = [](const model::WatchedProcess& process) {
      return process.growth[model::kJavaHeap].shape == model::Shape::kUncollected;
    };
    if (child_status == 0 && limits_.is_named[model::kJavaHeap] &&
        std::any_of(processes.begin(), processes.end(), is_uncollected)) {
      PrintError("too few collections for a verdict on java_heap: watch for longer");
      return kUnusable;
    }
    if (child_status != 0 || !is_too_short) return child_status;
    PrintError("too few samples for a verdict, which takes " +
               std::to_string(model::kFewestReadings) +
               " after the warm-up: watch for longer, or with a shorter --interval");
    return kUnusable;
  }

  std::vector<std::string> command_;
  std::vector<std::string> pids_;
  bool children_ = false;
  double duration_ = HUGE_VAL;
  double interval_ = -1;  // Negative: it grows with the time watched.
  std::string threshold_;
  model::WatchLimits limits_;
  std::string fail_on_ = "all";
  std::array<bool, model::kMetrics.size()> fails_{};
  std::string format_;
  std::string plot_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> MakeWatchCommand() { return std::make_unique<WatchCommand>(); }

}  // namespace leakgate::cli
