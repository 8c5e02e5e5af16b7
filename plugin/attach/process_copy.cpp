#include "attach/process_copy.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

#include "attach/allocator_hooks.hpp"
#include "attach/own_pages.hpp"
#include "formats/io/attach_protocol.hpp"
#include "model/values/text.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/scan/bookkeeping.hpp"
#include "runtime/scan/kernel_pointers.hpp"
#include "runtime/scan/search.hpp"
#include "runtime/stop_the_world/stopped_world.hpp"

namespace leakgate::attach {
namespace {

using runtime::Address;
using runtime::AddressOf;
using runtime::Block;
using runtime::MappedVector;
using runtime::Range;
namespace kernel = runtime::kernel;

// What a fork leaves out or clears: MADV_DONTFORK and MADV_WIPEONFORK.
void ListUncopied(MappedVector<Range>& ranges) {
  std::ifstream file(kernel::kDetailedMapsFile);
  if (!file) throw std::runtime_error("it cannot read its files in /proc");
  Range extent;
  for (std::string line; std::getline(file, line);) {
    if (line.find('-') < line.find(' ')) {
      extent = runtime::Mapping::Parse(line).extent;
    } else if (model::StartsWith(line, "VmFlags:") && !model::Contains(line, " io") &&
               (model::Contains(line, " dc") || model::Contains(line, " wf"))) {
      ranges.Append(extent);
    }
  }
}

Range StackOfThisThread() {
  pthread_attr_t attributes;
  void* begin = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &begin, &size);
  pthread_attr_destroy(&attributes);
  return {AddressOf(begin), AddressOf(begin) + size};
}

// glibc's descriptor of a thread has the start and the size of its stack, guard included. This
// finds their offset in the calling thread's, whose stack is known.
std::optional<std::size_t> OffsetOfStack(Range own_stack) {
  const Address own = pthread_self();
  for (Address at = own; at + 2 * sizeof(Address) <= runtime::ThreadStorage(own).end;
       at += sizeof(Address)) {
    const Address begin = runtime::Load(at);
    if (begin != 0 && begin <= own_stack.begin &&
        begin + runtime::Load(at + sizeof(Address)) == own_stack.end) {
      return at - own;
    }
  }
  return std::nullopt;
}

// Reading a file that is mapped for sharing could mean reading a whole database from the disk.
bool CanHoldPointers(const runtime::Mapping& mapping) {
  if (mapping.is_of_file()) return mapping.writable && !mapping.shared && !mapping.is_of_device();
  return !model::StartsWith(mapping.path, "[v");  // The kernel's [vdso], [vvar] and [vsyscall].
}

void AddAllBut(const runtime::MemoryMap& map, MappedVector<Range>& excluded,
               MappedVector<runtime::Root>& roots) {
  std::sort(excluded.begin(), excluded.end(),
            [](Range left, Range right) { return left.begin < right.begin; });
  const Range* next = excluded.begin();
  for (const runtime::Mapping& mapping : map) {
    if (!CanHoldPointers(mapping)) continue;
    for (Range rest = mapping.extent; !rest.empty();) {
      while (next != excluded.end() && (next->end <= rest.begin || next->empty())) ++next;
      const Range gap = next == excluded.end() ? Range{rest.end, rest.end} : *next;
      const Range part = rest.ClippedTo({0, gap.begin});
      if (!part.empty()) roots.Append({runtime::Root::Kind::kMapping, part});
      rest.begin = gap.end;
    }
  }
}

// Leaves only trustworthy suspects in the block table. Every other block then lies in a root.
void KeepOnlySuspects(const runtime::MemoryMap& map, MappedVector<Block>& suspects) {
  Block previous;
  runtime::block_table.ForEach([&](const Block& block) {
    const Range extent = runtime::ExtentOf(block);
    if (map.Find(extent.begin) == nullptr ||
        map.Find(std::max(extent.begin, extent.end - 1)) == nullptr) {
      NoteUnseenFree(block.stack);
      return;
    }
    if (runtime::ExtentOf(previous).end > block.begin) {  // One of the two has been freed.
      NoteUnseenFree(previous.stack);
      NoteUnseenFree(block.stack);
    }
    if (extent.end > runtime::ExtentOf(previous).end) previous = block;
  });
  suspects.EraseIf([](const Block& suspect) {
    const std::optional<Block> now = runtime::block_table.FindAgain(suspect);
    return !now || now->size != suspect.size || HasUnseenFrees(suspect.stack);
  });
  runtime::block_table.ForEach([&](const Block& block) {
    if (!std::binary_search(suspects.begin(), suspects.end(), block, runtime::ByAddress)) {
      runtime::block_table.Erase(block.begin);
    }
  });
}

// The copy must not outlive the process, leave a core file, or be spared if memory runs out.
void MakeCopyHarmless() {
  kernel::ControlProcess(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  kernel::Limit(RLIMIT_CORE, &no_core, nullptr);
  const long score = kernel::Open(kernel::kOomScoreFile, O_WRONLY);
  if (score < 0) return;
  constexpr std::string_view kFirstToGo = "1000";
  kernel::Write(score, kFirstToGo);
  kernel::Close(score);
}

}  // namespace

// Followed by the addresses of the unreached blocks, and then by the unmet values.
struct ProcessCopy::Answer {
  std::size_t blocks;
  std::size_t values;

