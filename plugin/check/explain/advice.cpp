#include "check/explain/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using WordPair = std::pair<std::string_view, std::string_view>;

constexpr std::array<WordPair, 16> kCLibraryReleases{{
    {"fopen", "fclose"},
    {"fopen64", "fclose"},
    {"fdopen", "fclose"},
    {"fmemopen", "fclose"},
    {"open_memstream", "fclose"},
    {"tmpfile", "fclose"},
    {"tmpfile64", "fclose"},
    {"popen", "pclose"},
    {"opendir", "closedir"},
    {"fdopendir", "closedir"},
    {"getaddrinfo", "freeaddrinfo"},
    {"getifaddrs", "freeifaddrs"},
    {"regcomp", "regfree"},
    {"glob", "globfree"},
    {"newlocale", "freelocale"},
    {"iconv_open", "iconv_close"},
}};

std::string_view ReleaseInCLibrary(std::string_view function) {
  if (model::IsAnyOf(function, {"malloc", "calloc", "realloc", "reallocarray", "aligned_alloc",
                                "posix_memalign", "memalign", "strdup", "strndup", "asprintf",
                                "vasprintf", "realpath", "getline", "getdelim"})) {
    return "free";
  }
  const auto* pair =
      std::find_if(kCLibraryReleases.begin(), kCLibraryReleases.end(),
                   [function](const WordPair& each) { return each.first == function; });
  return pair == kCLibraryReleases.end() ? std::string_view() : pair->second;
}

// Where `word` stands as a word of its own in a name in snake case or camel case.
std::size_t FindWord(const std::string& name, std::string_view word) {
  const std::string lower = model::LowerCase(name);
  const auto is_small = [&name](std::size_t at) {
    return at < name.size() && std::islower(static_cast<unsigned char>(name[at])) != 0;
  };
  std::size_t at = lower.find(word);
  while (at != std::string::npos &&
         ((at != 0 && is_small(at) && name[at - 1] != '_') || is_small(at + word.size())))
    at = lower.find(word, at + 1);
  return at;
}

// `name` with each opposite of `verb` in that word's place, with or without what follows it.
std::vector<std::string> WithOppositeVerbs(const std::string& name, std::string_view verb,
                                           bool keeps_ending) {
  std::vector<std::string> names;
  const std::size_t at = FindWord(name, verb);
  if (at == std::string::npos || (at == 0 && !keeps_ending)) return names;
  for (std::string opposite : {"close", "unref", "free", "destroy", "delete", "cleanup"}) {
    if (opposite == "close" && verb != "open") continue;
    if (name[at] != verb.front())
      opposite.front() = static_cast<char>(std::toupper(opposite.front()));
    names.push_back(name.substr(0, at) + opposite +
                    (keeps_ending ? name.substr(at + verb.size()) : ""));
  }
  return names;
}

// C libraries name their functions in pairs: EVP_MD_CTX_new and EVP_MD_CTX_free, xmlNewDoc and
// xmlFreeDoc, cJSON_CreateObject and cJSON_Delete. Only a function that exists is named.
std::string MatchingRelease(StackNames& names, const model::Frame& constructor) {
  const symbols::ModuleFile* file = names.FileOf(constructor);
  if (file == nullptr) return {};
  for (const bool keeps_ending : {true, false}) {
    for (const std::string_view verb :
         {"new", "create", "open", "alloc", "malloc", "init", "initialize"}) {
      for (const std::string& release :
           WithOppositeVerbs(constructor.function, verb, keeps_ending)) {
        if (names.symbolizer().DefinesFunction(*file, release)) return release;
      }
    }
  }
  return {};
}

// The outermost of the C functions with which the stack starts, or null.
const model::Frame* CalledCFunction(const std::vector<const model::Frame*>& frames) {
  const model::Frame* called = nullptr;
  for (const model::Frame* frame : frames) {
    if (frame->language != model::Language::kNative || model::Contains(frame->function, "(") ||
        frame->module != frames.front()->module)
      break;
    called = frame;
  }
  return called;
}

// If the stack does not tell what the user called, the statement may, unless it has several calls.
std::string_view ReleaseOfCall(SourceText& source, const model::Stack& frames) {
  const model::Frame* caller = model::CallerOfNameless(frames);
  if (caller == nullptr) return ReleaseInCLibrary(model::EntryName(frames));
  std::set<std::string_view> releases;
  for (const SourceText::Token& token : source.Statement(*caller))
    releases.insert(ReleaseInCLibrary(token.text));
  releases.erase(std::string_view());
  return releases.size() == 1 ? *releases.begin() : std::string_view();
}

}  // namespace

std::string AdviceOnRelease(StackNames& names, SourceText& source, const model::Stack& frames) {
  const model::StackOutline outline = model::Outline(frames);
  const auto is_java = [](const model::Frame* frame) {
    return frame->language == model::Language::kJava;
  };
  if (std::any_of(outline.frames.begin(), outline.frames.end(), is_java)) {
    return "It was allocated for Java code. If a Java object owns it, call that object's close(), "
           "as try-with-resources does.";
  }
  const model::Frame* c_function =
      outline.has_user_frames ? CalledCFunction(outline.frames) : nullptr;
  if (const std::string release = c_function == nullptr ? "" : MatchingRelease(names, *c_function);
      !release.empty()) {
    return fmt::format("The function that matches {} is {}. Call it on every path.",
                       c_function->function, release);
  }
  if (model::StartsWith(model::EntryName(frames), "operator new"))
    return "Free the memory on every path, or give it an owner such as std::unique_ptr.";
  // What a library does inside its own functions says nothing of how its user has to release it.
  const bool is_inside_library =
      c_function != nullptr && c_function != outline.frames.back() &&
      (c_function != outline.frames.front() || c_function->module != outline.frames.back()->module);
  const std::string_view release =
      is_inside_library ? std::string_view() : ReleaseOfCall(source, frames);
  return release.empty() ? "" : fmt::format("Release it with {} on every path.", release);
}

}  // namespace leakgate::check
