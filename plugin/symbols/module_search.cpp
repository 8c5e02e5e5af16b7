#include "symbols/module_search.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "model/values/text.hpp"
#include "symbols/zip_archive.hpp"

namespace leakgate::symbols {
namespace {

namespace fs = std::filesystem;
using Mappings = std::vector<const model::DumpedMapping*>;

// A sysroot can be a whole disk. Files past this many are found only under their own paths.
constexpr std::size_t kMostIndexedEntries = 500'000;

// Whether the file's code has the place and size that the executable mappings have. Most map lists
// carry no build id, so this is all that tells one build, or one processor's, from another.
bool LayoutFits(const ElfFile& file, const Mappings& mappings, std::uint64_t start) {
  std::uint64_t mapped_start = UINT64_MAX;
  std::uint64_t mapped_end = 0;
  for (const model::DumpedMapping* mapping : mappings) {
    if (!mapping->executable || !mapping->file_offset) continue;
    mapped_start = std::min(mapped_start, *mapping->file_offset - start);
    mapped_end =
        std::max(mapped_end, *mapping->file_offset - start + mapping->end - mapping->start);
  }
  std::uint64_t code_start = UINT64_MAX;
  std::uint64_t code_end = 0;
  for (const ElfFile::Segment& segment : file.loaded_segments()) {
    if (!segment.executable) continue;
    code_start = std::min(code_start, segment.offset);
    code_end = std::max(code_end, segment.offset + segment.file_size);
  }
  for (const std::uint64_t page : {0x1000U, 0x4000U, 0x10000U}) {
    if (code_start / page * page == mapped_start &&
        (code_end + page - 1) / page * page == mapped_end)
      return true;
  }
  return mapped_end == 0;
}

bool IsSameBuild(const ElfFile& a, const ElfFile& b) {
  if (!a.build_id().empty()) return a.build_id() == b.build_id();
  return a.machine() == b.machine() && a.SectionNamed(".text") == b.SectionNamed(".text");
}

int SymbolQuality(const ElfFile& file) {
  if (file.HasDwarf()) return 2;
  return file.SectionNamed(".symtab").empty() ? 0 : 1;
}

std::size_t CommonEndSize(std::string_view a, std::string_view b) {
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

}  // namespace

FoundModule ModuleSearch::Find(const model::DumpedMapping& mapping, const Mappings& siblings) {
  if (model::EndsWith(mapping.path, ".apk")) return FindInApk(mapping);
  FoundModule found{mapping.path, 0, nullptr, false};
  if (model::StartsWith(mapping.path, "[")) return found;

  const bool is_64_bit = mapping.end > std::uint64_t{1} << 32U;
  const auto rank = [&](const ElfFile& file) {
    return std::make_tuple(LayoutFits(file, siblings, 0), file.is_64_bit() == is_64_bit,
                           SymbolQuality(file));
  };
  const auto consider = [&](const std::string& path) {
    std::unique_ptr<ElfFile> file = ElfFile::Open(path);
    if (!file || (!mapping.build_id.empty() && file->build_id() != mapping.build_id)) return;
    if (!found.file || rank(*file) > rank(*found.file)) found.file = std::move(file);
  };
  for (const std::string& path : Candidates(mapping.path)) consider(path);
  if (!found.file) consider(mapping.path);
  found.layout_differs = found.file && mapping.build_id.empty() && siblings.size() > 1 &&
                         !LayoutFits(*found.file, siblings, 0);
  return found;
}

FoundModule ModuleSearch::FindInApk(const model::DumpedMapping& mapping) {
  std::vector<std::string> archives = Candidates(mapping.path);
  archives.push_back(mapping.path);
  const std::size_t with_same_name = archives.size();
  // Try every APK: on a device the file is always base.apk, whatever the build called it.
  for (const auto& [name, path] : FilesByName()) {
    if (model::EndsWith(name, ".apk")) archives.push_back(path);
  }

  FoundModule found{mapping.path, 0, nullptr, false};
  for (std::size_t i = 0; i < archives.size(); ++i) {
    const std::unique_ptr<MappedFile> archive = MappedFile::Open(archives[i]);
    const std::optional<ZipEntry> entry =
        archive ? StoredEntryAt(archive->bytes(), mapping.file_offset.value_or(0)) : std::nullopt;
    std::unique_ptr<ElfFile> file = entry ? ElfFile::Open(archives[i], entry->start) : nullptr;
    if (!file) continue;
    const bool fits = LayoutFits(*file, {&mapping}, entry->start);
    if (fits || !found.file) {
      found = {mapping.path + "!/" + entry->name, entry->start, std::move(file),
               !fits && i >= with_same_name};
    }
    if (fits) break;
  }
  if (!found.file) return found;

  // The library in the APK is usually stripped. Prefer an unstripped copy from the build tree.
  for (const std::string& path : Candidates(found.name)) {
    std::unique_ptr<ElfFile> twin = ElfFile::Open(path);
    if (twin && IsSameBuild(*found.file, *twin) &&
        SymbolQuality(*twin) > SymbolQuality(*found.file)) {
      found.file = std::move(twin);
    }
  }
  return found;
}

std::unique_ptr<ElfFile> ModuleSearch::FindByName(const std::string& path) {
  model::DumpedMapping mapping;
  mapping.path = path.substr(path.rfind('!') + 1);
  mapping.end = UINT64_MAX;
  return model::EndsWith(path, ".apk") ? nullptr : Find(mapping, {}).file;
}

// Local files that could be `path`: first `path` under each place, then files with the same name,
// those with the longest matching end of path first.
std::vector<std::string> ModuleSearch::Candidates(const std::string& path) {
  std::vector<std::string> paths;
  for (const std::string& place : places_) paths.emplace_back(place).append("/").append(path);
  const auto [first, last] = FilesByName().equal_range(std::string(model::BaseName(path)));
  for (auto file = first; file != last; ++file) paths.push_back(file->second);
  std::sort(paths.begin() + static_cast<std::ptrdiff_t>(places_.size()), paths.end(),
            [&](const std::string& a, const std::string& b) {
              return std::make_pair(CommonEndSize(b, path), std::string_view(a)) <
                     std::make_pair(CommonEndSize(a, path), std::string_view(b));
            });
  return paths;
}

const std::multimap<std::string, std::string>& ModuleSearch::FilesByName() {
  if (files_by_name_) return *files_by_name_;
  files_by_name_.emplace();
  for (const std::string& place : places_) {
    files_by_name_->emplace(model::BaseName(place), place);
    std::error_code error;
    fs::recursive_directory_iterator entry(place, fs::directory_options::skip_permission_denied,
                                           error);
    for (std::size_t count = 0; !error && entry != fs::end(entry) && count < kMostIndexedEntries;
         entry.increment(error), ++count) {
      const std::string name = entry->path().filename();
      if (entry.depth() == 0 && (name == "proc" || name == "sys" || name == ".git"))
        entry.disable_recursion_pending();
      files_by_name_->emplace(name, entry->path());
    }
  }
  return *files_by_name_;
}

}  // namespace leakgate::symbols
