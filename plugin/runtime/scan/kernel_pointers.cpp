#include "runtime/scan/kernel_pointers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "runtime/base/file.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/process/tasks.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/stop_the_world/traced_registers.hpp"

namespace leakgate::runtime {
namespace {

// For each line that begins with `start`, skips `skipped` separators and adds the hexadecimal
// number that follows.
void AddNumbersIn(const char* path, std::string_view start, char separator, int skipped,
                  MappedVector<Address>& values) {
  constexpr std::size_t kPiece = 4096;
  const ScopedFile file(path);
  MappedVector<char> text;
  std::size_t size = 0;
  for (long count = 1; count > 0 && text.Resize(size + kPiece); size += std::max(count, 0L)) {
    count = file.Read(&text[size], kPiece);
  }
  for (TextCursor lines({text.begin(), size}); !lines.at_end();) {
    TextCursor line(lines.Until('\n'));
    if (!line.Accept(start)) continue;
    for (int field = 0; field < skipped; ++field) line.Until(separator);
    values.Append(line.Number(16));
  }
}

using Path = std::array<char, 64>;

Path PathOf(std::string_view folder, int descriptor) {
  Path path{};
  std::to_chars(std::copy(folder.begin(), folder.end(), path.data()), &path.back(), descriptor);
  return path;
}

bool IsEpoll(int descriptor) {
  Path target{};
  SystemCall(SYS_readlinkat, AT_FDCWD, PathOf("/proc/thread-self/fd/", descriptor).data(),
             target.data(), target.size() - 1);
  return std::string_view(target.data()) == "anon_inode:[eventpoll]";
}

}  // namespace

void AddEpollPointers(MappedVector<Address>& values) {
  MappedVector<int> descriptors;
  ListNumberedEntries("/proc/thread-self/fd", descriptors);
  for (const int descriptor : descriptors) {
    if (!IsEpoll(descriptor)) continue;
    // tfd: 5 events: 19 data: 55d0c0de02a0 ...
    AddNumbersIn(PathOf("/proc/thread-self/fdinfo/", descriptor).data(), "tfd:", ':', 2, values);
  }
}

void AddRegisteredPointers(MappedVector<Address>& values) {
  AddEpollPointers(values);
  // signal: 14/000055d0c0de02a0
  AddNumbersIn("/proc/self/timers", "signal:", '/', 1, values);
}

void AddKernelPointers(const StoppedWorld& world, MappedVector<Address>& values) {
  ForEachThreadRecord([&values](const ThreadRecord& record) {
    if (record.signal_stack != 0 && TaskExists(record.tid)) values.Append(record.signal_stack);
  });
  AddRegisteredPointers(values);
  world.ForEachSleeper([&values](pid_t tid) { AddTracedRegisters(tid, values); });
}

}  // namespace leakgate::runtime
