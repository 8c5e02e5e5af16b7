// Most systems lack glibc's debug data, so its local functions have no names there.
#include <dlfcn.h>

#include <filesystem>

#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

class BareCLibrary : public testing::Test {
 protected:
  // No debug file matches a copy with another build id.
  void SetUp() override {
    Dl_info library{};
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library), 0);
    std::string bytes = support::ReadFile(library.dli_fname);
    const std::string note("\4\0\0\0\24\0\0\0\3\0\0\0GNU\0", 16);
    ASSERT_NE(bytes.find(note), std::string::npos);
    ++bytes[bytes.find(note) + note.size()];
    library_path_ = std::filesystem::path(folder_.Write("libc.so.6", bytes)).parent_path();
  }

  support::TemporaryFolder folder_;
  std::string library_path_;
};

TEST_F(BareCLibrary, NoReleaseIsGuessed) {
  const support::ProcessResult result = RunOne("why_test", "Advice.ForADirectory:Advice.ForAStream",
                                               {{"LD_LIBRARY_PATH", library_path_}});
  EXPECT_TRUE(Shows(result, 1, {"from malloc", "opendir(", "fopen("}));
  EXPECT_EQ(Occurrences(result.out, "Release it with"), 0U);
}

TEST_F(BareCLibrary, ItsOwnCopiesOfStringsAreNotRetained) {
  EXPECT_TRUE(Shows(RunOne("kinds_scenarios", "RetainedPasses.FirstUseOfTheCLibrary",
                           {{"LD_LIBRARY_PATH", library_path_}, {"LEAKGATE_FAIL_ON", "retained"}}),
                    0, {"1 test checked, 0 leaking"}));
}

}  // namespace
}  // namespace leakgate::scenarios
