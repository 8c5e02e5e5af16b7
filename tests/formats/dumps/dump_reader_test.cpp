#include "formats/dumps/dump_reader.hpp"

#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <functional>
#include <map>
#include <random>
#include <sstream>

#include "formats/dumps/limits.hpp"
#include "formats/dumps/stack_table.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::formats {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Sample(const std::string& name) {
  return support::ReadFile(SAMPLES "/" + name + ".txt");
}

model::Dump Read(const std::string& text, const ReadOptions& options = {}) {
  static support::TemporaryFolder folder;
  TextStream input(folder.Write("dump", text));
  unlink(folder.PathOf("dump").c_str());  // Some file systems flush a file that is overwritten.
  return ReadDump(input, options);
}

// "bytes/blocks" of each group.
std::vector<std::string> Sizes(const model::Dump& dump) {
  std::vector<std::string> sizes;
  sizes.reserve(dump.profile.groups.size());
  for (const model::Group& group : dump.profile.groups) {
    sizes.push_back(std::to_string(group.in_use.bytes) + "/" + std::to_string(group.in_use.blocks));
  }
  return sizes;
}

std::uint64_t TotalBytes(const model::Dump& dump) {
  std::uint64_t total = 0;
  for (const model::Group& group : dump.profile.groups) total += group.in_use.bytes;
  return total;
}

std::string Everything(const model::Dump& dump) {
  std::ostringstream text;
  for (const model::Group& group : dump.profile.groups) {
    text << '\n'
         << group.in_use.bytes << ' ' << group.in_use.blocks << ' ' << group.allocated.bytes;
    for (const std::uint32_t frame : group.frames) {
      if (dump.locations.empty()) {
        text << ' ' << dump.profile.frames[frame].function;
      } else {
        text << ' ' << dump.locations[frame].address << dump.locations[frame].function;
      }
    }
  }
  for (const model::DumpedMapping& mapping : dump.mappings)
    text << '\n' << mapping.start << mapping.path;
  for (const std::string& warning : dump.profile.warnings) text << '\n' << warning;
  return text.str();
}

