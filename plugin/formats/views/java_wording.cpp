#include "formats/views/java_wording.hpp"

#include <algorithm>
#include <map>

#include "formats/io/printable.hpp"
#include "model/profiles/frame_label.hpp"
#include "model/profiles/java_groups.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

std::string Counted(const View& view, std::int64_t count, const std::string& noun) {
  const char* const plus = view.profile().is_difference ? "+" : "";
  return (count < 0 ? "-" : plus) + model::FormatCount(model::Magnitude(count), noun);
}

std::string ClassOf(const View& view, const model::Sample& sample) {
  return sample.frames.empty() ? model::kNoStack : Printable(view.FullName(sample.frames[0]));
}

std::string Objects(const View& view, std::int64_t count, const std::string& name) {
  return name == model::kNativeMemory ? "native memory" : Counted(view, count, name + " object");
}

// "5,200,000 bytes in 5,000 byte[] objects", for the largest few classes among the parts.
std::string DescribeParts(const View& view, const model::Group& group) {
  constexpr std::size_t kMostClasses = 3;
  std::map<std::string, model::Change> by_class;
  for (const model::Sample& part : group.parts) {
    if (part.frames.size() > group.frames.size() && !view.measure().ChangeOf(part).empty())
      by_class[ClassOf(view, part)] += view.measure().ChangeOf(part);
  }
  std::vector<std::pair<std::string, model::Change>> classes(by_class.begin(), by_class.end());
  std::stable_sort(classes.begin(), classes.end(), [](const auto& left, const auto& right) {
    return model::Magnitude(left.second.bytes) > model::Magnitude(right.second.bytes);
  });
  std::string text;
  for (std::size_t index = 0; index < std::min(classes.size(), kMostClasses); ++index) {
    const auto& [name, change] = classes[index];
    text += (index == 0 ? "" : ", ") + Counted(view, change.bytes, "byte") + " in " +
            Objects(view, change.blocks, name);
  }
  return classes.size() > kMostClasses ? text + ", and more" : text;
}

}  // namespace

std::string TitleOfObjects(const View& view, const model::Group& group) {
  const model::Change change = view.measure().ChangeOf(group);
  const bool is_all_retained = view.profile().contents == model::Contents::kJavaObjects &&
                               change.bytes == group.retained_bytes;
  return Objects(view, change.blocks, ClassOf(view, group)) +
         (is_all_retained ? ", retaining " : ", taking ") + Counted(view, change.bytes, "byte");
}

std::vector<std::string> RemarksOnObjects(const View& view, const model::Group& group) {
  std::vector<std::string> remarks;
  if (const std::string parts = DescribeParts(view, group); !parts.empty())
    remarks.push_back("That includes " + parts + ".");
  if (group.retained_bytes != view.measure().ChangeOf(group).bytes) {
    remarks.push_back("With the objects of other groups, they retain " +
                      Counted(view, group.retained_bytes, "byte") + ".");
  }
  const auto is_shared = [&](std::uint32_t frame) {
    return view.profile().frames[frame].is_shared;
  };
  if (std::any_of(group.frames.begin(), group.frames.end(), is_shared))
    remarks.emplace_back("This is the shortest of several paths.");
  return remarks;
}

std::string DescribeUnheldObjects(const View& view) {
  if (!view.profile().counts_objects()) return "";
  model::Change unheld;
  for (const model::Group& group : view.profile().groups) {
    if (!group.frames.empty() || !view.measure().ChangeOf(group).empty()) continue;
    for (const model::Sample& part : group.parts) unheld += view.measure().ChangeOf(part);
  }
  if (unheld.empty()) return "";
  return "Not listed: " + Counted(view, unheld.bytes, "byte") + " in " +
         Counted(view, unheld.blocks, "object") + " that no strong reference holds.";
}

}  // namespace leakgate::formats
