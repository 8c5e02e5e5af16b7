#include <map>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

// GitHub drops annotations beyond these limits without a word.
constexpr std::size_t kMostOfALevel = 10;
constexpr std::size_t kLongestCommand = 4096;
constexpr std::size_t kLongestTitle = 250;
constexpr std::size_t kLongestPath = 1000;
constexpr std::size_t kMostTestsInGithub = 5;

std::string Escape(std::string text, bool property) {
  model::ReplaceAll(text, "%", "%25");
  model::ReplaceAll(text, "\n", "%0A");
  if (property) model::ReplaceAll(text, ":", "%3A");
  if (property) model::ReplaceAll(text, ",", "%2C");
  return text;
}

std::string Command(const std::string& level, const std::string& properties,
                    const std::string& message) {
  const std::string head = "::" + level + " " + properties + "::";
  for (std::size_t room = kLongestCommand;; room -= room / 8) {
    const std::string command = head + Escape(Abbreviate(message, room), false);
    if (command.size() < kLongestCommand) return command + "\n";
  }
}

std::string Annotation(const std::string& level, const View& view, const model::Group& group) {
  std::string properties;
  if (const std::optional<std::uint32_t> site = view.Site(group)) {
    const model::Frame& frame = view.profile().frames[*site];
    properties = "file=" + Escape(Abbreviate(Printable(view.PathOf(frame)), kLongestPath), true) +
                 ",line=" + std::to_string(frame.line) + ",";
  }
  properties += "title=" + Escape(Abbreviate(Title(view, group), kLongestTitle), true);
  return Command(level, properties,
                 OneLine(view, group) + "\n" + Details(view, group, kMostTestsInGithub) +
                     "  Fingerprint " + Printable(group.fingerprint));
}

std::string Joined(const std::vector<std::string>& messages) {
  std::string text;
  for (const std::string& message : messages)
    text += (text.empty() ? "" : "\n") + Printable(message);
  return text;
}

void WriteLevel(const std::string& level, const View& view,
                const std::vector<const model::Group*>& groups, std::size_t room,
                std::ostream& out) {
  const std::size_t shown = groups.size() <= room ? groups.size() : room - 1;
  for (std::size_t index = 0; index < shown; ++index)
    out << Annotation(level, view, *groups[index]);
  if (shown == groups.size()) return;
  std::string rest;
  for (std::size_t index = shown; index < groups.size() && rest.size() < kLongestCommand; ++index) {
    rest += (rest.empty() ? "" : "\n") + OneLine(view, *groups[index]);
  }
  const std::string title = model::FormatCount(groups.size() - shown, "more finding");
  out << Command(level, "title=" + Escape(title, true), rest);
}

}  // namespace

void WriteGithub(const View& view, std::ostream& out) {
  std::map<Urgency, std::vector<const model::Group*>> groups;
  for (const model::Group* group : view.groups()) groups[view.UrgencyOf(*group)].push_back(group);

  const std::vector<std::string>& warnings = view.profile().warnings;
  if (!view.problems().empty()) {
    out << Command("error", "title=The leak check cannot be trusted", Joined(view.problems()));
  }
  if (!warnings.empty()) out << Command("warning", "title=leakgate", Joined(warnings));
  WriteLevel("error", view, groups[Urgency::kFailing],
             kMostOfALevel - (view.problems().empty() ? 0 : 1), out);
  WriteLevel("warning", view, groups[Urgency::kGrowing], kMostOfALevel - (warnings.empty() ? 0 : 1),
             out);
  WriteLevel("notice", view, groups[Urgency::kNeutral], kMostOfALevel, out);
}

}  // namespace leakgate::formats
