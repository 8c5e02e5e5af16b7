#include "check/prebuilt/googletest_objects.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include "check/session/with_session.hpp"
#include "runtime/process.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::check {
namespace {

using runtime::Address;
using runtime::Load;

constexpr std::size_t kWord = sizeof(Address);

// The program's std::string need not be this library's. These two have its layout, for reading
// only, and do not own their text.
struct GnuString {
  static constexpr std::string_view kRecordProperty =
      "_ZN7testing4Test14RecordPropertyERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES8_";
  static GnuString Of(std::string_view text) { return {text.data(), text.size(), {text.size()}}; }
  [[nodiscard]] std::size_t size() const { return length; }

  const char* data;
  std::size_t length;
  std::array<std::size_t, 2> capacity;
};

struct LlvmString {
  static constexpr std::string_view kRecordProperty =
      "_ZN7testing4Test14RecordPropertyERKNSt3__112basic_stringIcNS1_11char_traitsIcEENS1_"
      "9allocatorIcEEEES9_";
  static LlvmString Of(std::string_view text) {
    return {(text.size() + 32) | 1U, text.size(), text.data()};
  }
  [[nodiscard]] std::size_t size() const {
    return (capacity & 1U) != 0 ? length : (capacity & 0xFFU) >> 1U;
  }

  std::size_t capacity;  // If the low bit is clear, the string is short, and its size is here.
  std::size_t length;
  const char* data;
};

template <typename String>
struct TestPartResult {
  AssertionType type;
  String file;
  int line;
  String summary;
  String message;
};

// testing::UnitTest.
struct UnitTest {
  Address virtual_table;
  pthread_mutex_t mutex;  // Held by whichever thread adds a result.
  bool has_owner;
  pthread_t owner;
  Address implementation;
};

// Adds a TestPartResult to the current test.
struct ResultReporter {
  Address virtual_table;
  Address implementation;
};

// The start of testing::internal::UnitTestImpl.
template <typename String>
struct UnitTestImpl {
  Address virtual_table;
  UnitTest* parent;
  String original_working_dir;
  ResultReporter reporter;
  ResultReporter reporter_of_threads;
};

// The start of testing::internal::StreamingListener::SocketWriter. The host and the port follow.
struct SocketWriter {
  struct VirtualTable {
    Address offset_to_top;
    Address type_info;
    std::array<Address, 2> destructors;  // An object points here.
    Address send;
    void (*close_connection)();
  };

