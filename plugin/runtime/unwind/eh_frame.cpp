// The layout is that of DWARF 5, section 6.4, with the changes of the Linux Standard Base,
// "Exception Frames".
#include "runtime/unwind/eh_frame.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "runtime/core/branch.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::uint64_t kFramePointer = 6;
constexpr std::uint64_t kStackPointer = 7;
constexpr std::uint64_t kReturnAddress = 16;
constexpr std::int64_t kWord = 8;

// After the first read out of bounds, every read gives 0 and ok() is false.
class Bytes {
 public:
  explicit Bytes(Range range) : rest_(range) {}

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] Address position() const { return rest_.begin; }

  void Fail() {
    ok_ = false;
    rest_.begin = rest_.end;
  }

  Bytes Take(std::uint64_t size) {
    if (size > rest_.size()) {
      Fail();
      return *this;
    }
    rest_.begin += size;
    return Bytes({rest_.begin - size, rest_.begin});
  }

  template <typename T>
  T Read() {
    if (Unlikely(sizeof(T) > rest_.size())) {
      Fail();
      return 0;
    }
    rest_.begin += sizeof(T);
    return Load<T>(rest_.begin - sizeof(T));
  }

  std::uint64_t Unsigned() { return Variable(false); }
  std::uint64_t Signed() { return Variable(true); }  // In two's complement.

  // The pointer as it is stored: not sign-extended, and not added to its base.
  std::uint64_t RawPointer(std::uint8_t encoding) {
    constexpr std::array<std::uint8_t, 8> kSizes{8, 0, 2, 4, 8, 0, 0, 0};
    constexpr std::uint8_t kAligned = 0x50;
    const std::uint8_t size = kSizes[encoding & 7];
    if (size == 0 || (encoding & 0x70) == kAligned) Fail();
    if (size == 2) return Read<std::uint16_t>();
    return size == 4 ? Read<std::uint32_t>() : Read<std::uint64_t>();
  }

 private:
  std::uint64_t Variable(bool extend_sign) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63;) {
      const auto byte = Read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      shift += 7;
      if ((byte & 0x80) != 0) continue;
      return extend_sign && (byte & 0x40) != 0 ? value | ~std::uint64_t{0} << shift : value;
    }
    Fail();
    return 0;
  }

  Range rest_;
  bool ok_ = true;
};

Bytes EntryAt(Range bounds, Address entry) {
  Bytes bytes(bounds.Contains(entry) ? Range{entry, bounds.end} : Range{});
  return bytes.Take(bytes.Read<std::uint32_t>());
}

struct CommonEntry {
  std::uint64_t code_factor = 0;
  std::uint64_t data_factor = 0;
  std::uint8_t pointer_encoding = 0;
  bool has_augmentation = false;
};

// Leaves `bytes` at the instructions. Fails for a signal frame and for anything unknown.
CommonEntry ReadCommonEntry(Bytes& bytes) {
  CommonEntry common;
  if (bytes.Read<std::uint32_t>() != 0) bytes.Fail();
  const auto version = bytes.Read<std::uint8_t>();
  if (version != 1 && version != 3) bytes.Fail();
  Bytes letters = bytes;
  while (bytes.Read<char>() != '\0') {
  }
  common.code_factor = bytes.Unsigned();
  common.data_factor = bytes.Signed();
  if (bytes.Unsigned() != kReturnAddress) bytes.Fail();

  const char first = letters.Read<char>();
  if (first == '\0') return common;
  if (first != 'z') bytes.Fail();
  common.has_augmentation = true;
  Bytes data = bytes.Take(bytes.Unsigned());
  for (char letter = letters.Read<char>(); letter != '\0'; letter = letters.Read<char>()) {
    const auto encoding = data.Read<std::uint8_t>();
    if (letter == 'R') {
      common.pointer_encoding = encoding;
    } else if (letter == 'P') {
      data.RawPointer(encoding);
    } else if (letter != 'L') {
      data.Fail();
    }
  }
  if (!data.ok()) bytes.Fail();
  return common;
}

struct RegisterRule {
  enum class Kind : std::uint8_t { kUnchanged, kUndefined, kSaved, kOther };
  Kind kind = Kind::kUnchanged;
  std::uint64_t offset = 0;
};

