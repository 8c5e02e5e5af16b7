#include "cli/run/ctest_tests.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "cli/child_process.hpp"
#include "formats/inputs/ctest_list.hpp"
#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// Keeps only the arguments that choose the project and the tests. Some others, such as -S and -T,
// would do their work twice.
std::vector<std::string> ListingCommand(const std::vector<std::string>& command) {
  std::vector<std::string> listing = {command.front(), "--show-only=json-v1"};
  for (std::size_t index = 1; index < command.size(); ++index) {
    const std::string& word = command[index];
    const std::string_view flag = model::StartsWith(word, "--")
                                      ? std::string_view(word).substr(0, word.find('='))
                                      : std::string_view(word).substr(0, 2);
    if (!model::IsAnyOf(flag, {"--test-dir", "--preset", "-C", "--build-config", "-R",
                               "--tests-regex", "-E", "--exclude-regex"})) {
      continue;
    }
    listing.push_back(word);
    if (word == flag && index + 1 < command.size()) listing.push_back(command[++index]);
  }
  return listing;
}

}  // namespace

std::vector<formats::CTestEntry> ListCTestTests(const std::string& ctest,
                                                const std::vector<std::string>& command,
                                                const ScratchFolder& scratch) {
  const std::string list = scratch.PathOf("ctest.json");
  const pid_t child = StartChild(ctest, ListingCommand(command), [&list] {
    dup2(open(list.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  });
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) throw model::InputError("`ctest --show-only=json-v1` could not list the tests");
  return formats::ParseCTestList(formats::ReadFileBytes(list));
}

}  // namespace leakgate::cli
