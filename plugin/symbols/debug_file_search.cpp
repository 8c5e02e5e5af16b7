#include "symbols/debug_file_search.hpp"

#include <array>
#include <filesystem>

namespace leakgate::symbols {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDebugFolder = "/usr/lib/debug";

// CRC-32. zlib has one, but the library that users link must not depend on zlib.
std::uint32_t Checksum(std::string_view bytes) {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    std::uint32_t value = i;
    for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ ((value & 1) != 0 ? 0xedb88320 : 0);
    table[i] = value;
  }
  std::uint32_t sum = ~0U;
  for (const char byte : bytes)
    sum = table[(sum ^ static_cast<unsigned char>(byte)) & 0xff] ^ (sum >> 8);
  return ~sum;
}

std::unique_ptr<ElfFile> OpenWithId(const std::string& path, const std::string& build_id) {
  std::unique_ptr<ElfFile> file = ElfFile::Open(path);
  if (file && file->build_id() != build_id) file.reset();
  return file;
}

fs::path RealFolderOf(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return (error ? fs::path(path) : real).parent_path();
}

}  // namespace

void DebugFileSearch::AddRoot(const std::string& folder) {
  roots_.insert(roots_.end() - 1, folder);
}

std::unique_ptr<ElfFile> DebugFileSearch::ByBuildId(const std::string& build_id) const {
  if (build_id.size() <= 2) return nullptr;
  const std::string name =
      "/.build-id/" + build_id.substr(0, 2) + "/" + build_id.substr(2) + ".debug";
  for (const std::string& root : roots_) {
    for (const std::string& folder : {root + kDebugFolder, root}) {
      if (auto file = OpenWithId(folder + name, build_id)) return file;
    }
  }
  return nullptr;
}

std::unique_ptr<ElfFile> DebugFileSearch::ByDebugLink(const ElfFile& module) const {
  const std::optional<ElfFile::DebugLink> link = module.ReadDebugLink();
  if (!link) return nullptr;
  const std::string home = RealFolderOf(module.path());
  std::vector<std::string> folders = {home, home + "/.debug",
                                      fs::path(module.path()).parent_path()};
  for (const std::string& root : roots_) {
    if (!root.empty()) folders.push_back(root);
    if (home.rfind(root, 0) == 0) folders.push_back(root + kDebugFolder + home.substr(root.size()));
  }
  for (const std::string& folder : folders) {
    std::unique_ptr<ElfFile> file = ElfFile::Open(fs::path(folder) / link->name);
    // The link may have the module's own file name, so skip the module itself.
    if (!file || file->bytes() == module.bytes()) continue;
    if (module.build_id().empty() ? Checksum(file->bytes()) == link->checksum
                                  : file->build_id() == module.build_id()) {
      return file;
    }
  }
  return nullptr;
}

std::unique_ptr<ElfFile> DebugFileSearch::SharedPart(const ElfFile& debug_file) const {
  const std::string_view link = debug_file.SectionNamed(".gnu_debugaltlink");
  const std::size_t end_of_name = link.find('\0');
  if (end_of_name == std::string_view::npos) return nullptr;
  const std::string build_id = ToHex(link.substr(end_of_name + 1));
  const std::string path = RealFolderOf(debug_file.path()) / link.substr(0, end_of_name);
  for (const std::string& root : roots_) {
    if (auto file = OpenWithId(root + path, build_id)) return file;
  }
  return ByBuildId(build_id);
}

}  // namespace leakgate::symbols
