#include "runtime/scan/roots.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "support/process.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::runtime {
namespace {

// patchelf moves the dynamic section, and perhaps the program headers, behind the variables.
TEST(ModuleRoots, HoldTheGlobalsOfAPatchedLibrary) {
  const support::TemporaryFolder folder;
  const std::string library = folder.PathOf("libpatched.so");
  std::filesystem::copy_file(SUBJECTS "/libholding_plugin.so", library);
  ASSERT_EQ(
      support::RunProcess({"patchelf", "--set-rpath", std::string(5000, 'x'), library}).status, 0);
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  ASSERT_NE(handle, nullptr);
  const Address global = AddressOf(reinterpret_cast<void** (*)()>(dlsym(handle, "PluginGlobal"))());

  for (const bool changing : {false, true}) {
    MemoryReader reader(changing);
    MappedVector<Root> roots;
    AddModuleRoots(reader, roots);
    EXPECT_TRUE(std::any_of(roots.begin(), roots.end(),
                            [global](const Root& root) { return root.extent.Contains(global); }));
  }
  dlclose(handle);
}

}  // namespace
}  // namespace leakgate::runtime
