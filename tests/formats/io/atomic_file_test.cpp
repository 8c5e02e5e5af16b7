#include "formats/io/atomic_file.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <string>

#include "model/values/input_error.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::formats {
namespace {

TEST(ReplaceFile, WritesThroughASymbolicLink) {
  support::TemporaryFolder folder;
  const std::string target = folder.Write("target", "old");
  std::filesystem::create_symlink(target, folder.PathOf("link"));
  ReplaceFile(folder.PathOf("link"), "new");
  EXPECT_EQ(support::ReadFile(target), "new");
}

TEST(ReplaceFile, AFailedWriteLeavesTheOldFile) {
  support::TemporaryFolder folder;
  const std::string path = folder.Write("file", "old");
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{10, original.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(ReplaceFile(path, std::string(100, 'x')), model::InputError);
  setrlimit(RLIMIT_FSIZE, &original);
  EXPECT_EQ(support::ReadFile(path), "old");
  EXPECT_EQ(support::ListFiles(folder.path()).size(), 1);
}

}  // namespace
}  // namespace leakgate::formats