std::string Refusal(const std::string& text) {
  try {
    Read(text);
  } catch (const model::InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  model::ReplaceAll(text, from, to);
  return text;
}

std::string Gzipped(const std::string& text) {
  const support::TemporaryFolder folder;
  gzFile file = gzopen(folder.PathOf("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return support::ReadFile(folder.PathOf("packed"));
}

std::string Wide(const std::string& ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string Prefixed(const std::string& text, const std::function<std::string(int)>& prefix) {
  std::string result;
  int number = 0;
  for (const std::string_view line : model::Split(text, '\n'))
    result.append(prefix(++number)).append(line) += '\n';
  return result;
}

TEST(Aix, CombinesEqualStacksAndKeepsUnnamedCallersApart) {
  const model::Dump dump = Read(Sample("aix"));
  EXPECT_THAT(Sizes(dump), ElementsAre("16/1", "768/2", "512/1"));
  EXPECT_EQ(dump.locations[dump.profile.groups[1].frames[1]].function, "Java_demo_Codec_encode");
  EXPECT_EQ(dump.locations[dump.profile.groups[1].frames[2]].function, "");
  EXPECT_THAT(dump.profile.warnings, IsEmpty());
}

TEST(Aix, SkipsTheFirstAllocationsWhetherTheyCountFromZeroOrOne) {
  ReadOptions options;
  options.skip_first = 2;
  EXPECT_THAT(Sizes(Read(Sample("aix"), options)), ElementsAre("512/1", "256/1"));
  EXPECT_THAT(Sizes(Read(Replaced(Sample("aix"), "#0", "#1"), options)), ElementsAre("256/1"));
}

TEST(Aix, WarnsOfUnknownLinesAndOfStacksInReverse) {
  EXPECT_THAT(
      Read(Replaced(Sample("aix"), "size: 0x10\n", "size: 0x10\nSequence: 7\n")).profile.warnings,
      ElementsAre(HasSubstr("dump:5: skipped 1 unknown line")));
  EXPECT_THAT(
      Read("Allocation #1: 0x1\nAllocation size: 0x8\n0x10 main\n0x20 malloc\n").profile.warnings,
      ElementsAre(HasSubstr("the allocator is the last frame")));
}

TEST(Android, MultipliesSizeByCountAndReadsNames) {
  const model::Dump dump = Read(Sample("android"));
  EXPECT_THAT(Sizes(dump), ElementsAre("4000/4", "1000/2"));
  EXPECT_FALSE(dump.has_return_addresses);
  const std::vector<std::uint32_t>& frames = dump.profile.groups[1].frames;
  EXPECT_EQ(dump.locations[frames[0]].function, "Pool::Grow()::{lambda()#1}::operator()() const");
  EXPECT_EQ(dump.locations[frames[0]].module_offset, 0x1200U);
  EXPECT_EQ(dump.locations[frames[1]].function, "operator\"\" _kb(unsigned long long)");
}

TEST(Android, SeparatesTheZygotesBlocksOnRequest) {
  ReadOptions options;
  options.zygote = Zygote::kExclude;
  const model::Dump app = Read(Sample("android"), options);
  EXPECT_THAT(Sizes(app), ElementsAre("4000/4"));
  EXPECT_THAT(app.profile.warnings, IsEmpty());
  EXPECT_THAT(Read(Replaced(Sample("android"), "z 1", "z 0"), options).profile.warnings,
              ElementsAre(HasSubstr("leaves nothing")));
  options.zygote = Zygote::kOnly;
  EXPECT_THAT(Sizes(Read(Sample("android"), options)), ElementsAre("1000/2"));
}

TEST(Android, TheTotalDecidesWhatNumMeansInVersionOne) {
  const auto read = [](const std::string& version, const std::string& total,
                       const std::string& num) {
    return Read("Android Native Heap Dump v" + version + "\nTotal memory: " + total +
                "\nz 1 sz 100 num 2 bt 10 20\nz 1 sz 10 num " + num + " bt 10 20 30\nMAPS\nEND\n");
  };
  EXPECT_THAT(Sizes(read("1.0", "230", "3")), ElementsAre("200/2", "30/3"));
  EXPECT_THAT(Sizes(read("1.0", "110", "3")), ElementsAre("100/1", "10/1"));
  EXPECT_THAT(Sizes(read("1.1", "110", "3")), ElementsAre("200/2", "30/3"));
  // Records are missing, so only the stacks' depths can tell.
  EXPECT_THAT(Sizes(read("1.0", "9999", "3")), ElementsAre("100/1", "10/1"));
  EXPECT_THAT(read("1.0", "9999", "3").profile.warnings, Contains(HasSubstr("Android 7")));
  EXPECT_THAT(Sizes(read("1.0", "9999", "4")), ElementsAre("200/2", "40/4"));
}

TEST(Gperftools, ReadsBothPairsTheFootprintAndTheMaps) {
  const model::Dump dump = Read(Sample("gperftools"));
  EXPECT_THAT(Sizes(dump), ElementsAre("4000/2", "100/1", "0/0", "100/2"));
  EXPECT_TRUE(dump.profile.has_allocated);
  EXPECT_EQ(dump.profile.groups[1].allocated.bytes, 900U);
  EXPECT_THAT(dump.profile.groups[3].frames, IsEmpty());
  EXPECT_EQ(dump.profile.footprint, 65536U);
  EXPECT_EQ(dump.mappings.at(0).path, "/opt/my app/server");
  EXPECT_EQ(dump.mappings.at(1).file_offset, 0x26000U);
}

// 1 / (1 - e^-1) is 1.58198, and 1 / (1 - e^-0.5) is 2.54149.
TEST(Gperftools, UnsamplesEachRecordBeforeGrouping) {
  const auto sizes = [](const std::string& kind, bool unsample = true) {
    ReadOptions options;
    options.unsample = unsample;
    return Sizes(Read("heap profile: 30: 20000 [30: 20000] @ " + kind +
                          "\n10: 10000 [10: 10000] @ 0x1\n20: 10000 [20: 10000] @ 0x01\n",
                      options));
  };
  for (const char* kind : {"heap_v2/1000", "heapz_v2/1000", "heap/2000"})
    EXPECT_THAT(sizes(kind), ElementsAre("41233/65")) << kind;
  for (const char* kind : {"heap", "growthz", "heap_v2/1"})
    EXPECT_THAT(sizes(kind), ElementsAre("20000/30")) << kind;
  EXPECT_THAT(sizes("heap_v2/1000", false), ElementsAre("20000/30"));
}

TEST(Gperftools, GroupsAsASimpleMapDoes) {
  std::mt19937 random(1);
  std::map<Addresses, std::uint64_t> expected;
  std::ostringstream text;
  text << "heap profile: 0: 0 [0: 0] @ heapprofile\n";
  for (int record = 0; record < 20000; ++record) {
    Addresses stack(random() % 7);
    const std::uint64_t bytes = random();
    text << std::dec << "1: " << bytes << " [0: 0] @" << std::hex;
    for (std::uint64_t& address : stack) text << " 0x" << (address = (random() % 5) << 40U);
    text << "\r\n";
    expected[stack] += bytes;
  }
  const model::Dump dump = Read(Gzipped(Wide(text.str(), false)));
  std::map<Addresses, std::uint64_t> found;
  for (const model::Group& group : dump.profile.groups) {
    Addresses stack;
    for (const std::uint32_t frame : group.frames) stack.push_back(dump.locations[frame].address);
    EXPECT_TRUE(found.emplace(stack, group.in_use.bytes).second);
  }
  EXPECT_EQ(found, expected);
}

TEST(Jemalloc, CountsEachStackOnceAndReadsShortMaps) {
  const model::Dump dump = Read(Sample("jemalloc"));
  EXPECT_THAT(Sizes(dump), ElementsAre("1212696/1", "1572912/49153"));
  EXPECT_FALSE(dump.profile.has_allocated);
  EXPECT_EQ(dump.mappings.at(0).path, "/srv/bin/server");
  EXPECT_EQ(dump.mappings.at(0).file_offset, 0x1000U);
  EXPECT_EQ(dump.mappings.at(0).build_id, "0123abcd0123abcd");
}

TEST(Ps, ReadsSizesAndCommandsAndPassesOverZombies) {
  EXPECT_THAT(Read(Sample("ps")).profile.processes,
              ElementsAre(testing::FieldsAre(1U, "/etc/init", 716800U, 573440U, 716800U),
                          testing::FieldsAre(520310U, "java -jar shop.jar", 93388800U, 90112000U,
                                             93388800U)));
}

TEST(Svmon, SumsPrivateSegmentsByTheirPageSize) {
  EXPECT_THAT(Read(Sample("svmon")).profile.processes,
              ElementsAre(testing::FieldsAre(520310U, "java", 10U * 65536 + 530 * 4096,
                                             2440U * 4096, 2450U * 4096)));
  EXPECT_THAT(Sizes(Read(Replaced(Sample("svmon"), "Unit: page", "Unit: KB"))),
              ElementsAre("552960/1"));
  EXPECT_THAT(Sizes(Read("Unit: auto\nPid Command Inuse Pin Pgsp Virtual\n7 my app 2M 0K 0K 2M\n"
                         "Vsid Esid Type Description Inuse Pin Pgsp Virtual\na1 2 work process "
                         "private 1M 0K 0K 1.50M\n")),
              ElementsAre("1572864/1"));
}

TEST(Svmon, UsesTheLastRoundOfARepeatedCapture) {
  const model::Dump dump =
      Read(Sample("svmon") + Replaced(Sample("svmon"), "20     500", "20     501"));
  EXPECT_EQ(TotalBytes(dump), TotalBytes(Read(Sample("svmon"))) + 4096);
  EXPECT_THAT(dump.profile.warnings, ElementsAre(HasSubstr("several rounds")));
}

TEST(ClassHistogram, SpellsClassesAsTheSourceDoes) {
  EXPECT_EQ(Everything(Read(Sample("histogram"))),
            "\n10400 10 0 byte[]\n120 3 0 java.lang.String[][]\n80 5 0 shop.Cart$Item"
            "\n16 1 0 shop.Cart$$Lambda$1");
}

TEST(NativeMemoryTracking, CallSitesTakeTheirBytesOutOfTheirCategory) {
  EXPECT_EQ(Everything(Read(Sample("nmt"))),
            "\n921600 9 0 Unsafe_AllocateMemory0  Other\n102400 0 0 Thread::call_run() Thread"
            "\n10485760 0 0 Java Heap\n102400 3 0 Other\n0 0 0 Thread");
  EXPECT_THAT(Refusal("42:\nNative memory tracking is not enabled\n"),
              HasSubstr("-XX:NativeMemoryTracking"));
}

TEST(NativeMemoryTracking, ADiffGivesItsCurrentSizes) {
  const model::Dump dump = Read(
      "Total: reserved=900KB +4KB, committed=100KB +4KB\n"
      "-    Class (reserved=900KB +4KB, committed=100KB +4KB)\n"
      "           (malloc=20KB +4KB #7 +2)\n"
      "          : (  Metadata)\n"
      "           (    used=70KB)\n"
      "-    Code (reserved=0KB, committed=0KB)\n");
  EXPECT_THAT(Everything(dump), HasSubstr("102400 7 0 Class"));
  EXPECT_THAT(dump.profile.warnings, IsEmpty());
}

TEST(NativeMemoryTracking, SizesInGigabytesDrawAWarning) {
  EXPECT_THAT(Read("Total: reserved=7GB, committed=0GB\n"
                   "-    Java Heap (reserved=6GB, committed=0GB)\n")
                  .profile.warnings,
              ElementsAre(HasSubstr("rounded to whole gigabytes")));
}

std::string Hprof(const std::string& name) {
  return support::ReadFile(SAMPLES "/../hprof/" + name + ".hprof");
}

TEST(Hprof, ReadsIdsOfBothSizesAndObjectsThatComeBeforeTheirClass) {
  for (const char* name : {"ids_of_4", "ids_of_8"}) {
    const std::string groups = Everything(Read(Hprof(name)));
    EXPECT_THAT(groups, HasSubstr(" 2 0 Node static Node.HEAD\n"));
    EXPECT_THAT(groups, HasSubstr(" 1 0 Node Node.run (local variable)"));
    EXPECT_THAT(groups, HasSubstr(" 1 0 java.lang.ref.Reference static Node.item"));
    EXPECT_THAT(groups, HasSubstr("32 1 0 byte[] (no strong path)"));
  }
}

TEST(Hprof, ACutAnywhereIsSaidAndDamageIsRefused) {
  const std::string whole = Hprof("ids_of_8");
  for (std::size_t size = sizeof "JAVA PROFILE"; size < whole.size(); ++size) {
    const std::string cut = whole.substr(0, size);
    const std::string refusal = Refusal(cut);
    EXPECT_THAT(refusal == "accepted" ? Everything(Read(cut)) : refusal, HasSubstr("cut short"));
  }
  EXPECT_THAT(Refusal(std::string(whole).replace(31, 1, "x")),
              HasSubstr("damaged before byte 40: a record has the unknown tag 120"));
  EXPECT_THAT(Refusal(Replaced(whole, "1.0.2", "1.0.3")), HasSubstr("Android"));
}

class EveryFormat : public testing::TestWithParam<const char*> {};

TEST_P(EveryFormat, ReadsTheSameHoweverItWasSavedOrPasted) {
  const std::string clean = Sample(GetParam());
  const std::map<std::string, std::string> variants = {
      {"CRLF", Replaced(clean, "\n", "\r\n")},
      {"CR", Replaced(clean, "\n", "\r")},
      {"adb", Replaced(clean, "\n", "\r\r\n")},
      {"double-spaced", Replaced(clean, "\n", " \n\n")},
      {"no final line end", clean.substr(0, clean.size() - 1)},
      {"BOM", "\xEF\xBB\xBF" + clean},
      {"UTF-16LE", "\xFF\xFE" + Wide(clean, false)},
      {"UTF-16BE", "\xFE\xFF" + Wide(clean, true)},
      {"gzip", Gzipped(clean)},
      {"gzip in two members", Gzipped(clean.substr(0, 99)) + Gzipped(clean.substr(99))},
      {"no-break spaces", Replaced(clean, " ", "\u00a0")},
      {"Latin-1 no-break spaces", Replaced(clean, " ", "\xA0")},
      {"padded with NUL", Replaced(clean, "\n", std::string("\0\n", 2))},
      {"indented", Prefixed(clean, [](int) { return " \t "; })},
      {"quoted", Prefixed(clean, [](int) { return "> "; })},
      {"coloured", Prefixed(clean, [](int) { return "\x1b[0;32m"; })},
      {"time stamps",
       Prefixed(clean, [](int n) { return "09:15:" + std::to_string(n) + " I heap: "; })},
      {"log lines",
       "$ cat dump\n12:00:01 [main] starting\n```\n" + clean + "```\n12:00:09 [main] done\n$ "},
  };
  const std::string expected = Everything(Read(clean));
  EXPECT_THAT(Read(clean).profile.warnings, IsEmpty());
  for (const auto& [name, text] : variants) EXPECT_EQ(Everything(Read(text)), expected) << name;
}

TEST_P(EveryFormat, ACutAnywhereGivesWhatIsLeftAndSaysSo) {
  const std::string whole = Sample(GetParam());
  const std::string format = GetParam();
  const std::uint64_t total = TotalBytes(Read(whole));
  // A capture needs one whole process, and a dump only its opening line.
  const std::map<std::string, std::string> first_words = {
      {"ps", "init"}, {"svmon", "java"}, {"histogram", "num"}, {"nmt", "Heap"}};
  const std::size_t least = first_words.count(format) != 0 ? whole.find(first_words.at(format)) : 0;
  for (std::size_t size = whole.find('\n', least); size < whole.size(); ++size) {
    const std::string text = whole.substr(0, size);
    model::Dump dump;
    ASSERT_NO_THROW(dump = Read(text)) << text;
    if (format != "svmon") {
      EXPECT_LE(TotalBytes(dump), total) << text;
    }
    // Without a total at the top, a cut between two records cannot show.
    const bool states_total = format != "aix" && format != "ps";
    if (states_total && TotalBytes(dump) != total) {
      EXPECT_THAT(dump.profile.warnings, testing::Not(IsEmpty())) << text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryFormat,
                         testing::Values("aix", "android", "gperftools", "histogram", "jemalloc",
                                         "nmt", "ps", "svmon"));

TEST(Pasted, StacksMayBeWrappedAtAnyColumn) {
  for (const char* format : {"android", "gperftools", "jemalloc"}) {
    const std::string clean = Sample(format);
    for (std::size_t width = 52; width < 90; ++width) {
      std::string wrapped;
      for (std::string_view line : model::Split(clean, '\n')) {
        const bool is_stack = model::Contains(line, "@ 0x") || model::Contains(line, " bt ");
        for (; is_stack && line.size() > width; line.remove_prefix(width))
          wrapped.append(line.substr(0, width)) += '\n';
        wrapped.append(line) += '\n';
      }
      EXPECT_EQ(Everything(Read(wrapped)), Everything(Read(clean))) << wrapped;
    }
  }
}

TEST(Pasted, ALogLineAmongTheRecordsIsSkippedOnlyIfNoBytesAreMissing) {
  const std::string record =
      "     1:      100 [     3:      900] @ 0x55d000001234 0x55d000001310\n";
  EXPECT_THAT(Read(Replaced(Sample("gperftools"), record, "tick\n" + record)).profile.warnings,
              ElementsAre(HasSubstr("dump:4: skipped 1 unknown line")));
  EXPECT_THAT(Refusal(Replaced(Sample("gperftools"), record, "tick\n")),
              HasSubstr("dump:4: expected a record"));
}

TEST(Cut, TheWarningNamesTheShortfall) {
  const auto warnings = [](const std::string& format, const std::string& end) {
    const std::string whole = Sample(format);
    return Read(whole.substr(0, whole.rfind(end))).profile.warnings;
  };
  EXPECT_THAT(warnings("gperftools", "     1:"), ElementsAre(HasSubstr("200 bytes missing")));
  EXPECT_THAT(warnings("android", "z 1"),
              ElementsAre(HasSubstr("1,000 bytes missing"), HasSubstr("only 2 of 3 records")));
  EXPECT_THAT(warnings("aix", "00\n        Allocation traceback"),
              ElementsAre(HasSubstr("dump:23: the file is cut short")));
  EXPECT_THAT(warnings("aix", "Codec"), ElementsAre(HasSubstr("traceback stops early")));
  EXPECT_THAT(warnings("ps", "88000"), ElementsAre(HasSubstr("dump:4: the file is cut short")));

  const std::string packed = Gzipped(Sample("gperftools"));
  const model::Dump dump = Read(packed.substr(0, packed.size() - 20));
  EXPECT_EQ(TotalBytes(dump), 4200U);
  EXPECT_THAT(dump.profile.warnings, Contains(HasSubstr("gzip data is cut short")));
}

TEST(BadInput, IsRefusedWithFileLineAndCause) {
  struct Damage {
    const char* format;
    const char* from;
    const char* to;
    const char* message;
  };
  for (const Damage& damage : std::initializer_list<Damage>{
           {"aix", "        Allocation size: 0x10\n", "",
            "dump:3: the allocation has no 'Allocation size:'"},
           {"aix", "size: 0x10\n", "size: 0x1G\n", "dump:4: expected a hexadecimal size"},
           {"android", "sz      500", "sz      5o0", "dump:10: expected 'z FLAG sz BYTES"},
           {"android", "v1.2", "v2.0", "dump:1: unknown version '2.0'"},
           {"android", "num    2", "num 99999999999999999", "dump:10: the total passes the limit"},
           {"gperftools", "1:      100", "1:     -100", "dump:4: a negative count"},
           {"gperftools", "1:      100", "1: 99999999999999999999",
            "dump:4: expected 'BLOCKS: BYTES"},
           {"gperftools", "0x55d000001310", "0x55z000001310",
            "dump:4: expected a hexadecimal address"},
           {"gperftools", "900] @ 0x55d000001234 0x55d000001310", "",
            "dump:4: expected 'BLOCKS: BYTES"},
           {"gperftools", "heapprofile", "contention",
            "dump:1: unknown kind of profile 'contention'"},
           {"gperftools", "5:     4200", "5:     x",
            "dump:1: the profile's header line is damaged"},
           {"gperftools", "heap profile:", "Totals",
            "dump:3: a profile's record without the header"},
           {"jemalloc", "  t*: 1: 1048576 [0: 0]\n", "", "dump:4: the stack has no 't*:' line"},
           {"jemalloc", "\n@\n", "\n", "dump:7: a 't*:' line without an '@' line"},
           {"histogram", "120 ", "1x0 ", "dump:5: expected a number of objects"},
           {"nmt", "committed=1000KB", "committed=-1KB", "dump:12: expected a size"},
           {"ps", "91200", "91x00", "dump:4: expected a size under SIZE, found '91x00'"},
           {"svmon", "sm    480", "xl    480", "dump:14: expected a page size"},
       }) {
    EXPECT_THAT(Refusal(Replaced(Sample(damage.format), damage.from, damage.to)),
                HasSubstr(damage.message));
  }
  EXPECT_THAT(Refusal(""), HasSubstr("dump:1: the file is empty"));
  EXPECT_THAT(Refusal("Unit: page\n"),
              HasSubstr("dump:1: the capture ends before its first process"));
  EXPECT_THAT(Refusal("hello\n"), HasSubstr("dump:1: unknown format"));
  EXPECT_THAT(Refusal("\177ELF\2\1"), HasSubstr("an ELF file"));
  EXPECT_THAT(Refusal("Native heap dump not available. To enable,\n"),
              HasSubstr("without malloc debug"));
  EXPECT_THAT(Refusal(Sample("gperftools") + Sample("gperftools")),
              HasSubstr("dump:11: a second dump"));
  EXPECT_THAT(Refusal(Gzipped(Sample("ps")).replace(12, 8, 8, '\xff')),
              HasSubstr("gzip data is damaged"));
}

TEST(BadInput, OtherToolsFilesAreNamed) {
  EXPECT_THAT(Refusal("v 10400 3\nX ./app\n"), HasSubstr("heaptrack_print"));
  EXPECT_THAT(Refusal("desc: (none)\ncmd: ./app\ntime_unit: i\n"), HasSubstr("ms_print"));
  EXPECT_THAT(Refusal(std::string("FLR\0\0\2", 6)), HasSubstr("jfrconv"));
}

TEST(Collapsed, AddsUpStacksWithoutTheAllocator) {
  const model::Dump dump = Read("Recorded at step 3\n" + Sample("collapsed"));
  EXPECT_THAT(Sizes(dump), ElementsAre("16/0", "4100/0", "262144/0", "100/0"));
  EXPECT_THAT(Everything(dump), HasSubstr(" deflateInit2_ java/util/zip/Deflater.init start"));
  EXPECT_THAT(Refusal("a;b 1\na;c 1.5\na;d 1\n"), HasSubstr("dump:2: expected a whole number"));
  EXPECT_EQ(Read("PATH=a;b took 3\n" + Sample("gperftools")).profile.format, "gperftools");
}

TEST(BadInput, LimitsHoldExactly) {
  std::string text = "heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @";
  for (std::size_t frame = 0; frame < kDeepestStack; ++frame) text += " 0x1";
  EXPECT_EQ(Read(text).profile.groups.at(0).frames.size(), kDeepestStack);
  EXPECT_THAT(Refusal(text + " 0x1"),
              HasSubstr("dump:2: the stack is deeper than the limit of 4,096"));
  EXPECT_THAT(Refusal(std::string(kLongestLine + 1, 'x')),
              HasSubstr("dump:1: the line is longer than the limit"));
}

TEST(SymbolSection, NamesTheFramesOfTheProfileBelowIt) {
  const model::Dump dump = Read(
      "--- symbol\r\nbinary=./app\r\n0x0000000000001000 Grow<int><00000000000011dc>\r\n"
      "0x0000000000001fff Cursor::operator--<0000000000001200>--Inlined[inline]\r\n"
      "0x0000000000002fff Start@@APP_1.0\r\n0x0000000000003fff ??\r\n---\r\n--- heap\r\n"
      "heap_v2/1\r\n  t*: 1: 8 [0: 0]\r\n@ 0x1000 0x2000 0x3000 0x4000\r\n  t*: 1: 8 [0: 0]\r\n");
  std::vector<std::string> names;
  names.reserve(dump.locations.size());
  for (const model::Location& location : dump.locations) names.push_back(location.function);
  EXPECT_THAT(names, ElementsAre("Grow<int>", "Cursor::operator--", "Start", ""));
}

}  // namespace
}  // namespace leakgate::formats
