#include <array>
#include <sstream>

#include "formats/views/json_stream.hpp"
#include "formats/views/process_table.hpp"
#include "formats/views/writers.hpp"
#include "model/stacks/user_stack.hpp"

namespace leakgate::formats {
namespace {

constexpr int kViewVersion = 1;

template <typename Figures>
void WriteFigures(const Figures& figures, JsonStream& json) {
  json.Member("bytes", figures.bytes).Member("blocks", figures.blocks);
}

template <typename Figures>
void WriteFigures(std::string_view key, const Figures& figures, JsonStream& json) {
  WriteFigures(figures, json.Key(key).BeginObject(JsonStream::kOneLine));
  json.End();
}

std::string FrameJson(const model::Frame& frame) {
  std::ostringstream text;
  JsonStream json(text);
  json.BeginObject(JsonStream::kOneLine)
      .Member("function", frame.function)
      .Member("file", frame.file)
      .Member("line", frame.line)
      .Member("module", frame.module)
      .Member("offset", frame.offset);
  if (frame.inlined) json.Member("inlined", true);
  if (frame.language == model::Language::kJava) json.Member("language", "java");
  json.End();
  return text.str();
}

void WriteCause(const model::Group& group, JsonStream& json) {
  const model::Cause& cause = *group.cause;
  json.Member("entry", EntryOf(group)).Member("notes", cause.example.notes);
  if (!cause.reason.empty()) json.Member("reason", cause.reason);
  if (!cause.expires.empty()) json.Member("expires", cause.expires);
  json.Key("holders").BeginArray();
  for (const model::Holder& holder : cause.example.holders) {
    json.BeginObject().Member("description", holder.description).Key("frames").BeginArray();
    for (const model::Frame& frame : model::UserFrames(holder.frames))
      json.Literal(FrameJson(frame));
    json.End().End();
  }
  json.End();
}

void WriteOccurrences(const std::vector<TestShare>& shares, JsonStream& json) {
  json.Key("occurrences").BeginArray();
  for (const auto [test, occurrence] : shares) {
    json.BeginObject(JsonStream::kOneLine).Member("test", *test);
    WriteFigures(occurrence->amount, json);
    json.Member("status", model::StandingName(occurrence->standing));
    if (occurrence->cap) WriteFigures("cap", *occurrence->cap, json);
    json.End();
  }
  json.End();
}

void WriteGroups(const View& view, JsonStream& json) {
  const model::Profile& profile = view.profile();
  std::vector<std::string> frame_json(profile.frames.size());
  json.Key("groups").BeginArray();
  for (const model::Group* group : view.groups()) {
    json.BeginObject().Member("kind", model::KindName(group->kind));
    WriteFigures(view.measure().ChangeOf(*group), json);
    json.Member("fingerprint", group->fingerprint);
    if (const std::string status = view.StatusOf(*group); !status.empty()) {
      json.Member("status", status);
    }
    if (profile.is_difference) {
      WriteFigures("old", view.measure().Before(*group), json);
      WriteFigures("new", view.measure().After(*group), json);
    }
    json.Member("tests", group->tests).Key("frames").BeginArray();
    for (const std::uint32_t frame : group->frames) {
      if (frame_json[frame].empty()) frame_json[frame] = FrameJson(profile.frames[frame]);
      json.Literal(frame_json[frame]);
    }
    json.End();
    if (group->cause) WriteCause(*group, json);
    if (group->cause && !profile.is_difference) WriteOccurrences(TestsOf(profile, *group), json);
    json.End();
  }
  json.End();
}

void WriteTotals(const View& view, JsonStream& json) {
  const model::Profile& profile = view.profile();
  WriteFigures(view.total(), json.Key("totals").BeginObject());
  if (profile.has_allocated) {
    model::Change allocated;
    for (const model::Group& group : profile.groups) {
      allocated += group.allocated - group.base_allocated;
    }
    WriteFigures("allocated", allocated, json);
  }
  if (profile.footprint && (profile.base_footprint || !profile.is_difference)) {
    json.Member("footprint",
                static_cast<std::int64_t>(*profile.footprint - profile.base_footprint.value_or(0)));
  }
  json.End();
}

void WriteRun(const model::Summary& run, JsonStream& json) {
  json.Key("run").BeginObject().Member("reports", run.reports).Member("problems", run.doubts);
  json.Key("scopes").BeginArray();
  constexpr std::array<const char*, 3> kStatuses = {"checked", "skipped", "inconclusive"};
  for (const auto& [name, scope] : run.scopes) {
    json.BeginObject(JsonStream::kOneLine).Member("name", name);
    json.Member("status", kStatuses.at(static_cast<std::size_t>(scope.status)))
        .Member("fails", scope.fails);
    if (!scope.reason.empty()) json.Member("reason", scope.reason);
    json.End();
  }
  json.End().Key("fixed").BeginArray();
  for (const model::FixedCause& fixed : run.fixed) {
    json.BeginObject(JsonStream::kOneLine)
        .Member("kind", model::KindName(fixed.entry.kind))
        .Member("fingerprint", fixed.fingerprint)
        .Member("functions", fixed.entry.frames)
        .End();
  }
  json.End().End();
}

}  // namespace

void WriteJson(const View& view, std::ostream& out) {
  const model::Profile& profile = view.profile();
  JsonStream json(out);
  json.BeginObject()
      .Member("leakgate_view", kViewVersion)
      .Member("input_format", profile.format)
      .Member("measure", view.measure().name())
      .Member("difference", profile.is_difference);
  WriteTotals(view, json);
  json.Member("warnings", profile.warnings).Member("notes", profile.notes);
  if (!profile.processes.empty()) WriteProcesses(view, json);
  WriteGroups(view, json);
  if (profile.run) WriteRun(*profile.run, json);
  json.End();
}

}  // namespace leakgate::formats
