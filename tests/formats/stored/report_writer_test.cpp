#include "formats/stored/report_writer.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <string>

#include "formats/io/this_process.hpp"
#include "formats/stored/report_json.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/input_error.hpp"
#include "support/findings.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::formats {
namespace {

using model::ScopeKind;
using support::MakeFinding;
using support::MakeTest;
using testing::HasSubstr;
using testing::ThrowsMessage;

class StoredReport : public testing::Test {
 protected:
  [[nodiscard]] std::string Bytes() const { return support::ReadFile(writer_.path()); }
  [[nodiscard]] model::Report Read() const { return ParseReport(Bytes(), "report.json"); }

  support::TemporaryFolder folder_;
  ReportWriter writer_{folder_.PathOf("new/folder"), DescribeThisProcess()};
};

TEST_F(StoredReport, IsWholeAfterEveryEvent) {
  EXPECT_EQ(Read().process.pid, getpid());
  writer_.ScopeStarted(ScopeKind::kSuite, "Suite");
  const std::string long_name = "Suite." + std::string(500, 'x');
  writer_.ScopeStarted(ScopeKind::kTest, long_name);
  EXPECT_EQ(Read().running, long_name);
  writer_.ScopeFinished(MakeTest(long_name, {MakeFinding("Parse", 8)}));
  EXPECT_EQ(Read().running, "Suite (suite)");
  EXPECT_EQ(Read().scopes.at(0).findings.size(), 1);
  EXPECT_FALSE(Read().finished);
  writer_.ScopeStarted(ScopeKind::kTest, long_name);
  writer_.Finish();
  EXPECT_TRUE(Read().finished);
}

TEST_F(StoredReport, KeepsEveryField) {
  model::ScopeResult scope =
      MakeTest("A.\"<%\n", {MakeFinding("Parse", UINT64_MAX, 3, model::Kind::kGrowing)});
  scope.round = 2;
  scope.left_early = scope.lost_later = true;
  scope.limits = {5, 6, {model::Kind::kFd}};
  scope.allocations = {{7, 8}, 9};
  model::Finding& finding = scope.findings[0];
  finding.indirect = {1, 2};
  finding.notes = {"A note."};
  finding.holders = {{"a global", support::TestStack({"Grow()"})}};
  finding.frames[1].Edit().language = model::Language::kJava;
  finding.frames[1].Edit().inlined = true;
  finding.frames[1].Edit().offset = 77;
  writer_.ScopeFinished(scope);
  const model::ScopeResult read = Read().scopes.at(0);
  const auto json_of = [](const model::ScopeResult& result) {
    std::string json;
    WriteScopeJson(result, [&json](const std::string& piece) { json += piece; });
    return json;
  };
  EXPECT_EQ(json_of(read), json_of(scope));
  EXPECT_EQ(read.name, scope.name);
  EXPECT_EQ(read.findings[0].total.bytes, UINT64_MAX);
}

TEST_F(StoredReport, ReplacesInvalidUtf8) {
  writer_.ScopeFinished(MakeTest("A.\xFF"));
  EXPECT_EQ(Read().scopes.at(0).name, "A.\xEF\xBF\xBD");
}

TEST_F(StoredReport, AForkedChildWritesNothing) {
  const pid_t child = fork();
  if (child == 0) {
    writer_.Finish();
    _exit(0);
  }
  ASSERT_EQ(waitpid(child, nullptr, 0), child);
  EXPECT_FALSE(Read().finished);
}

TEST_F(StoredReport, AFailedWriteIsAnErrorAndStaysOnRecord) {
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit full{Bytes().size() + 100, original.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &full);
  EXPECT_THROW(writer_.ScopeFinished(MakeTest("A.B", {MakeFinding("Parse", 8)})),
               model::InputError);
  setrlimit(RLIMIT_FSIZE, &original);
  writer_.Finish();
  EXPECT_THAT(Read().error, HasSubstr("could not be written"));
}

TEST_F(StoredReport, AFolderThatCannotBeMadeIsAnError) {
  EXPECT_THAT([this] { ReportWriter(writer_.path() + "/below", {}); },
              ThrowsMessage<model::InputError>(HasSubstr("Not a directory")));
}

TEST_F(StoredReport, NoCutOfItReads) {
  writer_.ScopeFinished(MakeTest("A.B", {MakeFinding("Parse", 8)}));
  writer_.Finish();
  const std::string bytes = Bytes();
  for (std::size_t size = 0; size < bytes.rfind('}'); ++size) {
    EXPECT_THROW(ParseReport(bytes.substr(0, size), "cut"), model::InputError) << size;
  }
}

}  // namespace
}  // namespace leakgate::formats
