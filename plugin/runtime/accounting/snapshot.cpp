#include "runtime/accounting/snapshot.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/accounting/footprint.hpp"
#include "runtime/accounting/stack_counts.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/core/upcalls.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/memory_map.hpp"

namespace leakgate::runtime {
namespace {

std::atomic<std::uint64_t> allocated_so_far{0};
std::atomic<bool> postponed{false};

// Guarded by LockName::kSnapshot. A forked child starts a series of its own.
long numbered_process = 0;
std::uint64_t last_number = 0;
bool is_closed = false;

class Text {
 public:
  Text& Add(std::string_view text) {
    for (const char letter : text) letters_.Append(letter);
    return *this;
  }

  Text& Number(std::uint64_t number, unsigned base = 10, std::size_t least_digits = 1) {
    std::array<char, 20> digits{};
    std::size_t count = 0;
    for (; number != 0 || count < least_digits; number /= base) {
      digits[digits.size() - ++count] = "0123456789abcdef"[number % base];
    }
    return Add({digits.end() - count, count});
  }

  const char* AsPath() { return letters_.Append('\0') ? letters_.begin() : ""; }
  [[nodiscard]] std::size_t size() const { return letters_.size(); }
  void Clear() { letters_.Clear(); }

  // Writes the text to `file` and clears it. Returns 0, or a negative error number.
  long MoveTo(long file) {
    for (std::size_t done = 0; done < size();) {
      const long count = kernel::Write(file, {letters_.begin() + done, size() - done});
      if (count < 0 && count != -EINTR) return count;
      if (count > 0) done += count;
    }
    Clear();
    return 0;
  }

 private:
  MappedVector<char> letters_;
};

void AddCounts(const StackCount& count, Text& text) {
  text.Number(count.live_blocks).Add(": ").Number(count.live_bytes).Add(" [");
  text.Number(count.allocated_blocks).Add(": ").Number(count.allocated_bytes).Add("] @");
}

void AddHeader(const MappedVector<StackCount>& counts, std::optional<std::uint64_t> footprint,
               Text& text) {
  StackCount total;
  for (const StackCount& count : counts) {
    if (count.is_jni) continue;
    total.live_blocks += count.live_blocks;
    total.live_bytes += count.live_bytes;
    total.allocated_blocks += count.allocated_blocks;
    total.allocated_bytes += count.allocated_bytes;
  }
  AddCounts(total, text.Add("heap profile: "));
  text.Add(" heapprofile\n");
  if (footprint) text.Add("# footprint: ").Number(*footprint).Add("\n");
}

template <typename Visit>
void ForEachFrame(StackId stack, Visit visit) {
  for (std::uint32_t left = settings.depth.load(); left != 0 && stack != kEmptyStack;
       --left, stack = stack_depot[stack].caller) {
    visit(stack_depot[stack]);
  }
}

// The format has only addresses. So a Java frame gets one at which no code can lie, and a comment
// line that names it. They are apart because pprof subtracts 1 from a return address.
Address AddressInSnapshot(const StackNode& node) {
  constexpr Address kFirstJavaAddress = Address{1} << 60;
  return node.is_java_frame() ? kFirstJavaAddress + Address{node.java_frame()} * 16
                              : node.return_address();
}

// Adds the comment lines for those Java frames of `stack` that are not yet `named`.
void NameJavaFrames(StackId stack, MappedVector<bool>& named, Text& text) {
  ForEachFrame(stack, [&](const StackNode& node) {
    if (!node.is_java_frame()) return;
    while (named.size() <= node.java_frame()) {
      if (!named.Append(false)) return;
    }
    if (std::exchange(named[node.java_frame()], true)) return;
    const JavaFrameName name = upcall::NameOfJavaFrame(node.java_frame());
    text.Add("# java: 0x").Number(AddressInSnapshot(node), 16).Add(" ").Number(name.line);
    text.Add(" ").Add(name.function).Add("\t").Add(name.file).Add("\n");
  });
}

void AddRecord(const StackCount& count, Text& text) {
  if (count.is_jni) text.Add("# jni: ");  // A comment, so that other tools count blocks only.
  AddCounts(count, text);
  ForEachFrame(count.stack, [&text](const StackNode& node) {
    text.Add(" 0x").Number(AddressInSnapshot(node), 16);
  });
  text.Add("\n");
}

const char* NameFile(std::string_view ending, Text& text) {
  text.Clear();
  text.Add(snapshot_plan.prefix).Add(".").Number(numbered_process).Add(".");
  return text.Number(last_number, 10, 4).Add(ending).AsPath();
}

// Writes a .part file and renames it, so that no reader sees half a snapshot.
long WriteNextFile(std::optional<std::uint64_t> footprint) {
  const long process = kernel::ProcessId();
  if (numbered_process != process) last_number = 0;
  numbered_process = process;
  Text name;
  const char* path = nullptr;
  // Skip the numbers in use: after exec, the process has the same pid and continues its series.
  do {
    ++last_number;
    path = NameFile(".heap", name);
  } while (kernel::Access(path) == 0);

  Text draft_name;
  const char* draft = NameFile(".part", draft_name);
  const long file = kernel::Open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (file < 0) return file;
  MappedVector<StackCount> counts;
  CopyStackCounts(counts);
  long result = WriteProfile(file, counts, footprint);
  const long closed = kernel::Close(file);
  if (result == 0) result = closed;
  if (result == 0) result = kernel::Rename(draft, path);
  if (result != 0) kernel::Unlink(draft);
  return result;
}

}  // namespace

long WriteProfile(long file, const MappedVector<StackCount>& counts,
                  std::optional<std::uint64_t> footprint) {
  constexpr std::size_t kBytesAtOnce = 48 << 10;
  Text text;
  AddHeader(counts, footprint, text);
  MappedVector<bool> named;
  for (const StackCount& count : counts) {
    NameJavaFrames(count.stack, named, text);
    AddRecord(count, text);
    if (text.size() < kBytesAtOnce) continue;
    if (const long error = text.MoveTo(file)) return error;
  }
  MemoryMap map;
  if (map.Read()) text.Add("\nMAPPED_LIBRARIES:\n").Add(map.text());
  return text.MoveTo(file);
}

bool WriteSnapshot() {
  const int saved_errno = errno;
  // Before taking our lock, because a fork can hold the allocator's lock while it waits for ours.
  std::optional<std::uint64_t> footprint = ReadFootprint();
  if (footprint) *footprint -= std::min(*footprint, OwnBytes());
  errno = saved_errno;
  const ScopedLock lock(LockFor(LockName::kSnapshot));
  if (is_closed) return false;
  const long result = WriteNextFile(footprint);
  if (result != 0) snapshot_plan.failed(static_cast<int>(-result));
  return result == 0;
}

void CloseSnapshotSeries() {
  const ScopedLock lock(LockFor(LockName::kSnapshot));
  is_closed = true;
}

void AdvanceToNextSnapshot(std::size_t allocated_bytes) {
  bool is_due = postponed.load(std::memory_order_relaxed) && postponed.exchange(false);
  if (const std::uint64_t step = snapshot_plan.every_bytes) {
    const std::uint64_t before = allocated_so_far.fetch_add(allocated_bytes);
    is_due = is_due || allocated_bytes >= step - before % step;
  }
  if (is_due) WriteSnapshot();
}

void PostponeSnapshot() { postponed.store(true); }

}  // namespace leakgate::runtime