  Address* first_block() { return reinterpret_cast<Address*>(this + 1); }
  Address* first_value() { return first_block() + blocks; }
};

ProcessCopy::ProcessCopy(runtime::ScanRequest& request)
    : request_(request),
      own_stack_(StackOfThisThread()),
      answer_size_(sizeof(Answer) +
                   (request.suspects.size() + request.watched.size()) * sizeof(Address)) {
  ListUncopied(uncopied_);
  request.given_roots.Clear();
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::AddRegisteredPointers(request.given_roots);
  }
  void* shared =
      mmap(nullptr, answer_size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::runtime_error("it has run out of memory");
  answer_ = static_cast<Answer*>(shared);
}

ProcessCopy::~ProcessCopy() {
  if (copy_ > 0) {
    kernel::Kill(copy_);
    kernel::Await(copy_);
  }
  munmap(answer_, answer_size_);
}

void ProcessCopy::AddRegisters(Range words) {
  for (Address at = words.begin; at + sizeof(Address) <= words.end; at += sizeof(Address)) {
    request_.given_roots.Append(runtime::Load(at));
  }
}

void ProcessCopy::StartFromStopped(const MappedVector<std::uint64_t>& words) {
  using formats::TracedThread;
  const Range all{AddressOf(words.begin()), AddressOf(words.end())};
  for (Address at = all.begin; at + sizeof(TracedThread) <= all.end;) {
    const auto thread = runtime::Load<TracedThread>(at);
    const Address registers = at + sizeof(TracedThread);
    at = registers + thread.registers * sizeof(Address);
    AddRegisters(all.ClippedTo({registers, at}));
    threads_.Append({thread.lowest_used, thread.descriptor});
  }
  Fork();
}

bool ProcessCopy::StopAndStart() {
  using Outcome = runtime::StoppedWorld::Outcome;
  const runtime::ScopedRuntime in_runtime;
  const runtime::StoppedWorld world(runtime::kSecond);
  if (world.outcome() != Outcome::kStopped) return false;
  world.ForEachThread([this](const runtime::ThreadRoots& thread) {
    AddRegisters(thread.registers);
    AddRegisters(thread.vector_registers);
    threads_.Append({thread.stack_pointer, thread.descriptor});
  });
  Fork();
  return true;
}

void ProcessCopy::Fork() {
  if (runtime::MemoryMap map; !uncopied_.empty() && map.Read()) {
    runtime::MemoryReader reader(map, /*changing=*/false);
    for (const Range range : uncopied_) {
      reader.ForEachWord(range, [this](Address, Address word) {
        if (Block block; runtime::block_table.FindAround(word & runtime::kAddressMask, block)) {
          request_.given_roots.Append(word);
        }
      });
    }
  }
  copy_ = kernel::ForkUnseen();
  if (copy_ == 0) kernel::Exit(ScanInCopy() ? 0 : 1);
}

void ProcessCopy::ListExcluded(const runtime::MemoryMap& map, MappedVector<Range>& excluded) {
  ListOwnPages(excluded);
  excluded.Append(own_stack_);
  excluded.Append(runtime::ModuleRangeAt(AddressOf(&runtime::c_library)));
  for (const Block& suspect : request_.suspects) excluded.Append(runtime::ExtentOf(suspect));

  runtime::MemoryReader reader(map, /*changing=*/false);
  const std::optional<std::size_t> offset = OffsetOfStack(own_stack_);
  const runtime::Mapping* main_stack = map.Find(runtime::c_library.main_stack_top);
  for (const Thread& thread : threads_) {
    std::array<Address, 2> start_and_size{};
    if (offset) reader.Read(thread.descriptor + *offset, start_and_size);
    Range stack{start_and_size[0], start_and_size[0] + start_and_size[1]};
    if (stack.begin == 0) stack = main_stack != nullptr ? main_stack->extent : Range{};
    // A thread on a fiber's stack or a signal stack may use any part of its own.
    if (stack.Contains(thread.stack_pointer)) excluded.Append({stack.begin, thread.stack_pointer});
  }
}

bool ProcessCopy::ScanInCopy() {
  MakeCopyHarmless();
  runtime::EnterRuntime();
  for (runtime::Lock& lock : runtime::all_locks) lock.Release();  // Their holders are not copied.
  runtime::MemoryMap map;
  if (!map.Read()) return false;
  KeepOnlySuspects(map, request_.suspects);
  MappedVector<Range> excluded;
  ListExcluded(map, excluded);
  runtime::ScanResult result;
  AddAllBut(map, excluded, result.roots);
  runtime::AddEpollPointers(request_.given_roots);  // Again, for those registered since.
  result.roots.Append(
      {runtime::Root::Kind::kGiven,
       {AddressOf(request_.given_roots.begin()), AddressOf(request_.given_roots.end())}});
  runtime::MemoryReader reader(map, /*changing=*/false);
  runtime::DeadRanges dead;
  runtime::AddBookkeeping(result.roots, reader, dead);
  if (request_.has_questions()) runtime::Search({reader, dead, nullptr}, request_, result);
  if (result.status == runtime::ScanResult::Status::kSomeUnreached) {
    for (const Block& block : result.unreached)
      answer_->first_block()[answer_->blocks++] = block.begin;
    answer_->values = request_.watched.size();
    std::copy(request_.watched.begin(), request_.watched.end(), answer_->first_value());
  }
  return runtime::Fault() == nullptr && !reader.was_refused();
}

void ProcessCopy::Finish() {
  if (copy_ == 0) throw std::runtime_error("no copy has been made");
  if (copy_ < 0) {
    throw std::runtime_error(std::string("it could not be forked for the scan: ") +
                             std::strerror(static_cast<int>(-copy_)));
  }
  const int status = kernel::Await(copy_);
  copy_ = 0;
  if (status != 0) {
    throw std::runtime_error(
        WIFSIGNALED(status)
            ? std::string("the copy that was scanned was killed: ") + strsignal(WTERMSIG(status))
            : "the copy that was scanned ran out of memory, or could not read /proc");
  }
  request_.suspects.EraseIf([this](const Block& suspect) {
    return !std::binary_search(answer_->first_block(), answer_->first_value(), suspect.begin);
  });
  request_.watched.Resize(answer_->values);
  std::copy_n(answer_->first_value(), answer_->values, request_.watched.begin());
}

}  // namespace leakgate::attach
