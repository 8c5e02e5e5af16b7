#include "check/explain/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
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

}  // namespace

std::string AdviceOnRelease(const model::Stack& frames) {
  const model::StackOutline outline = model::Outline(frames);
  const auto is_java = [](const model::Frame* frame) {
    return frame->language == model::Language::kJava;
  };
  if (std::any_of(outline.frames.begin(), outline.frames.end(), is_java)) {
    return "It was allocated for Java code. If a Java object owns it, call that object's close(), "
           "as try-with-resources does.";
  }
  // What a library calls says nothing of how its user has to release the result.
  if (outline.has_user_frames && model::LooksLikeLibrary(*outline.frames.front(), nullptr))
    return {};
  const std::string entry = model::EntryName(frames);
  if (model::StartsWith(entry, "operator new"))
    return "Free the memory on every path, or give it an owner such as std::unique_ptr.";
  for (const auto& [function, release] : kCLibraryReleases) {
    if (function == entry) return fmt::format("Release it with {} on every path.", release);
  }
  return {};
}

}  // namespace leakgate::check
