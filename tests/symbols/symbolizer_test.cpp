#include "symbols/symbolizer.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>
#include <sstream>

#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "support/process.hpp"
#include "support/temporary_folder.hpp"
#include "symbols/demangle.hpp"

namespace leakgate::symbols {
namespace {

using testing::ElementsAre;

std::string Shell(const std::string& script, const std::string& folder) {
  support::ProcessOptions options;
  options.working_directory = folder;
  const support::ProcessResult result = support::RunProcess({"sh", "-ec", script}, options);
  EXPECT_EQ(result.status, 0) << script << "\n" << result;
  return result.out;
}

std::uint32_t LineMarked(const std::string& mark) {
  std::istringstream source(support::ReadFile(SUBJECT_SOURCE));
  std::uint32_t number = 1;
  for (std::string line; std::getline(source, line) && !model::EndsWith(line, "// " + mark);)
    ++number;
  return number;
}

// subject.cpp, built by `compiler`, and the addresses that it printed.
class Subject {
 public:
  explicit Subject(const std::string& compiler) {
    folder_.Write("src/subject.cpp", support::ReadFile(SUBJECT_SOURCE));
    std::istringstream out(
        Run(compiler + " -fno-optimize-sibling-calls src/subject.cpp -o subject; ./subject"));
    for (std::string line; std::getline(out, line);) {
      std::istringstream words(line);
      std::string label;
      words >> label >> std::hex;
      for (std::uint64_t address = 0; words >> address;) addresses_[label].push_back(address);
    }
  }

  std::string Run(const std::string& script) { return Shell(script, folder_.path()); }
  [[nodiscard]] std::string PathOf(const std::string& name) const { return folder_.PathOf(name); }
  [[nodiscard]] ModuleFile module() const { return {PathOf("subject"), ""}; }
  [[nodiscard]] std::uint64_t Address(const std::string& label) const {
    return addresses_.at(label).at(0);
  }

  [[nodiscard]] model::Stack StackOf(const std::string& label, Symbolizer& symbolizer) const {
    model::Stack stack;
    for (const std::uint64_t address : addresses_.at(label)) {
      for (const model::Frame& frame : symbolizer.Frames(module(), address))
        stack.emplace_back(frame);
    }
    return stack;
  }

  [[nodiscard]] model::Frame Innermost(const std::string& label) const {
    Symbolizer symbolizer;
    return StackOf(label, symbolizer).at(0);
  }

