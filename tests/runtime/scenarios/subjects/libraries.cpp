// Calls the libraries that hooks_test.cpp preloads.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace {

void Call(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  ASSERT_NE(function, nullptr);
  reinterpret_cast<void (*)()>(function)();
}

TEST(Early, Table) { Call("KeepInTable"); }

TEST(Early, Fork) {
  Call("StartWorker");
  EXPECT_EXIT(std::_Exit(0), testing::ExitedWithCode(0), "");
}

TEST(Wrapping, Keeps) { Call("KeepInGlobal"); }
TEST(Wrapping, Loses) { Call("LoseBlock"); }

}  // namespace
