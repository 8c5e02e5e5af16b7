// `jcmd PID GC.class_histogram` and `jmap -histo PID`:
//  num     #instances         #bytes  class name (module)
//    1:          8213        1381272  [B (java.base@17.0.15)
// Total         27884        2215704

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/readers.hpp"
#include "model/profiles/java_groups.hpp"
#include "model/profiles/named_stacks.hpp"
#include "model/values/java_class.hpp"

namespace leakgate::formats {

bool OpensClassHistogram(std::string_view line) {
  return Scanner(line).Take("num #instances #bytes class name");
}

model::Dump ReadClassHistogram(LineReader& lines, const ReadOptions& /*options*/) {
  DumpBuilder builder(lines, "class_histogram");
  builder.dump().profile.contents = model::Contents::kJavaClasses;
  model::NamedStacks stacks(builder.dump().profile);
  model::Amount sum;
  std::optional<std::uint64_t> stated_bytes;
  lines.Next();
  while (lines.Next()) {
    Scanner line(lines.text());
    model::Amount amount;
    if (OpensClassHistogram(lines.text())) builder.RejectSecondDump();
    if (stated_bytes || lines.text().find_first_not_of('-') == std::string_view::npos) continue;
    if (line.Take("Total") && line.Decimal(amount.blocks) && line.Decimal(amount.bytes)) {
      builder.Accept();
      if (!lines.is_unfinished() || amount.bytes >= sum.bytes) stated_bytes = amount.bytes;
    } else if (!line.SkipDigits() || !line.Take(":") ||
               (line.rest().size() > 2 && line.rest()[2] == ':')) {  // A log line's time.
      builder.TakeStrayLine();
    } else if (!line.Decimal(amount.blocks) || !line.Decimal(amount.bytes) || line.AtEnd() ||
               !IsBlank(lines.text()[lines.text().size() - line.rest().size() - 1])) {
      builder.Reject(line, "a number of objects, a number of bytes and a class");
    } else {
      builder.Accept();
      builder.Accumulate(sum, amount);
      stacks.Add({stacks.Intern(model::ClassFrame(model::JavaClassName(line.Word())))}, amount);
    }
  }
  if (stated_bytes) {
    builder.CheckTotal(*stated_bytes, sum.bytes);
  } else {
    builder.Warn("the histogram has no 'Total' line, so it is cut short and classes are missing");
  }
  return builder.Finish();
}

}  // namespace leakgate::formats
