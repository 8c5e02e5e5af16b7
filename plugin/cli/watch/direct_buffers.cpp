#include "cli/watch/direct_buffers.hpp"

#include <algorithm>
#include <vector>

#include "cli/proc/proc_files.hpp"
#include "model/values/text.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::cli {

DirectBufferCounter::DirectBufferCounter(int pid, const std::string& path, std::uint64_t base)
    : memory_(ProcPath(pid, "mem"), O_RDONLY) {
  const auto library = symbols::ElfFile::Open(ProcPath(pid, "root") + path);
  if (!library || !library->is_64_bit()) return;
  std::map<std::string_view, std::uint64_t> exported;
  library->ForEachSymbol([&](const symbols::ElfFile::Symbol& symbol) {
    const std::string_view name = model::WithoutPrefix(symbol.name, {"gHotSpotVMStruct"});
    if (name != symbol.name) exported[name] = Read(base + symbol.address);
  });
  constexpr std::size_t kLongestName = 128;
  const std::uint64_t stride = exported["EntryArrayStride"];
  for (std::uint64_t entry = exported["s"]; stride != 0; entry += stride) {
    const auto text = [&](const char* column) {
      const std::string padded = ReadText(Read(entry + exported[column]), kLongestName);
      return padded.substr(0, padded.find('\0'));
    };
    const std::string owner = text("EntryTypeNameOffset");
    if (owner.empty()) break;
    const bool is_static = Read<std::uint32_t>(entry + exported["EntryIsStaticOffset"]) != 0;
    fields_[" " + owner + "::" + text("EntryFieldNameOffset")] = {
        text("EntryTypeStringOffset"),
        Read(entry + exported[is_static ? "EntryAddressOffset" : "EntryOffsetOffset"])};
  }
}

// Zero where nothing can be read.
template <typename Number>
Number DirectBufferCounter::Read(std::uint64_t address) const {
  Number number = 0;
  const ssize_t count = pread(memory_.get(), &number, sizeof number, static_cast<off_t>(address));
  return count == sizeof number ? number : 0;
}

std::string DirectBufferCounter::ReadText(std::uint64_t address, std::size_t most) const {
  std::string text(most, '\0');
  text.resize(
      std::max<ssize_t>(pread(memory_.get(), text.data(), most, static_cast<off_t>(address)), 0));
  return text;
}

// What a field belongs to differs between versions, and how its name ends does not.
const DirectBufferCounter::Field& DirectBufferCounter::FieldEnding(std::string_view ending) const {
  static const Field kAbsent;
  for (const auto& [name, field] : fields_) {
    const std::size_t end = name.find_last_not_of(")]") + 1;
    if (model::EndsWith(std::string_view(name).substr(0, end), ending)) return field;
  }
  return kAbsent;
}

std::uint64_t DirectBufferCounter::Subclass(std::uint64_t super, std::string_view name) const {
  const std::uint64_t name_at = FieldEnding(" Klass::_name").place;
  const std::uint64_t sibling_at = FieldEnding(" Klass::_next_sibling").place;
  const std::uint64_t length_at = FieldEnding(" Symbol::_length").place;
  const std::uint64_t text_at = FieldEnding(" Symbol::_body").place;
  std::uint64_t klass = Read(super + FieldEnding(" Klass::_subklass").place);
  // The list changes while it is read, so it need not end.
  for (int left = 1'000'000; klass != 0 && left > 0; --left, klass = Read(klass + sibling_at)) {
    const std::uint64_t symbol = Read(klass + name_at);
    if (Read<std::uint16_t>(symbol + length_at) == name.size() &&
        ReadText(symbol + text_at, name.size()) == name) {
      return klass;
    }
  }
  return 0;
}

std::uint64_t DirectBufferCounter::InstanceSize(std::uint64_t klass) const {
  return Read<std::uint32_t>(klass + FieldEnding(" Klass::_layout_helper").place) & ~7U;
}

// Bits has three AtomicLongs in a row, and the first counts the bytes.
std::optional<std::uint64_t> DirectBufferCounter::ReservedBytes(bool is_compressed) const {
  const Field& mirror_field = FieldEnding(" Klass::_java_mirror");
  std::uint64_t mirror = Read(bits_ + mirror_field.place);
  if (mirror_field.type == "OopHandle") mirror = Read(mirror);
  if (Read(mirror) == 0) return std::nullopt;
  const std::uint64_t statics =
      mirror + InstanceSize(Read(FieldEnding("::Class_klass_knum").place));
  const std::uint64_t base = Read(FieldEnding("_narrow_oop._base").place) |
                             Read(FieldEnding(" CompressedOops::_base").place);
  const std::uint32_t shift = Read<std::uint32_t>(FieldEnding("_narrow_oop._shift").place) |
                              Read<std::uint32_t>(FieldEnding(" CompressedOops::_shift").place);
  const auto count = Read<std::uint16_t>(bits_ + FieldEnding("::_static_oop_field_count").place);
  const std::uint64_t value_at = InstanceSize(atomic_long_) - 8;
  std::vector<std::uint64_t> objects;
  std::vector<std::uint32_t> classes;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t narrow = Read<std::uint32_t>(statics + 4 * index);
    const std::uint64_t object =
        is_compressed ? base + (narrow << (shift % 32)) : Read(statics + 8 * index);
    objects.push_back(object);
    // A compact header has the class in its top bits.
    classes.push_back(value_at == 8 ? Read<std::uint32_t>(object + 4) >> 10U
                                    : Read<std::uint32_t>(object + 8));
    if (index >= 2 && classes[index] != 0 &&
        std::count(classes.end() - 3, classes.end(), classes[index]) == 3) {
      return Read(objects[index - 2] + value_at);
    }
  }
  if (Read(statics) == 0) return 0;  // The class is loaded, but nothing has used it yet.
  return std::nullopt;
}

std::optional<std::uint64_t> DirectBufferCounter::Bytes() {
  const std::uint64_t object = Read(FieldEnding("::Object_klass_knum").place);
  if (atomic_long_ == 0) {
    const std::uint64_t number = Subclass(object, "java/lang/Number");
    if (number == 0) return std::nullopt;
    atomic_long_ = Subclass(number, "java/util/concurrent/atomic/AtomicLong");
  }
  if (bits_ == 0) bits_ = Subclass(object, "java/nio/Bits");
  if (bits_ == 0 || atomic_long_ == 0) return 0;
  const std::optional<std::uint64_t> bytes = ReservedBytes(true);
  return bytes ? bytes : ReservedBytes(false);
}

}  // namespace leakgate::cli
