// Loads one library after another, mostly at the same address and with other frames each time.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <tuple>

namespace {

class Library : public testing::TestWithParam<std::tuple<std::string, std::string, std::string>> {
 protected:
  void SetUp() override {
    const auto& [compiler, level, pointers] = GetParam();
    const std::string path = FRAMES "/" + compiler + "-" + level + "-" + pointers + ".so";
    library_ = dlopen(path.c_str(), RTLD_NOW);
    ASSERT_NE(library_, nullptr) << dlerror();
  }
  void TearDown() override { dlclose(library_); }

  auto Function(const char* name) { return reinterpret_cast<void (*)()>(dlsym(library_, name)); }

 private:
  void* library_ = nullptr;
};
INSTANTIATE_TEST_SUITE_P(, Library,
                         testing::Combine(testing::Values("g++", "clang++"),
                                          testing::Values("O0", "O1", "O2", "O3"),
                                          testing::Values("omit", "no-omit")));

TEST_P(Library, Wanders) {
  Function("Wander")();
  std::thread(Function("Wander")).join();
}

// On a thread that has no wrong guesses behind it.
TEST_P(Library, Rehearses) { std::thread(Function("Rehearse")).join(); }

TEST_P(Library, DropsABlock) { Function("DropBlock")(); }

}  // namespace
