// Loads LIBRARY as JNA does: from a copy under a random name, which it deletes at once.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

namespace fs = std::filesystem;

const char* Library() {
  const char* path = std::getenv("LIBRARY");
  return path == nullptr ? "" : path;
}

void CallAndUnload(const std::string& path, bool deletes) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  if (deletes) fs::remove(path);
  reinterpret_cast<void (*)()>(dlsym(library, "OpenDatabase"))();
  dlclose(library);
}

TEST(Library, Unpacked) {
  std::string path = fs::temp_directory_path() / "unpacked-XXXXXX";
  close(mkstemp(path.data()));
  fs::copy_file(Library(), path, fs::copy_options::overwrite_existing);
  CallAndUnload(path, true);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) EXPECT_EQ(line.find(path), std::string::npos);
}

TEST(Library, InPlace) { CallAndUnload(Library(), false); }

}  // namespace
