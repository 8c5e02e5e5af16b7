#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <set>

#include "formats/console/gate_text.hpp"
#include "formats/io/printable.hpp"
#include "formats/views/html_page.hpp"
#include "formats/views/json_output.hpp"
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
  explicit PageData(const View& view) : view_(view) {}

  void Write(std::ostream& out) {
    const model::Profile& profile = view_.profile();
    std::vector<const Group*> groups = view_.GroupsByUrgency();
    std::vector<std::string> background = Background(view_);
    if (groups.size() > kMostStacks) {
      background.push_back("The list holds the first " + model::FormatCount(kMostStacks) +
                           " groups. Narrow it with --focus, or see all with --format json.");
      groups.resize(kMostStacks);
    }
    Json page = {
        {"inputs", Printable(view_.options().inputs)},
        {"headline", Headline(view_)},
        {"isRun", profile.run.has_value()},
        {"isDifference", profile.is_difference},
        {"hasAllocated", profile.has_allocated},
        {"measure", (view_.measure().allocated ? 2 : 0) + (view_.measure().objects ? 1 : 0)},
        {"problems", PrintableAll(view_.problems())},
        {"warnings", PrintableAll(profile.warnings)},
        {"background", background}};
    if (profile.run) {
      const bool passes = profile.run->doubts.empty() && !FailsGate(*profile.run);
      page["verdict"] = {{"text", DescribeVerdict(*profile.run)}, {"passes", passes}};
    }
    // All members are added while they are empty: adding one copies the others.
    for (const char* list : {"groups", "tests", "fixed", "stacks", "smallerStacks"}) {
      page[list] = Json::array();
    }
    for (const Group* group : groups) page["groups"].push_back(ListedGroup(*group));
    if (profile.run) AddRun(*profile.run, page);
    AddStacks(page);
    const auto write_frame = [&](std::uint32_t frame) { out << JsonText(ListedFrame(frame)); };
    WriteJsonWithList(page, "frames", used_frames_, write_frame, out);
  }

 private:
  std::size_t NumberOf(std::uint32_t frame) {
    const auto [entry, added] = numbers_.emplace(frame, used_frames_.size());
    if (added) used_frames_.push_back(frame);
    return entry->second;
  }

  Json FrameNumbers(const model::Sample& sample) {
    Json numbers = Json::array();
    for (const std::uint32_t frame : sample.frames) numbers.push_back(NumberOf(frame));
    return numbers;
  }

  void AddListedStack(const model::Sample& stack, Json& json) {
    json["frames"] = FrameNumbers(stack);
    const std::optional<std::uint32_t> site = view_.Site(stack);
    if (!site) return;
    json["site"] = NumberOf(*site);
    auto frame = std::find(stack.frames.begin(), stack.frames.end(), *site);
    const std::size_t room = quoted_.size() < kMostExcerpts ? kExcerptsOfAStack : 0;
    for (std::size_t count = 0; count < room && frame != stack.frames.end(); ++count)
      quoted_.insert(*frame++);
    // Sites have their own quota, so that one cause with many tests cannot use up all excerpts.
    if (sites_.size() < kMostExcerpts && sites_.insert(*site).second) quoted_.insert(*site);
  }

  Json ListedGroup(const Group& group) {
    constexpr std::array<const char*, 5> kTones = {"bad", "bad", "neutral", "accepted", "good"};
    Json json = {{"fingerprint", Printable(group.fingerprint)},
                 {"kind", model::KindName(group.kind)},
                 {"status", view_.StatusOf(group)},
                 {"tone", kTones.at(static_cast<std::size_t>(view_.UrgencyOf(group)))},
                 {"size", DescribeChange(view_, group.kind, view_.measure().ChangeOf(group))},
                 {"culprit", CulpritName(view_, group)},
                 {"entry", Printable(EntryOf(group))},
                 {"remarks", Remarks(view_, group)}};
    AddListedStack(group, json);
    Json& occurrences = json["occurrences"] = Json::array();
    for (const auto [test, occurrence] : TestsOf(view_.profile(), group)) {
      const bool judged = occurrence != nullptr;
      occurrences.push_back({{"test", Printable(*test)},
                             {"text", judged ? DescribeOccurrence(group.kind, *occurrence) : ""},
                             {"fails", judged && model::Fails(occurrence->standing)}});
      AddListedStack(StackIn(group, *test), occurrences.back());
    }
    return json;
  }

  static void AddRun(const model::Summary& run, Json& page) {
    for (const auto& [name, scope] : run.scopes) {
      if (!IsWorthListing(scope)) continue;
      page["tests"].push_back({{"name", Printable(name)},
                               {"checked", scope.status == model::CheckStatus::kChecked},
                               {"reason", Printable(scope.reason)}});
    }
    for (const model::FixedCause& fixed : run.fixed) {
      page["fixed"].push_back({{"fingerprint", Printable(fixed.fingerprint)},
                               {"functions", PrintableAll(fixed.entry.frames)}});
    }
  }

  // The smallest stacks are added up as one, so that the flame graph still shows the whole.
  void AddStacks(Json& page) {
    std::vector<const model::Sample*> stacks = model::SamplesOf(view_.profile());
    const auto size = [this](const model::Sample* stack) {
      return model::Magnitude(view_.measure().ValueOf(*stack));
    };
    std::stable_sort(stacks.begin(), stacks.end(),
                     [&size](const model::Sample* left, const model::Sample* right) {
                       return size(left) > size(right);
                     });
    std::vector<std::int64_t> rest(kMeasures.size());
    for (std::size_t rank = 0; rank < stacks.size(); ++rank) {
      std::vector<std::int64_t> values;
      for (std::size_t index = 0; index < kMeasures.size(); ++index) {
        values.push_back(kMeasures.at(index).ValueOf(*stacks[rank]));
        if (rank >= kMostStacks) rest[index] = model::WrappingSum(rest[index], values[index]);
      }
      if (rank >= kMostStacks) continue;
      page["stacks"].push_back({{"values", values}, {"frames", FrameNumbers(*stacks[rank])}});
    }
    page["smallerStacks"] = rest;
  }

  [[nodiscard]] Json ListedFrame(std::uint32_t index) const {
    const model::Frame& frame = view_.profile().frames[index];
    Json json = {{"name", Printable(view_.FullName(index))},
                 {"shortName", Printable(view_.ShortName(index))},
                 {"place", Printable(view_.PlaceOf(frame))},
                 {"module", Printable(frame.module)}};
    const Excerpt excerpt =
        quoted_.count(index) != 0 ? view_.sources().ExcerptAt(frame) : Excerpt{};
    if (!excerpt.lines.empty()) {
      json["source"] = {
          {"first", excerpt.first_line}, {"line", frame.line}, {"lines", excerpt.lines}};
    }
    return json;
  }

  const View& view_;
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
  PageData(view).Write(out);
  out << page.substr(mark + kDataMark.size());
}

}  // namespace leakgate::formats
