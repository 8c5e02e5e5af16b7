#include "cli/watch/watcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace leakgate::cli {

bool Watcher::Follow(int pid) {
  const std::optional<ProcessIdentity> identity = IdentifyProcess(pid);
  if (identity && !IsFollowing(pid)) Add(*identity, true);
  return identity.has_value();
}

bool Watcher::SampleAll(double seconds) {
  seconds_ = seconds;
  // The search reads every process on the machine, so it grows rare as the watch goes on.
  if (follows_children_ && seconds >= next_search_) {
    FindChildren();
    next_search_ = seconds + std::clamp(seconds / 20, 0.04, 10.0);
  }
  bool any_runs = false;
  for (Entry& entry : entries_) {
    model::WatchedProcess& process = entry.process;
    std::optional<model::WatchSample> sample =
        process.ended ? std::nullopt : SampleProcess(entry.identity);
    process.ended = !sample;
    if (!sample) continue;
    any_runs = any_runs || entry.is_named;
    sample->seconds = seconds;
    entry.jvm.AddTo(*sample);
    process.is_jvm = entry.jvm.has_found_jvm();
    process.history.Add(*sample);
    // The command line changes when a launcher script executes the real program.
    std::string command = CommandLineOf(process.pid);
    if (!command.empty()) process.command = std::move(command);
  }
  entries_.erase(
      std::remove_if(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.process.ended && IsBrief(entry); }),
      entries_.end());
  return any_runs;
}

bool Watcher::Signal(int signal) const {
  bool any_runs = false;
  for (const Entry& entry : entries_) {
    if (SampleProcess(entry.identity) && kill(entry.identity.pid, signal) == 0) any_runs = true;
  }
  return any_runs;
}

std::vector<model::WatchedProcess> Watcher::Results() const {
  std::vector<model::WatchedProcess> processes;
  for (const Entry& entry : entries_) {
    if (!IsBrief(entry) && !entry.process.history.samples().empty())
      processes.push_back(entry.process);
  }
  return processes;
}

bool Watcher::IsFollowing(int pid) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.identity.pid == pid && !entry.process.ended;
  });
}

void Watcher::Add(const ProcessIdentity& identity, bool is_named) {
  entries_.push_back({identity, is_named, {}, JvmSampler(identity.pid)});
  entries_.back().process.pid = identity.pid;
}

void Watcher::FindChildren() {
  const std::vector<ProcessIdentity> all = AllProcesses();
  for (std::size_t known = 0; known != entries_.size();) {
    known = entries_.size();
    for (const ProcessIdentity& process : all) {
      if (process.pid != getpid() && IsFollowing(process.parent) && !IsFollowing(process.pid))
        Add(process, false);
    }
  }
}

// Short-lived descendants are left out: they grow all their life, which is no leak.
bool Watcher::IsBrief(const Entry& entry) const {
  const std::vector<model::WatchSample>& samples = entry.process.history.samples();
  return !entry.is_named && (samples.size() < model::kFewestReadings ||
                             samples.back().seconds - samples.front().seconds < seconds_ / 4);
}

}  // namespace leakgate::cli
