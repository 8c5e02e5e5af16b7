#include "symbols/symbolizer.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "model/stacks/fingerprint.hpp"
#include "symbols/debug_file_search.hpp"
#include "symbols/demangle.hpp"
#include "symbols/dwarf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace leakgate::symbols {
namespace {

// Separate debug files are not read for these libraries' lines. The libraries are in every stack,
// their debug files take far longer to decompress than all else takes to read, and nobody fixes a
// leak in them. Their symbols are still used.
bool IsSystemRuntime(std::string_view path) {
  constexpr std::array<std::string_view, 7> kNames = {
      "libc.so", "libc-2.", "ld-linux", "ld-2.", "libpthread", "libstdc++.so", "libgcc_s.so"};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::any_of(kNames.begin(), kNames.end(),
                     [&](std::string_view start) { return name.substr(0, start.size()) == start; });
}

// Empty if the module has no build id and its file cannot be read.
std::string IdOf(const ModuleFile& module, const ElfFile* file) {
  if (!module.build_id.empty()) return "build-id:" + module.build_id.substr(0, 16);
  return file == nullptr ? "" : "content:" + std::to_string(model::StableHash(file->bytes()));
}

}  // namespace

// In an unnamed namespace GCC warns, in a unity build, about the class below that contains these.
// NOLINTNEXTLINE(misc-use-internal-linkage)
class OpenModule {
 public:
  OpenModule(const ModuleFile& module, const DebugFileSearch& search)
      : path_(module.path), search_(search), file_(ElfFile::Open(module.path, module.start)) {
    if (file_ && !module.build_id.empty() && file_->build_id() != module.build_id) file_.reset();
    if (!file_) file_ = ElfFile::Open("", MappedFile::CopyOf(module.copy));
    if (module.may_have_random_name) module_id_ = IdOf(module, file_.get());
    if (file_ && file_->HasDwarf()) return;
    debug_file_ = search.ByBuildId(file_ ? file_->build_id() : module.build_id);
    if (file_ && !debug_file_) debug_file_ = search.ByDebugLink(*file_);
  }

  const model::Stack& Frames(std::uint64_t address) {
    const auto known = frames_.find(address);
    if (known != frames_.end()) return known->second;

    DwarfFile* dwarf = Dwarf();
    model::Stack frames = dwarf != nullptr ? dwarf->Frames(address) : model::Stack();
    if (frames.empty()) frames.emplace_back();
    NameFromSymbol(address, frames.back().Edit());
    for (model::SharedFrame& frame : frames) {
      frame.Edit().module = path_;
      frame.Edit().offset = address;
      if (frame->function.empty()) frame.Edit().module_id = module_id_;
    }
    return frames_.emplace(address, std::move(frames)).first->second;
  }

  std::uint64_t MemberTypeSize(std::uint64_t address, std::string_view class_start,
                               std::string_view member) {
    DwarfFile* dwarf = Dwarf();
    return dwarf != nullptr ? dwarf->MemberTypeSize(address, class_start, member) : 0;
  }

  const std::vector<ClassLayout>* ClassesNamed(std::uint64_t address, const std::string& name) {
    DwarfFile* dwarf = Dwarf();
    return dwarf != nullptr ? dwarf->ClassesNamed(address, name) : nullptr;
  }

  const SymbolTable& Symbols(SymbolTable::Kind kind) {
    auto table = tables_.find(kind);
    if (table == tables_.end()) {
      table = tables_.emplace(kind, SymbolTable(kind, {file_.get(), debug_file_.get()})).first;
    }
    return table->second;
  }

 private:
  // The symbol has the whole signature even where the debug data has a bare name.
  void NameFromSymbol(std::uint64_t address, model::Frame& frame) {
    const std::string_view symbol =
        Symbols(SymbolTable::Kind::kFunctions).Find(address, frame.symbol);
    if (symbol.empty()) return;
    frame.symbol = symbol;
    frame.function = Demangle(symbol);
  }

  DwarfFile* Dwarf() {
    if (std::exchange(tried_dwarf_, true)) return dwarf_.get();
    const ElfFile* source =
        debug_file_ && !IsSystemRuntime(path_) ? debug_file_.get() : file_.get();
    if (source == nullptr || !source->HasDwarf()) return nullptr;
    if (const Libdw* dw = Libdw::Load()) {
      dwarf_ = std::make_unique<DwarfFile>(*dw, *source, search_.SharedPart(*source).get());
    }
    return dwarf_.get();
  }

  std::string path_;
  std::string module_id_;
  const DebugFileSearch& search_;
  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::map<SymbolTable::Kind, SymbolTable> tables_;
  bool tried_dwarf_ = false;
  std::unique_ptr<DwarfFile> dwarf_;
  std::unordered_map<std::uint64_t, model::Stack> frames_;
};

class Symbolizer::Modules {
 public:
  DebugFileSearch& search() { return search_; }

  OpenModule& Get(const ModuleFile& file) {
    const auto key = std::tie(file.path, file.build_id, file.start);
    auto module = modules_.find(key);
    if (module == modules_.end()) module = modules_.try_emplace(key, file, search_).first;
    return module->second;
  }

 private:
  DebugFileSearch search_;
  std::map<std::tuple<std::string, std::string, std::uint64_t>, OpenModule, std::less<>> modules_;
};

Symbolizer::Symbolizer() : modules_(std::make_unique<Modules>()) {}

Symbolizer::~Symbolizer() = default;

void Symbolizer::AddDebugRoot(const std::string& folder) { modules_->search().AddRoot(folder); }

const model::Stack& Symbolizer::Frames(const ModuleFile& module, std::uint64_t address) {
  return modules_->Get(module).Frames(address);
}

std::uint64_t Symbolizer::MemberTypeSize(const ModuleFile& module, std::uint64_t address,
                                         std::string_view class_start, std::string_view member) {
  return modules_->Get(module).MemberTypeSize(address, class_start, member);
}

const std::vector<ClassLayout>* Symbolizer::ClassesNamed(const ModuleFile& module,
                                                         std::uint64_t address,
                                                         const std::string& name) {
  return modules_->Get(module).ClassesNamed(address, name);
}

std::string Symbolizer::VariableName(const ModuleFile& module, std::uint64_t address) {
  return Demangle(modules_->Get(module).Symbols(SymbolTable::Kind::kVariables).Find(address));
}

std::string Symbolizer::ThreadLocalName(const ModuleFile& module, std::uint64_t offset) {
  return Demangle(modules_->Get(module).Symbols(SymbolTable::Kind::kThreadLocals).Find(offset));
}

}  // namespace leakgate::symbols
