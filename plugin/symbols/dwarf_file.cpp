#include "symbols/dwarf_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace leakgate::symbols {
namespace {

namespace fs = std::filesystem;

// GCC splits a function in two and may inline one half back into the other. The debug data then
// shows a call of itself, from its own first line, that the source does not have.
bool IsRejoinedHalf(const Die& call, const Die& caller) {
  if (call.Declaration().position() != caller.Declaration().position()) return false;
  const std::uint64_t line = call.Number(DW_AT_call_line).value_or(0);
  return line == 0 || (line == caller.Number(DW_AT_decl_line) &&
                       call.Number(DW_AT_call_column) == caller.Number(DW_AT_decl_column));
}

}  // namespace

DwarfFile::Session::Session(const Libdw& dw, const ElfFile* file) : dw_(dw) {
  if (file == nullptr) return;
  if (file->start() == 0 && !file->path().empty()) {
    // Open by descriptor, because libdw derives from it the folder in which to look for .dwo files.
    const int descriptor = open(file->path().c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    dwarf_ = dw.dwarf_begin(descriptor, DWARF_C_READ);
    if (dwarf_ != nullptr) dw.elf_cntl(dw.dwarf_getelf(dwarf_), ELF_C_FDREAD);
    close(descriptor);
    return;
  }
  // The mapping must be writable: libelf rewrites the headers of compressed sections in place.
  archive_ =
      file->path().empty() ? MappedFile::CopyOf(file->bytes()) : MappedFile::Open(file->path());
  char* bytes = archive_ ? archive_->MakeWritable() : nullptr;
  if (bytes == nullptr) return;
  member_ = dw.elf_memory(bytes + file->start(), Slice(archive_->bytes(), file->start()).size());
  if (member_ != nullptr) dwarf_ = dw.dwarf_begin_elf(member_, DWARF_C_READ, nullptr);
}

DwarfFile::Session::~Session() {
  dw_.dwarf_end(dwarf_);
  dw_.elf_end(member_);
}

template <typename Value>
void DwarfFile::AddRanges(const Die& die, const Value& value, RangeIndex<Value>& index) const {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dw_.dwarf_ranges(die.raw(), at, &base, &start, &end)) > 0;) {
    // Linkers move the code they discard to 0 or 1, from where it would cover live code.
    if (start > 1) index.Add(start, end, value);
  }
}

DwarfFile::DwarfFile(const Libdw& dw, const ElfFile& file, const ElfFile* shared_part)
    : dw_(dw), shared_part_(dw, shared_part), session_(dw, &file) {
  Dwarf* dwarf = session_.dwarf();
  if (dwarf == nullptr) return;
  // If libdw found dwz's common file itself, it would keep a descriptor open that children inherit.
  if (shared_part_.dwarf() != nullptr) dw.dwarf_setalt(dwarf, shared_part_.dwarf());

  // Clang writes no .debug_aranges, so ask each unit what it covers.
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  std::uint8_t type = 0;
  while (dw.dwarf_get_units(dwarf, unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    AddRanges(Die(die), units_.size(), unit_ranges_);
    units_.push_back({Die(die), {}, {}});
  }
  unit_ranges_.Sort();
}

model::Stack DwarfFile::Frames(std::uint64_t address) {
  const std::size_t* index = unit_ranges_.Find(address);
  if (index == nullptr) return {};
  Unit& unit = units_[*index];

  model::Frame frame;
  if (Dwarf_Line* row = dw_.dwarf_getsrc_die(unit.die.raw(), address)) {
    int line = 0;
    dw_.dwarf_lineno(row, &line);
    frame.line = static_cast<std::uint32_t>(line);
    frame.file = SourcePath(unit, dw_.dwarf_linesrc(row, nullptr, nullptr));
  }
  const std::optional<Die> function = FunctionAt(unit, address);
  if (!function) return {frame};

  model::Stack frames;
  const std::vector<Die> calls = InlinedCalls(*function, address);
  for (std::size_t i = calls.size(); i-- > 0;) {
    const Die& call = calls[i];
    if (i > 0 && IsRejoinedHalf(call, calls[i - 1])) continue;
    frame.function = names_.FunctionName(call);
    frame.symbol = LinkageName(call);
    if (frame.symbol.empty()) frame.symbol = call.Text(DW_AT_name);
    frame.inlined = i > 0;
    frames.emplace_back(frame);
    frame.file = CallFile(unit, call);
    frame.line = static_cast<std::uint32_t>(call.Number(DW_AT_call_line).value_or(0));
  }
  return frames;
}

std::uint64_t DwarfFile::MemberTypeSize(std::uint64_t address, std::string_view class_start,
                                        std::string_view member) {
  const std::size_t* index = unit_ranges_.Find(address);
  const std::optional<Die> function =
      index == nullptr ? std::nullopt : FunctionAt(units_[*index], address);
  if (!function) return 0;
  const std::vector<Die> calls = InlinedCalls(*function, address);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const std::optional<Die> owner = names_.ParentOf(call->Declaration());
    if (!owner || owner->Text(DW_AT_name).substr(0, class_start.size()) != class_start) continue;
    for (const Die& child : owner->Children()) {
      if (child.Tag() != DW_TAG_typedef || child.Text(DW_AT_name) != member) continue;
      const std::optional<Die> type = PlainTypeOf(child);
      if (type && type->Tag() == DW_TAG_pointer_type) return sizeof(void*);
      return type ? type->Number(DW_AT_byte_size).value_or(0) : 0;
    }
    break;
  }
  return 0;
}

