#include "formats/inputs/suppression_reader.hpp"

#include <gtest/gtest.h>

#include "model/values/input_error.hpp"
#include "support/findings.hpp"

namespace leakgate::formats {
namespace {

using model::Directness;
using model::Kind;
using model::Suppressed;
using support::MakeFrame;

model::Stack SampleStack() {
  model::Stack frames = {support::HookFrame("operator new(unsigned long)", "_Znwm"),
                         MakeFrame("ns::Grow(int)", "/src/t.cc", 7, "/lib/libcodec.so"),
                         MakeFrame("ns::Load()", "/src/load.cpp", 20, "/lib/libcodec.so"),
                         support::HookFrame("StartThread"),
                         MakeFrame(""),
                         MakeFrame("__libc_start_call_main", "", 0, "/lib/libc.so.6")};
  frames[1].Edit().inlined = true;
  frames[2].Edit().symbol = "_ZN2ns4LoadEv";
  return frames;
}

model::Suppressions Load(const std::string& text) {
  model::Suppressions suppressions;
  suppressions.Add(ParseSuppressions(text, "leaks.supp"));
  return suppressions;
}

std::string Entry(const std::string& lines) {
  return "{\n  name\n  Memcheck:Leak\n" + lines + "\n}\n";
}

Suppressed Match(const std::string& text, Kind kind = Kind::kLost,
                 Directness directness = Directness::kDirect) {
  return Load(text).Match(SampleStack(), kind, directness);
}

std::string ErrorOf(const std::string& text) {
  try {
    Load(text);
  } catch (const model::InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(SuggestedRule, MatchesItsFunctionAndNoNamesake) {
  const auto matches = [](const std::string& rule, const std::string& function) {
    model::Suppressions suppressions;
    suppressions.Add(ParseSuppressions(rule, "file"));
    return suppressions.Match(support::TestStack({function}), model::Kind::kLost) !=
           model::Suppressed::kNo;
  };
  for (const std::string function : {"void ns::Box<int>::Put<char>()", "Run()::$_0::operator()()",
                                     "ns::(anonymous namespace)::Load()", "Open(int)", "db_open"}) {
    EXPECT_TRUE(matches(model::LsanRuleFor(function), function)) << function;
    for (const char* other : {"File::Open(int)", "OpenAll()", "db_open_v2"})
      EXPECT_FALSE(matches(model::LsanRuleFor(function), other)) << function;
  }
}

TEST(LsanRule, MatchesAPartOfAnyFunctionFileOrModule) {
  for (const char* pattern : {"Grow", "ns::Load()", "^ns::L*()$", "libcodec", "src/*.cpp",
                              "operator new", "*", "t.cc$ignored", "^*Load"}) {
    EXPECT_EQ(Match(std::string("leak:") + pattern), Suppressed::kWithReachable) << pattern;
  }
}

TEST(LsanRule, MissesWhatLeakSanitizerMisses) {
  for (const char* pattern : {"grow", "^Grow", "^ns::Load$", "_ZN2ns4LoadEv", "Gr?w", " Grow",
                              "Grow # note", "t.cc:7", "^/src/t.*c$", "leakgate", "StartThread"}) {
    EXPECT_EQ(Match(std::string("leak:") + pattern), Suppressed::kNo) << pattern;
  }
}

TEST(LsanRule, TheInnermostMatchTakesTheCredit) {
  model::Suppressions suppressions =
      Load("\xEF\xBB\xBF# old\r\n\r\n  leak:Load  \r\nleak:Grow\r\n");
  suppressions.Match(SampleStack(), Kind::kLost);
  const auto unused = suppressions.Unused();
  ASSERT_EQ(unused.size(), 1);
  EXPECT_EQ(unused[0].text, "leak:Load");
  EXPECT_EQ(unused[0].line, 3);
}

TEST(ValgrindRule, MatchesAPrefixOfTheStack) {
  for (const char* lines :
       {"fun:_Znwm", "fun:_Znw?\nfun:Grow\nfun:_ZN2ns4Load*", "...\nobj:*/libcodec.so",
        "fun:*\nsrc:t.cc:7\nsrc:load.*", "obj:*/vgpreload_memcheck-amd64-linux.so\nfun:Grow",
        "...\nfun:_ZN2ns4LoadEv\nfun:???\nfun:(below main)\n..."}) {
    EXPECT_EQ(Match(Entry(lines)), Suppressed::kWithReachable) << lines;
  }
}

TEST(ValgrindRule, MissesWhatValgrindMisses) {
  for (const char* lines :
       {"fun:Grow", "fun:_Znw", "...\nfun:ns::Load*", "...\nobj:libcodec.so",
        "fun:*\nfun:_ZN2ns4LoadEv", "fun:*\nsrc:t.cc:8", "...\nfun:(below main)\nfun:*"}) {
    EXPECT_EQ(Match(Entry(lines)), Suppressed::kNo) << lines;
  }
}

TEST(ValgrindRule, MayListWhatGlibcInlined) {
  const model::Stack frames = {support::HookFrame(),
                               MakeFrame("getaddrinfo", "", 0, "/lib/libc.so.6"),
                               MakeFrame("Resolve")};
  EXPECT_EQ(Load(Entry("fun:malloc\nfun:gaih_inet\nfun:getaddrinfo@@GLIBC_2.2.5\nfun:Resolve"))
                .Match(frames, Kind::kLost),
            Suppressed::kWithReachable);
  for (const char* lines :
       {"fun:malloc\nfun:gaih_inet", "fun:malloc\nfun:other\nfun:*", "fun:malloc\nfun:Resolve"}) {
    EXPECT_EQ(Load(Entry(lines)).Match(frames, Kind::kLost), Suppressed::kNo) << lines;
  }
}

TEST(ValgrindRule, KnowsAlignedAllocAsMemalign) {
  EXPECT_EQ(Load(Entry("fun:memalign")).Match({support::HookFrame("aligned_alloc")}, Kind::kLost),
            Suppressed::kWithReachable);
}

TEST(ValgrindRule, HonoursLeakKinds) {
  const std::string reachable = Entry("match-leak-kinds: reachable\nfun:_Znwm");
  EXPECT_EQ(Match(reachable), Suppressed::kNo);
  EXPECT_EQ(Match(reachable, Kind::kRetained), Suppressed::kWithReachable);
  const std::string definite = Entry("match-leak-kinds: definite,possible\nfun:_Znwm");
  EXPECT_EQ(Match(definite), Suppressed::kWithReachable);
  EXPECT_EQ(Match(definite, Kind::kLost, Directness::kIndirect), Suppressed::kNo);
  EXPECT_EQ(Match(Entry("fun:_Znwm"), Kind::kLost, Directness::kIndirect), Suppressed::kBlockOnly);
  EXPECT_EQ(Match(Entry("match-leak-kinds: none\nfun:_Znwm")), Suppressed::kNo);
}

TEST(ValgrindFile, SkipsOtherKindsAndTools) {
  EXPECT_TRUE(
      Load("{\na\nMemcheck:Param\nwrite(buf)\nfun:*\n}\n{\nb\nmemcheck:Leak\nfun:*\n}\n").empty());
  EXPECT_FALSE(Load("{\nleak: a name\nHelgrind,Memcheck:Leak\n# why\nfun:*\n}").empty());
}

TEST(SuppressionFile, AnErrorNamesTheLine) {
  EXPECT_EQ(
      ErrorOf("leak:a\nrace:b"),
      "leaks.supp:2: expected 'leak:PATTERN', or '{' to open a Valgrind entry, but found 'race:b'");
  EXPECT_EQ(ErrorOf("\n{\nname\nMemcheck:Leak\nfun:a\n"),
            "leaks.supp:2: this entry has no closing '}'");
  for (const char* lines : {"function:a", "match-leak-kinds: lost\nfun:a", "src:a.c:x"}) {
    EXPECT_EQ(ErrorOf(Entry(lines)).substr(0, 13), "leaks.supp:4:") << lines;
  }
  for (const std::string empty : {"leak:", "leak:^", "leak:  \r"}) {
    EXPECT_EQ(ErrorOf("leak:a\n" + empty).substr(0, 32), "leaks.supp:2: expected a pattern");
  }
  EXPECT_EQ(ErrorOf(Entry("...")).substr(0, 13), "leaks.supp:5:");
  EXPECT_EQ(ErrorOf("{\nname\nMemcheck:Leek\nfun:a\n}").substr(0, 13), "leaks.supp:3:");
  EXPECT_EQ(ErrorOf("{\nMemcheck:Leak\nfun:a\nfun:b\n}").substr(0, 13), "leaks.supp:3:");
}

}  // namespace
}  // namespace leakgate::formats
