#include "runtime/process/tasks.hpp"

#include <dirent.h>

#include <algorithm>
#include <string_view>

#include "runtime/base/file.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

std::array<pid_t, 4> emulator_tasks{};

using Buffer = std::array<char, 4096>;

// The start of one of the task's files; empty on failure.
TextCursor ReadTaskFile(pid_t tid, std::string_view name, Buffer& buffer) {
  const ScopedFile file(NumberedPath(kernel::kTaskFolder, tid, name).c_str());
  const long size = file.Read(buffer.data(), buffer.size());
  return TextCursor({buffer.data(), static_cast<std::size_t>(std::max(size, 0L))});
}

// The kernel's codes for per-thread CPU clocks. pthread_getcpuclockid gives kScheduler.
enum class TaskClock : unsigned { kUser = 5, kScheduler = 6 };

Nanoseconds ReadTaskClock(pid_t tid, TaskClock clock) {
  return ReadClock(
      static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | static_cast<unsigned>(clock)));
}

}  // namespace

bool ListNumberedEntries(const char* folder, MappedVector<int>& numbers) {
  numbers.Clear();
  const ScopedFile file(folder);
  alignas(dirent64) Buffer buffer;
  long size = 0;
  while ((size = file.ReadEntries(buffer.data(), buffer.size())) > 0) {
    for (long at = 0; at < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(&buffer[at]);
      const char* name = entry.d_name;
      if (name[0] != '.') numbers.Append(static_cast<int>(TextCursor(name).Number(10)));
      at += entry.d_reclen;
    }
  }
  std::sort(numbers.begin(), numbers.end());
  return size == 0;
}

void NoteEmulatorTasks() {
  MappedVector<pid_t> tids;
  ListTasks(tids);
  tids.EraseIf([own = kernel::ThreadId()](pid_t tid) { return tid == own; });
  std::copy_n(tids.begin(), std::min(tids.size(), emulator_tasks.size()), emulator_tasks.begin());
}

bool IsEmulated() { return emulator_tasks.front() != 0; }

bool ListTasks(MappedVector<pid_t>& tids) {
  const bool listed = ListNumberedEntries(kernel::kTaskFolder, tids);
  tids.EraseIf([](pid_t tid) {
    return std::find(emulator_tasks.begin(), emulator_tasks.end(), tid) != emulator_tasks.end();
  });
  return listed;
}

TaskActivity ReadTaskActivity(pid_t tid) {
  Buffer buffer;
  TextCursor text = ReadTaskFile(tid, "/syscall", buffer);
  TaskActivity activity;
  if (text.at_end()) return activity;
  if (text.Accept("running")) {
    activity.state = TaskActivity::State::kRunning;
    return activity;
  }
  activity.state = TaskActivity::State::kBlocked;
  if (!text.Accept("-1")) {
    activity.system_call = static_cast<long>(text.Number(10));
    for (Address& argument : activity.arguments) argument = text.Number(16);
  }
  activity.stack_pointer = text.Number(16);
  activity.program_counter = text.Number(16);
  return activity;
}

TaskStatus ReadTaskStatus(pid_t tid) {
  Buffer buffer;
  TextCursor lines = ReadTaskFile(tid, "/status", buffer);
  TaskStatus status;
  // An unreadable file does not prove that the task has ended: descriptors may have run out.
  status.runs_user_code = !lines.at_end() || TaskExists(tid);
  while (!lines.at_end()) {
    TextCursor line(lines.Until('\n'));
    if (line.Accept("Name:\t")) {
      std::copy_n(line.rest().begin(), std::min(line.rest().size(), status.name.size() - 1),
                  status.name.begin());
      if (line.Accept("iou-wrk-") || line.Accept("iou-sqp-")) status.runs_user_code = false;
    } else if (line.Accept("State:\tZ") || line.Accept("State:\tX")) {
      status.runs_user_code = false;
    } else if (line.Accept("SigBlk:")) {
      status.blocked_signals = line.Number(16);
    }
  }
  return status;
}

bool TaskExists(pid_t tid) { return kernel::SendSignal(tid, 0); }

bool IsLastThread() {
  if (ReadTaskStatus(kernel::ProcessId()).runs_user_code) return false;
  MappedVector<pid_t> tasks;
  return ListTasks(tasks) && tasks.size() <= 2;
}

Nanoseconds TaskCpuTime(pid_t tid) { return ReadTaskClock(tid, TaskClock::kScheduler); }
Nanoseconds TaskUserTime(pid_t tid) { return ReadTaskClock(tid, TaskClock::kUser); }

}  // namespace leakgate::runtime
