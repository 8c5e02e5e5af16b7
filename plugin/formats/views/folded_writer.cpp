#include <algorithm>
#include <map>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/writers.hpp"
#include "model/profiles/frame_label.hpp"

namespace leakgate::formats {

void WriteFolded(const View& view, std::ostream& out) {
  std::vector<std::string> names(view.profile().frames.size());
  std::map<std::string, std::int64_t> values;
  for (const model::Sample* stack : model::SamplesOf(view.profile())) {
    std::string path = stack->frames.empty() ? model::kNoStack : "";
    for (auto frame = stack->frames.rbegin(); frame != stack->frames.rend(); ++frame) {
      std::string& name = names[*frame];
      if (name.empty()) {
        name = Printable(view.ShortName(*frame));
        // The format has no escape for its separator.
        std::replace(name.begin(), name.end(), ';', ':');
      }
      path.append(path.empty() ? "" : ";").append(name);
    }
    std::int64_t& value = values[std::move(path)];
    value = model::WrappingSum(value, view.measure().ValueOf(*stack));
  }
  for (const auto& [path, value] : values) {
    if (value != 0) out << path << ' ' << value << '\n';
  }
}

}  // namespace leakgate::formats
