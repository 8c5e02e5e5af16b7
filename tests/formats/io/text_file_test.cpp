#include "formats/io/text_file.hpp"

#include <gtest/gtest.h>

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
  EXPECT_EQ(NormalizeText("\xFF\xFE\0\0x\0\0\0"s), "x");
  EXPECT_EQ(NormalizeText("\xFF\xFE\x3D\xD8x\0"s), "\xEF\xBF\xBDx");
}

TEST(ReadFileBytes, RefusesAFolderAndAMissingFile) {
  const support::TemporaryFolder folder;
  EXPECT_THROW(ReadFileBytes(folder.path()), model::InputError);
  EXPECT_THROW(ReadFileBytes(folder.PathOf("absent")), model::InputError);
}

}  // namespace
}  // namespace leakgate::formats
