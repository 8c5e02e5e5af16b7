#include "cli/parser.hpp"

#include <gmock/gmock.h>

#include "cli/command.hpp"

namespace leakgate::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct ParserTest : testing::Test {
  ParserTest() {
    parameters.Flag("--tighten", &tighten, "");
    parameters.Option("--format", "F", &format, "").OneOf({"text", "json"});
    parameters.Option("--symbols", "DIR", &symbols, "");
    parameters.Option("-n,--count", "N", &count, "");
    parameters.Option("--interval", "SECONDS", &interval, "");
  }

  std::string ErrorOf(const std::vector<std::string>& arguments) const {
    try {
      ParseArguments(parameters, arguments);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "accepted";
  }

  Parameters parameters;
  bool tighten = false;
  std::string format = "text";
  std::vector<std::string> symbols;
  std::vector<std::string> rest;
  std::uint64_t count = 7;
  double interval = 1;
};

TEST_F(ParserTest, OptionsMayStandBetweenInputs) {
  parameters.Positional("INPUT", &rest, "");
  ASSERT_TRUE(ParseArguments(parameters, {"a", "--symbols", "x", "-", "--symbols=y", "b,c", "-n",
                                          "010", "--tighten", "--", "--odd"}));
  EXPECT_THAT(rest, ElementsAre("a", "-", "b,c", "--odd"));
  EXPECT_THAT(symbols, ElementsAre("x", "y"));
  EXPECT_EQ(count, 10);
  EXPECT_TRUE(tighten);
  EXPECT_EQ(format, "text");
}

TEST_F(ParserTest, BadValuesAreNamed) {
  EXPECT_EQ(ErrorOf({"--format", "xml"}), "--format takes one of text, json, not 'xml'");
  EXPECT_EQ(ErrorOf({"--count=-1"}), "--count takes a whole number, not '-1'");
  EXPECT_THAT(ErrorOf({"--interval", "nan"}), HasSubstr("not 'nan'"));
  EXPECT_EQ(ErrorOf({"--symbols", ""}), "--symbols is empty");
  EXPECT_THAT(ErrorOf({"--tighter"}), HasSubstr("--tighter"));
  parameters.Positional("INPUT", &rest, "");
  EXPECT_EQ(ErrorOf({}), "INPUT is required");
}

TEST_F(ParserTest, HelpNeedsNoOtherArgument) {
  parameters.Positional("INPUT", &rest, "");
  EXPECT_FALSE(ParseArguments(parameters, {"--help"}));
}

TEST_F(ParserTest, TrailingCommandIsUntouched) {
  parameters.trailing_command = &rest;
  ASSERT_TRUE(ParseArguments(parameters, {"-n", "1", "--", "sh", "--help", "[a,b]", "", "--"}));
  EXPECT_THAT(rest, ElementsAre("sh", "--help", "[a,b]", "", "--"));
  ASSERT_TRUE(ParseArguments(parameters, {"-n", "2", "git", "-n", "3", "--", "file"}));
  EXPECT_THAT(rest, ElementsAre("git", "-n", "3", "--", "file"));
  EXPECT_EQ(count, 2);
  EXPECT_EQ(ErrorOf({"--tighter", "--", "sh"}), "unknown option --tighter");
}

}  // namespace
}  // namespace leakgate::cli