  Address virtual_table;
  int socket;
};

Address socket_writer = 0;

bool CanReadObject(Address object, std::size_t size) {
  return object % kWord == 0 && runtime::CanRead(object) && runtime::CanRead(object + size - kWord);
}

// The first wanted object that a word of `places` points to, or 0. The first `size` bytes of what
// `is_wanted` gets can be read.
template <typename Predicate>
Address FindObject(runtime::Range places, std::size_t size, Predicate is_wanted) {
  for (Address place = places.begin; place < places.end; place += kWord) {
    const Address object = Load(place);
    if (CanReadObject(object, size) && is_wanted(object)) return object;
  }
  return 0;
}

// The nearest callers have a pointer to each object that they are working on.
template <typename Predicate>
[[gnu::noinline]] Address FindCallersObject(std::size_t size, Predicate is_wanted) {
  constexpr std::size_t kNearestFrames = 32 << 10;
  __builtin_unwind_init();  // Puts the callers' registers on the stack.
  const volatile Address bottom = 0;
  const Address begin = runtime::AddressOf(&bottom);
  return FindObject({begin, std::min(runtime::EndOfHomeStack(begin), begin + kNearestFrames)}, size,
                    is_wanted);
}

template <typename String>
std::optional<AssertionType> FindType(int line, std::size_t message_size) {
  using Result = TestPartResult<String>;
  const Address found = FindCallersObject(sizeof(Result), [=](Address object) {
    const auto& result = *runtime::PointerTo<Result>(object);
    return result.line == line &&
           Load<unsigned>(object) <= static_cast<unsigned>(AssertionType::kSkip) &&
           result.message.size() == message_size && result.summary.size() <= message_size;
  });
  return found != 0 ? std::optional(Load<AssertionType>(found)) : std::nullopt;
}

// GoogleTest's loop over the rounds is a method of that object. Its parent and its two reporters
// all point back to it. Null unless the program's strings are like `String`.
template <typename String>
const UnitTestImpl<String>* FindUnitTestImpl() {
  using Impl = UnitTestImpl<String>;
  static const Address found = FindCallersObject(sizeof(Impl), [](Address object) {
    const Impl& impl = *runtime::PointerTo<Impl>(object);
    return impl.reporter.implementation == object &&
           impl.reporter_of_threads.implementation == object &&
           CanReadObject(runtime::AddressOf(impl.parent), sizeof(UnitTest)) &&
           impl.parent->implementation == object;
  });
  return runtime::PointerTo<const Impl>(found);
}

// The one after the two destructors.
Address FirstMethodOf(Address object) { return Load(Load(object) + 2 * kWord); }

void CallFirstMethod(Address object, const void* argument) {
  runtime::PointerTo<void(Address, const void*)>(FirstMethodOf(object))(object, argument);
}

template <typename String>
bool Report(const leakgate_failure& failure) {
  const UnitTestImpl<String>* impl = FindUnitTestImpl<String>();
  if (impl == nullptr) return false;
  const bool has_line = failure.file != nullptr;
  const TestPartResult<String> result{
      AssertionType::kFailure, String::Of(has_line ? failure.file : ""),
      has_line ? failure.line : -1, String::Of(failure.message), String::Of(failure.message)};
  pthread_mutex_lock(&impl->parent->mutex);
  CallFirstMethod(runtime::AddressOf(&impl->reporter), &result);
  pthread_mutex_unlock(&impl->parent->mutex);
  return true;
}

const UnitTest* FindUnitTest() {
  if (const auto* impl = FindUnitTestImpl<GnuString>()) return impl->parent;
  const auto* impl = FindUnitTestImpl<LlvmString>();
  return impl != nullptr ? impl->parent : nullptr;
}

// The start of testing::internal::TestEventRepeater.
struct Repeater {
  Address virtual_table;
  bool is_forwarding;
  Address* listeners;
  Address* end_of_listeners;

  // The streaming listener's one member is its writer. Null if this is no repeater.
  [[nodiscard]] Address* FindStreamingListener() const {
    constexpr std::size_t kMostBytes = 256 * kWord;
    const std::size_t bytes = runtime::AddressOf(end_of_listeners) - runtime::AddressOf(listeners);
    if (bytes > kMostBytes || bytes % kWord != 0 ||
        !CanReadObject(runtime::AddressOf(listeners), bytes)) {
      return nullptr;
    }
    Address* found = std::find_if(listeners, end_of_listeners, [](Address listener) {
      return CanReadObject(listener, 2 * kWord) && Load(listener + kWord) == socket_writer;
    });
    return found != end_of_listeners ? found : nullptr;
  }
};

// In the module that contains `code`. 0 if it has no such symbol.
Address FindFunction(Address code, std::string_view mangled_name) {
  return WithSession([&](Session& session) {
    const runtime::ModuleId module = RecordModuleAt(code);
    const symbols::ModuleFile& loaded = session.inspector().names.FileOf(module);
    const std::unique_ptr<symbols::ElfFile> file = symbols::ElfFile::Open(loaded.path);
    Address function = 0;
    if (file == nullptr || file->build_id() != loaded.build_id) return function;
    file->ForEachSymbol([&](const symbols::ElfFile::Symbol& symbol) {
      if (symbol.type == STT_FUNC && symbol.name == mangled_name) {
        function = runtime::GetModule(module).bias + symbol.address;
      }
    });
    return function;
  });
}

template <typename String>
void RecordProperty(std::string_view key, std::uint64_t number) {
  const UnitTestImpl<String>* impl = FindUnitTestImpl<String>();
  if (impl == nullptr) return;
  static const Address function =
      FindFunction(FirstMethodOf(runtime::AddressOf(&impl->reporter)), String::kRecordProperty);
  if (function == 0) return;
  const fmt::format_int digits(number);
  runtime::PointerTo<void(const String&, const String&)>(function)(
      String::Of(key), String::Of({digits.c_str(), digits.size()}));
}

}  // namespace