// One row of the unwind table, cut down to the registers that lead to the next frame.
struct Row {
  static constexpr std::uint64_t kExpression = ~std::uint64_t{0};
  std::uint64_t base_register = kExpression;
  std::uint64_t base_offset = 0;
  RegisterRule frame_pointer;
  RegisterRule stack_pointer;
  RegisterRule return_address;
};

class Interpreter {
 public:
  Interpreter(const CommonEntry& common, Address function, Address call)
      : common_(common), location_(function), call_(call) {}

  [[nodiscard]] const Row& row() const { return row_; }

  // The code that row() describes, in a function that ends at `end`.
  [[nodiscard]] Range RowExtent(Address end) const {
    const Range extent = location_ <= call_ ? Range{location_, end}
                                            : Range{previous_location_, std::min(location_, end)};
    return only_advanced_ && !extent.empty() && extent.Contains(call_) ? extent : Range{};
  }

  void Seek(Address call) { call_ = call; }

  bool Run(Bytes& code) {
    while (!code.at_end() && location_ <= call_) Step(code);
    return code.ok();
  }

 private:
  using Kind = RegisterRule::Kind;

  enum Opcode : std::uint8_t {
    kNop = 0x00,
    kAdvance1 = 0x02,
    kAdvance2 = 0x03,
    kAdvance4 = 0x04,
    kOffsetExtended = 0x05,
    kRestoreExtended = 0x06,
    kUndefined = 0x07,
    kSameValue = 0x08,
    kRegister = 0x09,
    kRememberState = 0x0A,
    kRestoreState = 0x0B,
    kDefineBase = 0x0C,
    kDefineBaseRegister = 0x0D,
    kDefineBaseOffset = 0x0E,
    kDefineBaseExpression = 0x0F,
    kExpression = 0x10,
    kOffsetExtendedSigned = 0x11,
    kDefineBaseSigned = 0x12,
    kDefineBaseOffsetSigned = 0x13,
    kValueOffset = 0x14,
    kValueOffsetSigned = 0x15,
    kValueExpression = 0x16,
    kArgumentsSize = 0x2E,
    // These hold an operand in their low six bits.
    kAdvance = 0x40,
    kOffset = 0x80,
    kRestore = 0xC0,
  };

  void Step(Bytes& code) {
    const auto byte = code.Read<std::uint8_t>();
    const std::uint64_t operand = byte & 0x3FU;
    switch (byte >= kAdvance ? byte & 0xC0 : byte) {
      case kNop:
        return;
      case kAdvance:
        Advance(operand);
        return;
      case kAdvance1:
        Advance(code.Read<std::uint8_t>());
        return;
      case kAdvance2:
        Advance(code.Read<std::uint16_t>());
        return;
      case kAdvance4:
        Advance(code.Read<std::uint32_t>());
        return;
      case kOffset:
        Set(operand, {Kind::kSaved, code.Unsigned() * common_.data_factor});
        return;
      // DWARF says to go back to the common entry's rule. libgcc sets "unchanged", and so do we.
      case kRestore:
        Set(operand, {});
        return;
      case kRememberState:
        Remember(code);
        return;
      case kRestoreState:
        Restore(code);
        return;
      case kDefineBase:
        row_.base_register = code.Unsigned();
        [[fallthrough]];
      case kDefineBaseOffset:
        row_.base_offset = code.Unsigned();
        return;
      case kDefineBaseSigned:
        row_.base_register = code.Unsigned();
        [[fallthrough]];
      case kDefineBaseOffsetSigned:
        row_.base_offset = code.Signed() * common_.data_factor;
        return;
      case kDefineBaseRegister:
        row_.base_register = code.Unsigned();
        return;
      case kDefineBaseExpression:
        row_.base_register = Row::kExpression;
        code.Take(code.Unsigned());
        return;
      case kArgumentsSize:
        code.Unsigned();
        return;
      default: {
        const std::uint64_t number = code.Unsigned();
        Set(number, ReadRegisterRule(byte, code));
        return;
      }
    }
  }

  RegisterRule ReadRegisterRule(std::uint8_t opcode, Bytes& code) const {
    switch (opcode) {
      case kOffsetExtended:
        return {Kind::kSaved, code.Unsigned() * common_.data_factor};
      case kOffsetExtendedSigned:
        return {Kind::kSaved, code.Signed() * common_.data_factor};
      case kRestoreExtended:
      case kSameValue:
        return {};
      case kUndefined:
        return {Kind::kUndefined};
      case kRegister:
      case kValueOffset:
      case kValueOffsetSigned:
        code.Unsigned();
        break;
      case kExpression:
      case kValueExpression:
        code.Take(code.Unsigned());
        break;
      default:
        code.Fail();
    }
    return {Kind::kOther};
  }