 private:
  support::TemporaryFolder folder_;
  std::map<std::string, std::vector<std::uint64_t>> addresses_;
};

class EveryBuild : public testing::TestWithParam<const char*> {};

TEST_P(EveryBuild, GivesTheSameFunctionsAndLines) {
  const Subject subject(GetParam());
  Symbolizer symbolizer;
  const std::map<std::string, std::string> functions = {
      {"member",
       "store::(anonymous namespace)::Cache::Fill(store::Item const&, unsigned long) const"},
      {"static", "store::Refresh(char const*)"},
      {"template", "void store::Grow<long>(long)"},
      {"lambda", "store::Run(int)::{lambda(int)#1}::operator()(int) const"}};
  for (const auto& [label, function] : functions) {
    const model::Stack stack = subject.StackOf(label, symbolizer);
    ASSERT_GE(stack.size(), 3U);
    EXPECT_EQ(model::BareName(stack[0]->function), model::BareName(function));
    if (label != "lambda") {
      EXPECT_EQ(stack[0]->function, function);
    }
    EXPECT_EQ(stack[0]->file, subject.PathOf("src/subject.cpp"));
    EXPECT_EQ(stack[0]->line, LineMarked(label));
    EXPECT_EQ(stack[0]->inlined, !model::Contains(GetParam(), "-O0"));
    EXPECT_EQ(stack[1]->function, "store::Run(int)");
    EXPECT_THAT(stack[1]->symbol, testing::StartsWith("_ZN5store3RunEi"));
    EXPECT_EQ(stack[1]->file, stack[0]->file);
    EXPECT_EQ(stack[1]->line, LineMarked("calls " + label));
    EXPECT_FALSE(stack[1]->inlined);
    EXPECT_EQ(stack[2]->function, "main");
  }
}

INSTANTIATE_TEST_SUITE_P(
    , EveryBuild,
    testing::Values("g++ -O0 -g", "g++ -O2 -gdwarf-5 -gz", "g++ -O3 -gdwarf-4 -no-pie",
                    "g++ -O2 -g -flto", "g++ -O2 -g -gsplit-dwarf", "clang++ -O0 -g",
                    "clang++ -O2 -gdwarf-5",
                    "clang++ -O3 -gdwarf-4 -ffunction-sections -fuse-ld=lld -Wl,--gc-sections",
                    "clang++ -O2 -g -gsplit-dwarf"));

TEST(Symbolizer, WithoutDebugDataNamesFunctionsAndVariables) {
  Subject subject("g++ -O0");
  const model::Frame frame = subject.Innermost("static");
  EXPECT_EQ(frame.function, "store::Refresh(char const*)");
  EXPECT_EQ(frame.line, 0U);

  Symbolizer symbolizer;
  EXPECT_EQ(symbolizer.VariableName(subject.module(), subject.Address("variable")),
            "store::entries");
  EXPECT_EQ(symbolizer.VariableName(subject.module(), subject.Address("static")), "");
  EXPECT_EQ(symbolizer.ThreadLocalName(subject.module(), 8), "store::per_thread");
}

TEST(Symbolizer, StrippedCodeNeverBorrowsItsNeighboursName) {
  Subject subject("g++ -O0 -rdynamic -s");
  Symbolizer symbolizer;
  const model::Stack stack = subject.StackOf("static", symbolizer);
  EXPECT_EQ(stack[0]->function, "");
  EXPECT_EQ(stack[0]->module, subject.module().path);
  EXPECT_EQ(stack[0]->offset, subject.Address("static"));
  EXPECT_EQ(stack[1]->function, "store::Run(int)");
}

TEST(Symbolizer, FollowsADebugLinkOnlyToTheRightFile) {
  for (const char* id : {"none", "sha1"}) {
    Subject subject(std::string("g++ -O2 -g -Wl,--build-id=") + id);
    subject.Run(
        "mkdir .debug; objcopy --only-keep-debug subject .debug/subject.debug;"
        "objcopy --strip-all --add-gnu-debuglink=.debug/subject.debug subject");
    EXPECT_EQ(subject.Innermost("static").line, LineMarked("static"));
    subject.Run("g++ -O0 -g src/subject.cpp -o .debug/subject.debug");
    EXPECT_EQ(subject.Innermost("static").function, "");
  }
}

TEST(Symbolizer, FindsDebugFilesByBuildIdAndLeavesNoneOpen) {
  Subject subject("g++ -O2 -gdwarf-4 -Wl,--build-id=0xabcdef01");
  subject.Run(
      "cp subject twin; dwz -m shared.debug -M \"$PWD/shared.debug\" subject twin;"
      "mkdir -p root/.build-id/ab; objcopy --only-keep-debug subject "
      "root/.build-id/ab/cdef01.debug;"
      "strip subject");
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = open_files();
  Symbolizer symbolizer;
  symbolizer.AddDebugRoot(subject.PathOf("root"));
  const model::Frame frame = subject.StackOf("static", symbolizer).at(0);
  EXPECT_EQ(frame.function, "store::Refresh(char const*)");
  EXPECT_EQ(frame.line, LineMarked("static"));
  EXPECT_EQ(open_files(), before);
}

TEST(Symbolizer, IgnoresAFileThatWasRebuiltOrRemoved) {
  const Subject subject("g++ -O0 -g -Wl,--build-id=0x0123");
  Symbolizer symbolizer;
  const std::string path = subject.module().path;
  const std::uint64_t address = subject.Address("static");
  EXPECT_EQ(symbolizer.Frames({path, "0123"}, address).at(0)->line, LineMarked("static"));
  for (const ModuleFile& module : {ModuleFile{path, "4567"}, {path + ".gone", ""}, {"/", ""}}) {
    EXPECT_THAT(symbolizer.Frames(module, address),
                ElementsAre(testing::AllOf(testing::Field(&model::Frame::function, ""),
                                           testing::Field(&model::Frame::module, module.path),
                                           testing::Field(&model::Frame::offset, address))));
  }
}

TEST(Symbolizer, SurvivesDamagedFiles) {
  const Subject subject("g++ -O2 -g");
  const std::string whole = support::ReadFile(subject.module().path);
  support::TemporaryFolder folder;
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes = round % 4 == 0 ? whole.substr(0, 1 + random() % whole.size()) : whole;
    for (int flip = 0; flip < 40; ++flip)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    Symbolizer symbolizer;
    const std::uint64_t address = subject.Address("member");
    EXPECT_EQ(symbolizer.Frames({folder.Write("damaged", bytes), ""}, address).back()->offset,
              address);
  }
}

TEST(Demangle, DropsCloneSuffixesAndNothingElse) {
  EXPECT_EQ(Demangle("_ZL4Makei.constprop.0.isra.0"), "Make(int)");
  EXPECT_EQ(Demangle("parse.cold"), "parse");
  EXPECT_EQ(Demangle("buffer.3"), "buffer");
  EXPECT_EQ(Demangle("main.handler"), "main.handler");
  EXPECT_EQ(Demangle("f"), "f");
  EXPECT_EQ(Demangle("_Znot mangled"), "_Znot mangled");
}

}  // namespace
}  // namespace leakgate::symbols