std::optional<AssertionType> FindAssertionType(int line, std::size_t message_size) {
  const std::optional<AssertionType> type = FindType<GnuString>(line, message_size);
  return type ? type : FindType<LlvmString>(line, message_size);
}

void AddToResult(const leakgate_failure* failures) {
  for (const leakgate_failure* failure = failures; failure != nullptr; failure = failure->next) {
    if (Report<GnuString>(*failure) || Report<LlvmString>(*failure)) continue;
    const InternalWork work;
    const std::string place =
        failure->file == nullptr ? "" : fmt::format("{}:{}: ", failure->file, failure->line);
    PrintLine(fmt::format(
        "{}Failure\n{}\nleakgate cannot tell this build of GoogleTest of the failure, so only the "
        "verdict of `leakgate test` counts it.",
        place, failure->message));
  }
}

bool RedirectStream(int socket, const char* port, int descriptor) {
  // Every std::string has a pointer to its text among its words, or holds the text itself.
  constexpr std::size_t kSize = sizeof(SocketWriter) + 2 * sizeof(GnuString);
  socket_writer = FindCallersObject(kSize, [=](Address object) {
    const auto* words = runtime::PointerTo<const Address>(object);
    return runtime::PointerTo<SocketWriter>(object)->socket == socket &&
           runtime::LinkMapAt(words[0]) != nullptr &&
           (runtime::AddressOf(port) - object < kSize ||
            std::count(words, words + kSize / kWord, runtime::AddressOf(port)) != 0);
  });
  if (socket_writer == 0) return false;
  using VirtualTable = SocketWriter::VirtualTable;
  static VirtualTable ours;
  auto& writer = *runtime::PointerTo<SocketWriter>(socket_writer);
  ours =
      *runtime::PointerTo<VirtualTable>(writer.virtual_table - offsetof(VirtualTable, destructors));
  ours.close_connection = [] {};
  writer = {runtime::AddressOf(&ours.destructors), descriptor};
  return true;
}

bool MoveStreamBehindOtherListeners() {
  const UnitTest* unit_test = FindUnitTest();
  if (unit_test == nullptr) return false;
  // A member of UnitTestImpl points to it. On the stack, saved iterators could pass for one.
  constexpr std::size_t kLargestImpl = 2048;
  runtime::Range members{unit_test->implementation, unit_test->implementation + kLargestImpl};
  if (!runtime::CanRead(members.end)) members.end = runtime::AlignDown(members.end, 4096);
  const auto* repeater =
      runtime::PointerTo<const Repeater>(FindObject(members, sizeof(Repeater), [](Address object) {
        const auto& candidate = *runtime::PointerTo<const Repeater>(object);
        return runtime::LinkMapAt(candidate.virtual_table) != nullptr &&
               candidate.FindStreamingListener() != nullptr;
      }));
  if (repeater == nullptr) return false;
  Address* place = repeater->FindStreamingListener();
  if (place + 1 == repeater->end_of_listeners) return false;
  std::rotate(place, place + 1, repeater->end_of_listeners);
  // The repeater has passed this place, so its new tenant would miss OnTestProgramStart.
  CallFirstMethod(*place, unit_test);
  return true;
}

void RecordLeakProperties(const leakgate_failure& failure) {
  for (const auto record : {RecordProperty<GnuString>, RecordProperty<LlvmString>}) {
    record("leakgate_bytes", failure.bytes);
    record("leakgate_blocks", failure.blocks);
  }
}

}  // namespace leakgate::check
