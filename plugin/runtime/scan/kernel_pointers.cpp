#include "runtime/scan/kernel_pointers.hpp"

#include <array>
#include <string_view>

#include "runtime/base/file.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/tasks.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/stop_the_world/traced_registers.hpp"

namespace leakgate::runtime {
namespace {

// For each line that begins with `start`, skips `skipped` separators and adds the hexadecimal
// number that follows.
void AddNumbersIn(const char* path, std::string_view start, char separator, int skipped,
                  MappedVector<Address>& values) {
  MappedVector<char> text;
  ScopedFile(path).ReadAll(text);
  for (TextCursor lines({text.begin(), text.size()}); !lines.at_end();) {
    TextCursor line(lines.Until('\n'));
    if (!line.Accept(start)) continue;
    for (int field = 0; field < skipped; ++field) line.Until(separator);
    values.Append(line.Number(16));
  }
}

bool IsEpoll(int descriptor) {
  std::array<char, 64> target{};
  kernel::ReadLink(NumberedPath(kernel::kDescriptorFolder, descriptor).c_str(), target.data(),
                   target.size() - 1);
  return std::string_view(target.data()) == "anon_inode:[eventpoll]";
}

}  // namespace

void AddEpollPointers(MappedVector<Address>& values) {
  MappedVector<int> descriptors;
  ListNumberedEntries(kernel::kDescriptorFolder, descriptors);
  for (const int descriptor : descriptors) {
    if (!IsEpoll(descriptor)) continue;
    // tfd: 5 events: 19 data: 55d0c0de02a0 ...
    AddNumbersIn(NumberedPath(kernel::kDescriptorInfoFolder, descriptor).c_str(), "tfd:", ':', 2,
                 values);
  }
}

void AddRegisteredPointers(MappedVector<Address>& values) {
  AddEpollPointers(values);
  // signal: 14/000055d0c0de02a0
  AddNumbersIn(kernel::kTimersFile, "signal:", '/', 1, values);
}

void AddKernelPointers(const StoppedWorld& world, MappedVector<Address>& values) {
  ForEachThreadRecord([&values](const ThreadRecord& record) {
    if (record.signal_stack != 0 && TaskExists(record.tid)) values.Append(record.signal_stack);
  });
  AddRegisteredPointers(values);
  world.ForEachSleeper([&values](pid_t tid) { AddTracedRegisters(tid, values); });
}

}  // namespace leakgate::runtime
