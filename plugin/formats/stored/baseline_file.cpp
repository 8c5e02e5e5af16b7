#include "formats/stored/baseline_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "formats/io/text_file.hpp"
#include "formats/io/utc_time.hpp"
#include "formats/stored/json_document.hpp"
#include "formats/stored/json_fields.hpp"
#include "model/stacks/fingerprint.hpp"

namespace leakgate::formats {
namespace {

using model::BaselineEntry;

constexpr std::uint64_t kBaselineVersion = 3;

BaselineEntry ParseEntry(const JsonFields& fields, std::uint64_t version) {
  // People edit this file, and a misspelt or misplaced "expires" would accept a leak for ever.
  fields.RejectOtherKeys({"fingerprint", "kind", "frames", "reason", "expires", "blocks_only",
                          "any_test", "short", "caps"});
  BaselineEntry entry;
  entry.kind = fields.FindingKind(fields.Text("kind"));
  entry.frames = fields.Texts("frames");
  entry.is_short = (version < 3 && !entry.frames.empty()) || fields.FlagOrFalse("short");
  if (entry.is_short) entry.frames = model::UpgradeShortCause(std::move(entry.frames));
  entry.reason = fields.TextOrEmpty("reason");
  entry.expires = fields.TextOrEmpty("expires");
  if (!entry.expires.empty() && !model::IsDate(entry.expires)) {
    fields.Reject(entry.expires, "is not a date of the form YYYY-MM-DD");
  }
  entry.blocks_only = fields.FlagOrFalse("blocks_only");
  entry.any_test = fields.FlagOrFalse("any_test");
  const JsonFields caps = fields.Object("caps");
  for (const auto& cap : caps.json().items()) {
    const JsonFields amount = caps.Object(cap.key().c_str());
    amount.RejectOtherKeys({"bytes", "blocks", "build"});
    if (!entry.blocks_only && !amount.Has("bytes")) {
      amount.Reject("bytes", R"(is missing, and its entry does not say "blocks_only": true)");
    }
    entry.caps[cap.key()] = {
        {entry.blocks_only ? 0 : amount.Count("bytes"), amount.Count("blocks")},
        amount.TextOrEmpty("build")};
  }
  return entry;
}

// In any order and with repeats, so that keeping both sides resolves a merge conflict.
model::KnownScopes ParseKnownTests(const JsonFields& root) {
  std::vector<std::uint32_t> hashes;
  for (const std::string& text : root.Texts("known_tests")) {
    if (text.empty()) continue;
    const char* end = text.data() + text.size();
    if (text.size() != 8 ||
        std::from_chars(text.data(), end, hashes.emplace_back(), 16).ptr != end) {
      root.Reject("known_tests", "must be a list of hashes with 8 hexadecimal digits");
    }
  }
  return model::KnownScopes(std::move(hashes));
}

// Two branches that accept the same cause can merge without a conflict.
void Combine(const BaselineEntry& other, BaselineEntry& entry) {
  for (const auto& [label, cap] : other.caps) {
    model::Amount& amount = entry.caps.try_emplace(label, cap).first->second.amount;
    amount = model::Largest(amount, cap.amount);
  }
  entry.is_short |= other.is_short;
  entry.blocks_only |= other.blocks_only;
  entry.any_test |= other.any_test;
  if (entry.reason.empty()) entry.reason = other.reason;
  if (ExpiresBefore(other, entry)) entry.expires = other.expires;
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
  if (entry.blocks_only) add_member("blocks_only", "true");
  if (entry.any_test) add_member("any_test", "true");
  if (entry.is_short) add_member("short", "true");
  text += "      \"caps\": {";
  const char* separator = "\n";
  for (const auto& [label, cap] : entry.caps) {
    const std::string bytes =
        entry.blocks_only ? "" : fmt::format(R"("bytes": {}, )", cap.amount.bytes);
    const std::string build = cap.build.empty() ? "" : R"(, "build": )" + DumpJson(cap.build);
    text += fmt::format(R"({}        {}: {{{}"blocks": {}{}}})", separator, DumpJson(label), bytes,
                        cap.amount.blocks, build);
    separator = ",\n";
  }
  return text + "\n      }\n    }";
}

}  // namespace

model::Baseline ReadBaseline(const std::string& path) {
  return NamingFile(path,
                    [&] { return ParseBaseline(ReadFileBytes(path, kLargestBaseline), path); });
}

model::Baseline ParseBaseline(const std::string& text, const std::string& file_name) {
  const JsonDocument document(NormalizeText(text), file_name, "baseline", kBaselineVersion);
  model::Baseline baseline;
  baseline.today = UtcToday();
  const JsonFields root(document.root(), file_name, "the baseline");
  root.RejectOtherKeys({"format", "version", "accepted", "known_tests"});
  if (root.Has("known_tests")) baseline.known = ParseKnownTests(root);
  for (const JsonFields& fields : root.Objects("accepted")) {
    const BaselineEntry entry = ParseEntry(fields, root.Count("version"));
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
      fmt::format("{{\n  \"format\": \"leakgate-baseline\",\n  \"version\": {},\n  \"accepted\": [",
                  kBaselineVersion);
  for (const auto* entry : sorted) {
    text.append(entry == sorted.front() ? "\n" : ",\n")
        .append(FormatEntry(entry->first, entry->second));
  }
  // A line for each, in the order of the hashes, so that two branches' new tests land far apart.
  // The empty last item lets every other line end in a comma.
  text += "\n  ],\n  \"known_tests\": [\n";
  for (const std::uint32_t hash : baseline.known.hashes())
    text += fmt::format("\"{:08x}\",\n", hash);
  return text + "\"\"]\n}\n";
}

}  // namespace leakgate::formats