  void Advance(std::uint64_t delta) {
    previous_location_ = location_;
    location_ += delta * common_.code_factor;
    only_advanced_ &= location_ >= previous_location_;
  }

  void Set(std::uint64_t number, RegisterRule rule) {
    if (number == kFramePointer) row_.frame_pointer = rule;
    if (number == kStackPointer) row_.stack_pointer = rule;
    if (number == kReturnAddress) row_.return_address = rule;
  }

  void Remember(Bytes& code) {
    if (remembered_count_ == remembered_.size()) {
      code.Fail();
      return;
    }
    remembered_[remembered_count_++] = row_;
  }

  void Restore(Bytes& code) {
    if (remembered_count_ == 0) {
      code.Fail();
      return;
    }
    row_ = remembered_[--remembered_count_];
  }

  CommonEntry common_;
  Address location_;
  Address previous_location_ = 0;
  bool only_advanced_ = true;
  Address call_;
  Row row_;
  std::array<Row, 4> remembered_;
  std::size_t remembered_count_ = 0;
};

bool FitsAsWords(std::uint64_t bytes, unsigned bits) {
  return bytes % kWord == 0 && bytes / kWord >> bits == 0;
}

FrameRule ToRule(const Row& row) {
  using Kind = RegisterRule::Kind;
  if (row.return_address.kind == Kind::kUndefined) return FrameRule{FrameRule::Kind::kOutermost};
  const bool saves_frame_pointer = row.frame_pointer.kind == Kind::kSaved;
  const std::uint64_t saved_below = saves_frame_pointer ? -row.frame_pointer.offset : 0;
  const bool expressible =
      (row.base_register == kStackPointer || row.base_register == kFramePointer) &&
      row.return_address.kind == Kind::kSaved && -row.return_address.offset == kWord &&
      row.stack_pointer.kind == Kind::kUnchanged &&
      (saved_below != 0 || row.frame_pointer.kind == Kind::kUnchanged) &&
      FitsAsWords(row.base_offset, FrameRule::kBaseBits) &&
      FitsAsWords(saved_below, FrameRule::kSavedBits);
  if (!expressible) return FrameRule{};
  return FrameRule{row.base_register == kStackPointer ? FrameRule::Kind::kFromStackPointer
                                                      : FrameRule::Kind::kFromFramePointer,
                   static_cast<std::uint32_t>(row.base_offset / kWord),
                   static_cast<std::uint32_t>(saved_below / kWord)};
}

}  // namespace

// Flattened, so that the Bytes cursors stay in registers.
[[gnu::flatten]] RuledCode ReadFrameRule(Range bounds, Address entry, Address function,
                                         Address call, FrameEntryBookmark* bookmark) {
  Bytes own = EntryAt(bounds, entry);
  const Address link = own.position();
  Bytes shared = EntryAt(bounds, link - own.Read<std::uint32_t>());
  const CommonEntry common = ReadCommonEntry(shared);
  own.RawPointer(common.pointer_encoding);  // The function's start.
  const std::uint64_t length = own.RawPointer(common.pointer_encoding);
  if (common.has_augmentation) own.Take(own.Unsigned());

  Interpreter interpreter(common, function, call);
  static_assert(sizeof(interpreter) <= sizeof(bookmark->interpreter));
  const Address first = own.position();
  if (bookmark != nullptr && bookmark->entry == entry && bookmark->call <= call) {
    std::memcpy(static_cast<void*>(&interpreter), &bookmark->interpreter, sizeof(interpreter));
    interpreter.Seek(call);
    own.Take(bookmark->position - first);
  } else if (!interpreter.Run(shared)) {
    return {};
  }
  if (!interpreter.Run(own)) return {};
  constexpr std::size_t kLongEntry = 512;
  if (bookmark != nullptr && own.position() - first >= kLongEntry) {
    *bookmark = {entry, call, own.position(), {}};
    std::memcpy(&bookmark->interpreter, &interpreter, sizeof(interpreter));
  }
  return {ToRule(interpreter.row()), interpreter.RowExtent(function + length)};
}

}  // namespace leakgate::runtime
