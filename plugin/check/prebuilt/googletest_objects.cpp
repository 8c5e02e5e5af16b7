#include "check/prebuilt/googletest_objects.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include "check/session/with_session.hpp"
#include "runtime/unwind/readable_stack.hpp"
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

// The start of testing::internal::UnitTestImpl.
template <typename String>
struct UnitTestImpl {
  Address virtual_table;
  Address parent;
  String original_working_dir;
  Address reporter;  // Where the object starts that adds a TestPartResult to the current test.
};

// The start of testing::internal::StreamingListener::SocketWriter.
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

[[gnu::always_inline]] inline runtime::Range CallersFrames() {
  const Address here = runtime::AddressOf(__builtin_frame_address(0));
  return {here, std::max(here, runtime::EndOfHomeStack(here))};
}

template <typename String>
std::optional<AssertionType> FindTypeIn(runtime::Range frames, int line, std::size_t message_size) {
  using Result = TestPartResult<String>;
  for (Address place = frames.begin; place + sizeof(Result) <= frames.end; place += kWord) {
    if (Load<int>(place + offsetof(Result, line)) != line) continue;
    const auto result = Load<Result>(place);
    if (Load<unsigned>(place) <= static_cast<unsigned>(AssertionType::kSkip) &&
        result.message.size() == message_size && result.summary.size() <= message_size) {
      return result.type;
    }
  }
  return std::nullopt;
}

Address WordOrZero(Address place) {
  return place % kWord == 0 && runtime::CanRead(place) ? Load(place) : 0;
}

// By the C++ ABI, the word before a virtual table points to the class's std::type_info.
bool IsOfClass(Address object, std::string_view mangled_name) {
  const Address name = WordOrZero(WordOrZero(WordOrZero(object) - kWord) + kWord);
  return runtime::CanRead(name) && runtime::CanRead(name + mangled_name.size() - kWord) &&
         std::string_view(runtime::PointerTo<char>(name), mangled_name.size()) == mangled_name;
}

// An object whose method is running has a pointer to it on the stack. 0 if there is none.
template <typename Predicate>
[[gnu::noinline]] Address FindCallersObject(Predicate is_wanted) {
  const InternalWork work;
  __builtin_unwind_init();  // Puts the callers' registers on the stack.
  const volatile Address bottom = 0;
  for (Address place = runtime::AddressOf(&bottom); place < CallersFrames().end; place += kWord) {
    runtime::Block block;
    if (runtime::block_table.Find(Load(place) & runtime::kAddressMask, block) && is_wanted(block))
      return block.begin;
  }
  return 0;
}

// GoogleTest's loop over the rounds is a method of that object.
Address FindUnitTestImpl() {
  static Address found = 0;
  if (found != 0) return found;
  return found = FindCallersObject([](const runtime::Block& block) {
           return block.size > sizeof(UnitTestImpl<GnuString>) &&
                  IsOfClass(block.begin, "N7testing8internal12UnitTestImplE");
         });
}

// 0 unless the program's strings are like `String`.
template <typename String>
Address FindReporter() {
  const Address reporter = FindUnitTestImpl() + offsetof(UnitTestImpl<String>, reporter);
  const InternalWork work;
  return IsOfClass(reporter, "N7testing8internal35DefaultGlobalTestPartResultReporterE") ? reporter
                                                                                         : 0;
}

// The virtual function after the two destructors.
Address ReportFunction(Address reporter) { return Load(Load(reporter) + 2 * kWord); }

template <typename String>
bool Report(const leakgate_failure& failure) {
  const Address reporter = FindReporter<String>();
  if (reporter == 0) return false;
  const bool has_line = failure.file != nullptr;
  const TestPartResult<String> result{
      AssertionType::kFailure, String::Of(has_line ? failure.file : ""),
      has_line ? failure.line : -1, String::Of(failure.message), String::Of(failure.message)};
  runtime::PointerTo<void(Address, const void*)>(ReportFunction(reporter))(reporter, &result);
  return true;
}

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
  const Address reporter = FindReporter<String>();
  if (reporter == 0) return;
  static const Address function = FindFunction(ReportFunction(reporter), String::kRecordProperty);
  if (function == 0) return;
  const fmt::format_int digits(number);
  runtime::PointerTo<void(const String&, const String&)>(function)(
      String::Of(key), String::Of({digits.c_str(), digits.size()}));
}

}  // namespace

// The TestPartResult is a local variable of one of the nearest callers.
std::optional<AssertionType> FindAssertionType(int line, std::size_t message_size) {
  constexpr std::size_t kNearestFrames = 8 << 10;
  runtime::Range frames = CallersFrames();
  frames.end = std::min(frames.end, frames.begin + kNearestFrames);
  const std::optional<AssertionType> type = FindTypeIn<GnuString>(frames, line, message_size);
  return type ? type : FindTypeIn<LlvmString>(frames, line, message_size);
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

void KeepStreamOpen(int socket) {
  using VirtualTable = SocketWriter::VirtualTable;
  static VirtualTable ours;
  const Address writer = FindCallersObject([socket](const runtime::Block& block) {
    return block.size >= sizeof(SocketWriter) && Load<SocketWriter>(block.begin).socket == socket &&
           IsOfClass(block.begin, "N7testing8internal17StreamingListener12SocketWriterE");
  });
  if (writer == 0) return;
  Address& table = runtime::PointerTo<SocketWriter>(writer)->virtual_table;
  ours = Load<VirtualTable>(table - offsetof(VirtualTable, destructors));
  ours.close_connection = [] {};
  table = runtime::AddressOf(&ours.destructors);
}

void RecordLeakProperties(const leakgate_failure& failure) {
  for (const auto record : {RecordProperty<GnuString>, RecordProperty<LlvmString>}) {
    record("leakgate_bytes", failure.bytes);
    record("leakgate_blocks", failure.blocks);
  }
}

}  // namespace leakgate::check
