#include <ostream>

#include "formats/console/gate_text.hpp"
#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

// A pull-request comment holds 65,536 characters. These leave room for the fixed parts.
constexpr std::size_t kRoomForGroups = 50000;
constexpr std::size_t kRoomForMessages = 4000;
constexpr std::size_t kLongestDetails = 4000;
constexpr std::size_t kLongestCell = 200;
constexpr std::size_t kGroupsInMarkdown = 50;
constexpr std::size_t kMostTestsInMarkdown = 5;

std::string AsEntities(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '<') {
      escaped += "&lt;";
    } else if (letter == '>') {
      escaped += "&gt;";
    } else if (letter == '&') {
      escaped += "&amp;";
    } else if (special.find(letter) != std::string_view::npos) {
      escaped += "&#" + std::to_string(letter) + ";";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

// Users' text appears only as code, where neither links nor @mentions are made.
std::string Code(std::string_view text) {
  const std::string shown = Abbreviate(Printable(text), kLongestCell);
  if (shown.empty()) return "";
  if (shown.find_first_of("`|<\\") == std::string::npos) return "`" + shown + "`";
  return "<code>" + AsEntities(shown, "\\`*_[]|~$!:@") + "</code>";
}

std::string Block(std::string_view lines) { return "<pre>\n" + AsEntities(lines, "") + "</pre>\n"; }

void WriteMessages(const char* heading, const std::vector<std::string>& messages,
                   std::ostream& out) {
  if (messages.empty()) return;
  std::string lines;
  for (const std::string& message : messages) lines += Printable(message) + "\n";
  std::size_t room = kRoomForMessages;
  while (Block(Abbreviate(lines, room)).size() > kRoomForMessages) room /= 2;
  out << '\n' << heading << Block(Abbreviate(lines, room));
}

std::string Row(const View& view, const model::Group& group) {
  const std::string status = view.StatusOf(group);
  const bool urgent = view.UrgencyOf(group) <= Urgency::kGrowing;
  const std::optional<std::uint32_t> site = view.Site(group);
  std::string row = "|";
  if (view.profile().run || view.profile().is_difference) {
    row += " " + (urgent ? "**" + status + "**" : status) + " |";
  }
  row += " " + DescribeChange(view, group.kind, view.measure().ChangeOf(group)) + " | " +
         Code(CulpritName(view, group)) + " | " +
         Code(site ? view.PlaceOf(view.profile().frames[*site]) : "") + " |";
  if (view.profile().run) {
    row.append(" ").append(model::KindName(group.kind)).append(" | ");
    row += group.tests.size() == 1 ? Code(group.tests[0])
                                   : model::FormatCount(group.tests.size(), "test");
    row += " |";
  }
  return row + "\n";
}

const char* TableHead(const View& view) {
  if (view.profile().run) {
    return "| Status | Size | Function | Place | Kind | Tests |\n|---|--:|---|---|---|---|\n";
  }
  if (view.profile().is_difference) {
    return "| Status | Change | Function | Place |\n|---|--:|---|---|\n";
  }
  return "| Size | Function | Place |\n|--:|---|---|\n";
}

std::string Section(const View& view, const model::Group& group, bool open) {
  return std::string(open ? "\n<details open>" : "\n<details>") + "<summary><code>" +
         AsEntities(Abbreviate(Title(view, group), 2 * kLongestCell), "") + " [" +
         AsEntities(Printable(group.fingerprint), "") + "]</code></summary>\n\n" +
         Block(Abbreviate(Details(view, group, kMostTestsInMarkdown), kLongestDetails)) +
         "\n</details>\n";
}

}  // namespace

void WriteMarkdown(const View& view, std::ostream& out) {
  out << "## leakgate\n\n**" << Headline(view) << "**\n";
  if (view.profile().run && !view.profile().is_difference)
    out << '\n' << DescribeVerdict(*view.profile().run) << '\n';
  WriteMessages("**This evidence cannot be trusted:**\n\n", view.problems(), out);
  WriteMessages("Warnings:\n\n", view.profile().warnings, out);

  const std::size_t limit = view.options().limit.value_or(kGroupsInMarkdown);
  std::string rows;
  std::string sections;
  std::size_t shown = 0;
  for (const model::Group* group : view.GroupsByUrgency()) {
    const Urgency urgency = view.UrgencyOf(*group);
    const std::string row = Row(view, *group);
    const std::string section =
        urgency == Urgency::kAccepted
            ? ""
            : Section(view, *group, urgency == Urgency::kFailing && shown < 3);
    const std::size_t size = rows.size() + sections.size() + row.size() + section.size();
    if (limit != 0 && (shown == limit || size > kRoomForGroups)) break;
    rows += row;
    sections += section;
    ++shown;
  }
  if (shown > 0) out << '\n' << TableHead(view) << rows;
  if (const std::size_t hidden = view.groups().size() - shown; hidden > 0) {
    out << "\nNot shown: " << model::FormatCount(hidden, "more group") << ".\n";
  }
  out << sections;
  WriteMessages("", Background(view), out);
}

}  // namespace leakgate::formats
