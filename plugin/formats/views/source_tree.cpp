#include "formats/views/source_tree.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <iterator>

#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

namespace fs = std::filesystem;

bool IsFile(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

std::optional<fs::path> EnclosingRepository(fs::path folder) {
  for (std::error_code missing; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", missing)) return folder;
  }
  return std::nullopt;
}

// A Java frame knows only its file's name. The folders follow from its package.
std::string SourcePath(const model::Frame& frame) {
  if (frame.language != model::Language::kJava || model::Contains(frame.file, "/")) {
    return frame.file;
  }
  const std::vector<std::string_view> names = model::Split(frame.function, '.');
  std::string path;
  for (std::size_t index = 0; index + 2 < names.size(); ++index) path.append(names[index]) += '/';
  return frame.file.empty() ? "" : path + frame.file;
}

bool IsJvmSource(const fs::path& path) {
  return model::IsAnyOf(path.extension().native(), {".java", ".kt", ".scala", ".groovy"});
}

// Only source files are quoted: a report can name any file, and HTML pages get published.
bool IsSourceCode(const fs::path& path) {
  constexpr std::array<std::string_view, 22> kExtensions = {
      ".c",   ".C",   ".cc",  ".cpp", ".cxx", ".c++", ".cppm", ".cu",   ".h",  ".H",  ".hh",
      ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".mm",   ".java", ".kt", ".rs", ".go"};
  std::error_code missing;
  const std::string extension = fs::canonical(path, missing).extension();
  return std::find(kExtensions.begin(), kExtensions.end(), extension) != kExtensions.end();
}

}  // namespace

std::string DefaultSourceRoot(const model::Profile& profile) {
  for (const char* name : {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"}) {
    const char* workspace = std::getenv(name);
    if (workspace != nullptr && *workspace != '\0') return workspace;
  }
  const fs::path here = fs::current_path();
  if (const auto repository = EnclosingRepository(here)) return *repository;
  if (profile.groups.empty()) return here;
  for (const std::uint32_t frame : profile.groups[0].frames) {
    const fs::path file = profile.frames[frame].file;
    if (!file.is_absolute()) continue;
    if (const auto repository = EnclosingRepository(file.parent_path())) return *repository;
  }
  return here;
}

SourceTree::SourceTree(const std::string& root)
    : root_((fs::absolute(root.empty() ? "." : root) / "").lexically_normal()) {}

const std::optional<std::string>& SourceTree::RelativePath(const model::Frame& frame) {
  const auto [entry, added] = relative_paths_.try_emplace(SourcePath(frame));
  if (added && !entry->first.empty()) entry->second = Find(entry->first);
  return entry->second;
}

std::optional<std::string> SourceTree::Find(const std::string& file) {
  const fs::path path = fs::path(file).lexically_normal();
  if (model::StartsWith(path.native(), root_)) return path.native().substr(root_.size());
  if (model::StartsWith(file, "/usr/include/")) return std::nullopt;

  // Built in another folder: take the longest ending of the path that exists here.
  const std::string text = "/" + path.native();
  for (std::size_t slash = 0; slash != std::string::npos; slash = text.find('/', slash + 1)) {
    std::string ending = text.substr(slash + 1);
    if (model::StartsWith(ending, "/") || model::StartsWith(ending, "../")) continue;
    if (IsFile(root_ + ending)) return ending;
  }
  if (path.is_absolute()) return std::nullopt;
  if (IsJvmSource(path)) return FindJvmSource(path);
  if (IsFile(root_ + "src/" + path.native())) return ("src" / path).lexically_normal();
  if (model::StartsWith(path.native(), "../")) return std::nullopt;
  return path.string();
}

// Each module of a build has folders of its own above the package's.
std::string SourceTree::FindJvmSource(const std::string& in_package) {
  if (!jvm_sources_) {
    jvm_sources_.emplace();
    std::error_code failed;
    fs::recursive_directory_iterator entry(root_, fs::directory_options::skip_permission_denied,
                                           failed);
    for (; !failed && entry != fs::end(entry); entry.increment(failed)) {
      const fs::path& path = entry->path();
      if (model::StartsWith(path.filename().native(), ".")) entry.disable_recursion_pending();
      if (IsJvmSource(path)) jvm_sources_->push_back(path.native().substr(root_.size()));
    }
  }
  std::vector<std::string> found;
  std::copy_if(jvm_sources_->begin(), jvm_sources_->end(), std::back_inserter(found),
               [&](const std::string& path) { return model::EndsWith(path, "/" + in_package); });
  // A build may have copied the source. Between two modules' files, nothing tells which one ran.
  const auto is_copy = [](const std::string& path) {
    return !model::Contains("/" + path, "/src/");
  };
  if (found.size() > 1)
    found.erase(std::remove_if(found.begin(), found.end(), is_copy), found.end());
  return found.size() == 1 ? found.front() : in_package;
}

Excerpt SourceTree::ExcerptAt(const model::Frame& frame) {
  constexpr std::uint32_t kContext = 4;
  constexpr std::uintmax_t kLargestFile = 16U << 20U;
  constexpr std::size_t kLongestLine = 240;
  const std::optional<std::string>& relative = RelativePath(frame);
  const fs::path path = relative ? root_ + *relative : frame.file;
  std::error_code missing;
  if (frame.line == 0 || !IsSourceCode(path) || fs::file_size(path, missing) > kLargestFile) {
    return {};
  }
  std::string text;
  try {
    text = ReadTextFile(path);
  } catch (const model::InputError&) {
    return {};
  }
  if (model::EndsWith(text, "\n")) text.pop_back();
  const std::vector<std::string_view> lines = model::Split(text, '\n');
  if (frame.line > lines.size()) return {};

  Excerpt excerpt;
  excerpt.first_line = frame.line > kContext ? frame.line - kContext : 1;
  const std::size_t last = std::min<std::size_t>(frame.line + kContext, lines.size());
  for (std::size_t line = excerpt.first_line; line <= last; ++line) {
    excerpt.lines.emplace_back(lines[line - 1].substr(0, kLongestLine));
  }
  return excerpt;
}

}  // namespace leakgate::formats