const std::vector<ClassLayout>* DwarfFile::ClassesNamed(std::uint64_t address,
                                                        const std::string& name) {
  const std::size_t* index = unit_ranges_.Find(address);
  if (index == nullptr) return nullptr;
  Unit& unit = units_[*index];
  const std::vector<ClassLayout>* classes = &classes_.Named(ContentsOf(unit), name);
  const std::optional<Die> function = classes->empty() ? FunctionAt(unit, address) : std::nullopt;
  if (!function) return classes;
  // After link-time optimisation, the classes are in the units that the functions came from.
  for (const Die& call : InlinedCalls(*function, address)) {
    const std::vector<ClassLayout>& found = classes_.Named(call.Declaration().Unit(), name);
    if (!found.empty()) classes = &found;
  }
  return classes;
}

Die DwarfFile::ContentsOf(const Unit& unit) const {
  std::uint8_t type = 0;
  Dwarf_Die split{};
  dw_.dwarf_cu_info(unit.die.raw()->cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
  return type == DW_UT_skeleton && split.addr != nullptr ? Die(split) : unit.die;
}

RangeIndex<Die> DwarfFile::IndexFunctions(const Unit& unit, bool nested_too) const {
  std::vector<Die> scopes = {ContentsOf(unit)};
  RangeIndex<Die> functions;
  while (!scopes.empty()) {
    const Die scope = scopes.back();
    scopes.pop_back();
    for (const Die& child : scope.Children()) {
      const int tag = child.Tag();
      if (tag == DW_TAG_subprogram) AddRanges(child, child, functions);
      if (nested_too || tag == DW_TAG_namespace) scopes.push_back(child);
    }
  }
  functions.Sort();
  return functions;
}

// Index only namespace-level functions at first, which skips the bulk of a unit: its classes and
// function bodies. Only members of local classes, such as lambdas, need the full index.
std::optional<Die> DwarfFile::FunctionAt(Unit& unit, std::uint64_t address) const {
  if (!unit.outer_functions) unit.outer_functions = IndexFunctions(unit, false);
  if (const Die* function = unit.outer_functions->Find(address)) return *function;
  if (!unit.all_functions) unit.all_functions = IndexFunctions(unit, true);
  if (const Die* function = unit.all_functions->Find(address)) return *function;
  return std::nullopt;
}

// The function itself, then each call inlined into the one before.
std::vector<Die> DwarfFile::InlinedCalls(const Die& function, std::uint64_t address) const {
  std::vector<Die> calls = {function};
  std::vector<Die> candidates = function.Children();
  while (!candidates.empty()) {
    const Die die = candidates.back();
    candidates.pop_back();
    const int tag = die.Tag();
    if (tag == DW_TAG_inlined_subroutine && dw_.dwarf_haspc(die.raw(), address) > 0) {
      calls.push_back(die);
      candidates = die.Children();
    } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
               tag == DW_TAG_catch_block) {
      // A block's own ranges may be missing, or leave out those of the calls in it.
      for (const Die& child : die.Children()) candidates.push_back(child);
    }
  }
  return calls;
}

std::string DwarfFile::CallFile(const Unit& unit, const Die& call) {
  const std::optional<std::uint64_t> number = call.Number(DW_AT_call_file);
  Dwarf_Files* files = nullptr;
  if (!number || dw_.dwarf_getsrcfiles(unit.die.raw(), &files, nullptr) != 0) return "";
  return SourcePath(unit, dw_.dwarf_filesrc(files, *number, nullptr, nullptr));
}

std::string DwarfFile::SourcePath(const Unit& unit, const char* name) {
  if (name == nullptr) return "";
  const auto [entry, is_new] = source_paths_.try_emplace(name);
  if (!is_new) return entry->second;

  const fs::path folder = unit.die.Text(DW_AT_comp_dir);
  const fs::path path = folder.is_absolute() ? folder / name : fs::path(name);
  fs::path tidy = path.lexically_normal();
  // Removing `..` textually gives a wrong path after a symbolic link, such as /bin.
  std::error_code error;
  if (path.is_absolute() && tidy != path && !fs::exists(tidy, error) && fs::exists(path, error)) {
    tidy = fs::canonical(path, error);
  }
  return entry->second = tidy.string();
}

}  // namespace leakgate::symbols
