#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <set>

#include "formats/io/printable.hpp"
#include "formats/views/html_page.hpp"
#include "formats/views/json_stream.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

using model::Group;

// These keep the page of a huge dump small enough for a browser.
constexpr std::size_t kMostStacks = 20000;
constexpr std::size_t kMostExcerpts = 2000;
constexpr std::size_t kExcerptsOfAStack = 8;

// In the order of Stack.values in html/data.d.ts.
constexpr std::array<model::Measure, 4> kMeasures = {
    {{false, false}, {false, true}, {true, false}, {true, true}}};

std::vector<std::string> PrintableAll(std::vector<std::string> texts) {
  for (std::string& text : texts) text = Printable(text);
  return texts;
}

// Writes what html/data.d.ts describes.
class PageData {
 public:
  PageData(const View& view, std::ostream& out) : view_(view), json_(out) {}

  void Write() {
    const model::Profile& profile = view_.profile();
    json_.BeginObject(JsonStream::kOneLine)
        .Member("inputs", Printable(view_.options().inputs))
        .Member("headline", Headline(view_))
        .Member("isRun", profile.run.has_value())
        .Member("isDifference", profile.is_difference)
        .Member("hasAllocated", profile.has_allocated)
        .Member("measure", (view_.measure().allocated ? 2 : 0) + (view_.measure().objects ? 1 : 0))
        .Member("problems", PrintableAll(view_.problems()))
        .Member("warnings", PrintableAll(profile.warnings));
    std::vector<const Group*> groups = view_.GroupsByUrgency();
    std::vector<std::string> background = Background(view_);
    if (groups.size() > kMostStacks) {
      background.push_back("The list holds the first " + model::FormatCount(kMostStacks) +
                           " groups. Narrow it with --focus, or see all with --format json.");
      groups.resize(kMostStacks);
    }
    json_.Member("background", background).Key("groups").BeginArray();
    for (const Group* group : groups) WriteGroup(*group);
    json_.End();
    WriteRun();
    WriteStacks();
    WriteFrames();
    json_.End();
  }

 private:
  std::size_t NumberOf(std::uint32_t frame) {
    const auto [entry, added] = numbers_.emplace(frame, used_frames_.size());
    if (added) used_frames_.push_back(frame);
    return entry->second;
  }

  void WriteFrameNumbers(const model::Sample& sample) {
    json_.Key("frames").BeginArray();
    for (const std::uint32_t frame : sample.frames) json_.Value(NumberOf(frame));
    json_.End();
  }

  void WriteListedStack(const model::Sample& stack) {
    WriteFrameNumbers(stack);
    const std::optional<std::uint32_t> site = view_.Site(stack);
    if (!site) return;
    json_.Member("site", NumberOf(*site));
    auto frame = std::find(stack.frames.begin(), stack.frames.end(), *site);
    const std::size_t room = quoted_.size() < kMostExcerpts ? kExcerptsOfAStack : 0;
    for (std::size_t count = 0; count < room && frame != stack.frames.end(); ++count)
      quoted_.insert(*frame++);
    // Many tests of one cause must not use up the room for the next cause's own line.
    if (sites_.size() < kMostExcerpts && sites_.insert(*site).second) quoted_.insert(*site);
  }

  void WriteGroup(const Group& group) {
    constexpr std::array<const char*, 5> kTones = {"bad", "bad", "neutral", "accepted", "good"};
    json_.BeginObject()
        .Member("fingerprint", Printable(group.fingerprint))
        .Member("kind", model::KindName(group.kind))
        .Member("status", view_.StatusOf(group))
        .Member("tone", kTones.at(static_cast<std::size_t>(view_.UrgencyOf(group))))
        .Member("size", DescribeChange(view_, group.kind, view_.measure().ChangeOf(group)))
        .Member("culprit", CulpritName(view_, group))
        .Member("entry", Printable(EntryOf(group)))
        .Member("remarks", Remarks(view_, group));
    WriteListedStack(group);
    WriteOccurrences(group);
    json_.End();
  }

