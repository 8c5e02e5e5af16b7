#include "formats/stored/baseline_file.hpp"

#include <algorithm>
#include <tuple>

#include "formats/io/text_file.hpp"
#include "formats/io/utc_time.hpp"
#include "formats/stored/json_document.hpp"
#include "formats/stored/json_fields.hpp"
#include "model/stacks/fingerprint.hpp"

namespace leakgate::formats {
namespace {

using model::BaselineEntry;

BaselineEntry ParseEntry(const JsonFields& fields) {
  // People edit this file, and a misspelt or misplaced "expires" would accept a leak for ever.
  fields.RejectOtherKeys({"fingerprint", "kind", "frames", "reason", "expires", "caps"});
  BaselineEntry entry;
  entry.kind = fields.FindingKind(fields.Text("kind"));
  entry.frames = fields.Texts("frames");
  entry.reason = fields.TextOrEmpty("reason");
  entry.expires = fields.TextOrEmpty("expires");
  if (!entry.expires.empty() && !model::IsDate(entry.expires)) {
    fields.Reject(entry.expires, "is not a date of the form YYYY-MM-DD");
  }
  const JsonFields caps = fields.Object("caps");
  for (const auto& cap : caps.json().items()) {
    const JsonFields amount = caps.Object(cap.key().c_str());
    amount.RejectOtherKeys({"bytes", "blocks"});
    entry.caps[cap.key()] = amount.BytesAndBlocks();
  }
  return entry;
}

// Two branches that accept the same cause can merge without a conflict.
void Combine(const BaselineEntry& other, BaselineEntry& entry) {
  for (const auto& [label, cap] : other.caps)
    entry.caps[label] = model::Largest(entry.caps[label], cap);
  if (entry.reason.empty()) entry.reason = other.reason;
  if (entry.expires.empty() || (!other.expires.empty() && other.expires < entry.expires)) {
    entry.expires = other.expires;
  }
}

std::string FormatEntry(const std::string& fingerprint, const BaselineEntry& entry) {
  std::string text = "    {\n";
  const auto add_member = [&text](const char* key, const std::string& value) {
    text.append("      \"").append(key).append("\": ").append(value).append(",\n");
  };
  add_member("fingerprint", DumpJson(fingerprint));
  add_member("kind", DumpJson(model::KindName(entry.kind)));
  std::string frames;
  for (const std::string& frame : entry.frames)
    frames += (frames.empty() ? "" : ", ") + DumpJson(frame);
  add_member("frames", "[" + frames + "]");
  if (!entry.reason.empty()) add_member("reason", DumpJson(entry.reason));
  if (!entry.expires.empty()) add_member("expires", DumpJson(entry.expires));
  text += "      \"caps\": {";
  const char* separator = "\n";
  for (const auto& [label, cap] : entry.caps) {
    text.append(separator).append("        ").append(DumpJson(label));
    text += ": {\"bytes\": " + std::to_string(cap.bytes) +
            ", \"blocks\": " + std::to_string(cap.blocks) + "}";
    separator = ",\n";
  }
  return text + "\n      }\n    }";
}

}  // namespace

model::Baseline ReadBaseline(const std::string& path) {
  return ParseBaseline(ReadFileBytes(path), path);
}

model::Baseline ParseBaseline(const std::string& text, const std::string& file_name) {
  const JsonDocument document(NormalizeText(text), file_name, "baseline");
  model::Baseline baseline;
  baseline.today = UtcToday();
  const JsonFields root(document.root(), file_name, "the baseline");
  root.RejectOtherKeys({"format", "version", "accepted"});
  for (const JsonFields& fields : root.Objects("accepted")) {
    const BaselineEntry entry = ParseEntry(fields);
    // The frames decide, so that an entry can follow a renamed function by a plain edit.
    const std::string fingerprint = entry.frames.empty()
                                        ? fields.Text("fingerprint")
                                        : model::FingerprintOfCause(entry.kind, entry.frames);
    const auto [known, is_new] = baseline.entries.emplace(fingerprint, entry);
    if (!is_new) Combine(entry, known->second);
  }
  return baseline;
}

std::string FormatBaseline(const model::Baseline& baseline) {
  std::vector<const std::pair<const std::string, BaselineEntry>*> sorted;
  sorted.reserve(baseline.entries.size());
  for (const auto& entry : baseline.entries) sorted.push_back(&entry);
  std::sort(sorted.begin(), sorted.end(), [](const auto* left, const auto* right) {
    return std::tie(left->second.frames, left->second.kind, left->first) <
           std::tie(right->second.frames, right->second.kind, right->first);
  });
  std::string text =
      "{\n  \"format\": \"leakgate-baseline\",\n  \"version\": 1,\n  \"accepted\": [";
  for (const auto* entry : sorted) {
    text.append(entry == sorted.front() ? "\n" : ",\n")
        .append(FormatEntry(entry->first, entry->second));
  }
  return text + "\n  ]\n}\n";
}

}  // namespace leakgate::formats
