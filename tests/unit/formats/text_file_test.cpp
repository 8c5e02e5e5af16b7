#include "formats/io/text_file.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "formats/io/atomic_file.hpp"
#include "model/values/input_error.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::formats {
namespace {

using namespace std::string_literals;

TEST(NormalizeText, UnifiesLineEndsAndDropsMarks) {
  EXPECT_EQ(NormalizeText("\xEF\xBB\xBFone\r\ntwo\r\xEF\xBB\xBFthree\n"), "one\ntwo\nthree\n");
  EXPECT_EQ(NormalizeText(""), "");
}

TEST(NormalizeText, ConvertsWideText) {
  EXPECT_EQ(NormalizeText("\xFF\xFEx\0\xE9\0\r\0\n\0"s), "x\xC3\xA9\n");
  EXPECT_EQ(NormalizeText("\xFE\xFF\0x\xD8\x3D\xDE\x00"s), "x\xF0\x9F\x98\x80");
  EXPECT_EQ(NormalizeText("x\0y\0"s), "xy");
  EXPECT_EQ(NormalizeText("\xFF\xFE\0\0x\0\0\0"s), "x");
  EXPECT_EQ(NormalizeText("\xFF\xFE\x3D\xD8x\0"s), "\xEF\xBF\xBDx");
}

TEST(ReadFileBytes, RefusesAFolderAndAMissingFile) {
  const support::TemporaryFolder folder;
  EXPECT_THROW(ReadFileBytes(folder.path()), model::InputError);
  EXPECT_THROW(ReadFileBytes(folder.PathOf("absent")), model::InputError);
}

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