  void WriteOccurrences(const Group& group) {
    json_.Key("occurrences").BeginArray();
    for (const auto [test, occurrence] : TestsOf(view_.profile(), group)) {
      const bool judged = occurrence != nullptr;
      json_.BeginObject().Member("test", Printable(*test));
      WriteListedStack(StackIn(group, *test));
      json_.Member("text", judged ? DescribeOccurrence(group.kind, *occurrence) : "");
      json_.Member("fails", judged && model::Fails(occurrence->standing)).End();
    }
    json_.End();
  }

  void WriteRun() {
    const model::Summary no_run;
    const model::Summary& run = view_.profile().run ? *view_.profile().run : no_run;
    json_.Key("tests").BeginArray();
    for (const auto& [name, scope] : run.scopes) {
      if (!IsWorthListing(scope)) continue;
      json_.BeginObject()
          .Member("name", Printable(name))
          .Member("checked", scope.status == model::CheckStatus::kChecked);
      json_.Member("reason", Printable(scope.reason)).End();
    }
    json_.End().Key("fixed").BeginArray();
    for (const model::FixedCause& fixed : run.fixed) {
      json_.BeginObject().Member("fingerprint", Printable(fixed.fingerprint));
      json_.Member("functions", PrintableAll(fixed.entry.frames)).End();
    }
    json_.End();
  }

  // The smallest stacks are added up as one, so that the flame graph still shows the whole.
  void WriteStacks() {
    std::vector<const model::Sample*> stacks = model::SamplesOf(view_.profile());
    const auto size = [this](const model::Sample* stack) {
      return model::Magnitude(view_.measure().ValueOf(*stack));
    };
    std::stable_sort(stacks.begin(), stacks.end(),
                     [&size](const model::Sample* left, const model::Sample* right) {
                       return size(left) > size(right);
                     });
    std::vector<std::int64_t> rest(kMeasures.size());
    json_.Key("stacks").BeginArray();
    for (std::size_t rank = 0; rank < stacks.size(); ++rank) {
      std::vector<std::int64_t> values;
      for (std::size_t index = 0; index < kMeasures.size(); ++index) {
        values.push_back(kMeasures.at(index).ValueOf(*stacks[rank]));
        if (rank >= kMostStacks) rest[index] = model::WrappingSum(rest[index], values[index]);
      }
      if (rank >= kMostStacks) continue;
      json_.BeginObject().Member("values", values);
      WriteFrameNumbers(*stacks[rank]);
      json_.End();
    }
    json_.End().Member("smallerStacks", rest);
  }

  void WriteFrames() {
    json_.Key("frames").BeginArray();
    for (const std::uint32_t index : used_frames_) {
      const model::Frame& frame = view_.profile().frames[index];
      json_.BeginObject()
          .Member("name", Printable(view_.FullName(index)))
          .Member("shortName", Printable(view_.ShortName(index)))
          .Member("place", Printable(view_.PlaceOf(frame)))
          .Member("module", Printable(frame.module));
      const Excerpt excerpt =
          quoted_.count(index) != 0 ? view_.sources().ExcerptAt(frame) : Excerpt{};
      if (!excerpt.lines.empty()) {
        json_.Key("source").BeginObject().Member("first", excerpt.first_line);
        json_.Member("line", frame.line).Member("lines", excerpt.lines).End();
      }
      json_.End();
    }
    json_.End();
  }

  const View& view_;
  JsonStream json_;
  std::vector<std::uint32_t> used_frames_;
  std::map<std::uint32_t, std::size_t> numbers_;  // A frame's index in used_frames_.
  std::set<std::uint32_t> sites_;
  std::set<std::uint32_t> quoted_;
};

}  // namespace

void WriteHtml(const View& view, std::ostream& out) {
  constexpr std::string_view kDataMark = "\"DATA\"";
  const std::string_view page = HtmlPage();
  const std::size_t mark = page.find(kDataMark);
  out << page.substr(0, mark);
  PageData(view, out).Write();
  out << page.substr(mark + kDataMark.size());
}

}  // namespace leakgate::formats
