#include "formats/io/run_setup.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "formats/io/environment.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::formats {

std::string MakeScratchFolder() {
  const std::string_view parent = EnvironmentVariable("TMPDIR");
  std::string path =
      std::filesystem::absolute(parent.empty() ? "/tmp" : parent) / "leakgate-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + path);
  }
  return path;
}

std::string WithoutSeparators(const std::string& path, const char* separators,
                              const std::string& link) {
  if (path.find_first_of(separators) == std::string::npos) return path;
  if (link.find_first_of(separators) != std::string::npos) {
    throw model::InputError(
        fmt::format("{}: cannot be passed on, because both it and the temporary folder have one of "
                    "'{}' in their paths. Set TMPDIR",
                    path, separators));
  }
  std::filesystem::create_symlink(path, link);
  return link;
}

// Our library goes first, so that it also hooks a preloaded allocator such as jemalloc.
void PreloadInChildren(const std::string& library, const std::string& scratch_folder) {
  const std::string others(EnvironmentVariable("LD_PRELOAD"));
  const std::string ours = WithoutSeparators(library, " :", scratch_folder + "/libleakgate.so");
  setenv("LD_PRELOAD", (others.empty() ? ours : ours + ":" + others).c_str(), 1);
  // AddressSanitizer would refuse to start behind it. The library gives its functions back to it.
  const std::string_view options = EnvironmentVariable("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS", fmt::format("verify_asan_link_order=0:{}", options).c_str(), 1);
}

}  // namespace leakgate::formats
