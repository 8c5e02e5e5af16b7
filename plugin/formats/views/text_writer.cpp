#include <algorithm>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/process_table.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

constexpr std::size_t kGroupsInText = 100;
constexpr std::size_t kMostTestsInText = 10;

std::string PaintedStatus(const View& view, const model::Group& group) {
  const std::string status = view.StatusOf(group);
  if (status.empty()) return "";
  const Palette& palette = view.options().palette;
  const Urgency urgency = view.UrgencyOf(group);
  if (urgency <= Urgency::kGrowing) return palette.Red(status + ":") + " ";
  if (urgency == Urgency::kImproved) return palette.Green(status + ":") + " ";
  return palette.Yellow(status + ":") + " ";
}

// Under a limit, a difference shows the largest changes in both directions.
std::vector<const model::Group*> Choose(const View& view, std::size_t limit) {
  std::vector<const model::Group*> groups = view.GroupsByUrgency();
  if (limit == 0 || groups.size() <= limit) return groups;
  const auto size = [&view](const model::Group* group) {
    return model::Magnitude(view.measure().ValueOf(*group));
  };
  auto front = groups.begin();
  auto back = groups.end();
  for (std::size_t taken = 0; taken < limit; ++taken) {
    if (view.profile().is_difference && size(back[-1]) > size(*front)) {
      --back;
    } else {
      ++front;
    }
  }
  groups.erase(front, back);
  return groups;
}

}  // namespace

void WriteText(const View& view, std::ostream& out) {
  if (!view.profile().processes.empty()) {
    WriteProcessTable(view, out);
    return;
  }
  const Palette& palette = view.options().palette;
  out << palette.Bold(Headline(view)) << '\n';
  for (const std::string& line : Background(view)) out << line << '\n';
  for (const std::string& problem : view.problems()) {
    out << palette.Red("Not trusted:") << ' ' << Printable(problem) << '\n';
  }

  const std::size_t limit = view.options().limit.value_or(view.profile().run ? 0 : kGroupsInText);
  const std::size_t most_tests = view.options().limit == 0U ? SIZE_MAX : kMostTestsInText;
  const std::vector<const model::Group*> groups = Choose(view, limit);
  for (const model::Group* group : groups) {
    out << '\n'
        << PaintedStatus(view, *group) << palette.Bold(Title(view, *group)) << "  "
        << palette.Dim("[" + Printable(group->fingerprint) + "]") << '\n'
        << Details(view, *group, most_tests);
  }
  if (const std::size_t hidden = view.groups().size() - groups.size(); hidden > 0) {
    out << "\nNot shown: " << model::FormatCount(hidden, "more group")
        << ". `--limit 0` shows all.\n";
  }
}

}  // namespace leakgate::formats
