#include "formats/views/json_output.hpp"
#include "formats/views/process_table.hpp"
#include "formats/views/writers.hpp"
#include "model/stacks/user_stack.hpp"

namespace leakgate::formats {
namespace {

constexpr int kViewVersion = 1;

template <typename Figures>
Json FiguresJson(const Figures& figures) {
  return {{"bytes", figures.bytes}, {"blocks", figures.blocks}};
}

Json FrameJson(const model::Frame& frame) {
  Json json = {{"function", frame.function},
               {"file", frame.file},
               {"line", frame.line},
               {"module", frame.module},
               {"offset", frame.offset}};
  if (frame.inlined) json["inlined"] = true;
  if (frame.language == model::Language::kJava) json["language"] = "java";
  return json;
}

Json EvidenceJson(const std::string& description, const model::Stack& stack) {
  Json frames = Json::array();
  for (const model::Frame& frame : model::UserFrames(stack)) frames.push_back(FrameJson(frame));
  return {{"description", description}, {"frames", frames}};
}

Json CauseJson(const model::Group& group) {
  const model::Cause& cause = *group.cause;
  Json json = {{"entry", EntryOf(group)}, {"notes", cause.example.notes}};
  if (!cause.reason.empty()) json["reason"] = cause.reason;
  if (!cause.expires.empty()) json["expires"] = cause.expires;
  if (cause.was_clean) json["was_clean"] = true;
  if (!cause.former_names.empty()) json["renamed_from"] = cause.former_names;
  json["holders"] = Json::array();
  for (const model::Holder& holder : cause.example.holders) {
    json["holders"].push_back(EvidenceJson(holder.description, holder.frames));
  }
  const model::Explanation& explanation = cause.example.explanation;
  if (!explanation.source.empty()) json["explanation"]["source"] = explanation.source;
  if (!explanation.advice.empty()) json["explanation"]["advice"] = explanation.advice;
  for (const model::Clue& clue : explanation.clues) {
    json["explanation"]["clues"].push_back(EvidenceJson(clue.description, clue.frames));
  }
  return json;
}

Json OccurrencesJson(const std::vector<TestShare>& shares) {
  Json list = Json::array();
  for (const auto [test, occurrence] : shares) {
    Json& json = list.emplace_back(Json{{"test", *test}});
    json.update(FiguresJson(occurrence->amount));
    json["status"] = model::StandingName(occurrence->standing);
    const auto& [cap, is_unseen] = occurrence->match.allowance;
    if (cap) json["cap"] = FiguresJson(cap->amount);
    if (cap && cap->amount.bytes == model::kAnyBytes) json["cap"].erase("bytes");
    if (cap && is_unseen) json["unseen"] = true;
  }
  return list;
}

// All but the frames.
Json GroupJson(const View& view, const model::Group& group) {
  const bool is_difference = view.profile().is_difference;
  Json json = {{"kind", model::KindName(group.kind)}};
  json.update(FiguresJson(view.measure().ChangeOf(group)));
  json["fingerprint"] = group.fingerprint;
  if (const std::string status = view.StatusOf(group); !status.empty()) json["status"] = status;
  if (is_difference) {
    json["old"] = FiguresJson(view.measure().Before(group));
    json["new"] = FiguresJson(view.measure().After(group));
  }
  json["tests"] = group.tests;
  if (view.profile().contents == model::Contents::kJavaObjects)
    json["retained_bytes"] = group.retained_bytes;
  if (!group.cause) return json;
  json.update(CauseJson(group));
  if (!is_difference) json["occurrences"] = OccurrencesJson(TestsOf(view.profile(), group));
  return json;
}

Json TotalsJson(const View& view) {
  const model::Profile& profile = view.profile();
  Json json = FiguresJson(view.total());
  if (profile.has_allocated) {
    model::Change allocated;
    for (const model::Group& group : profile.groups) {
      allocated += group.allocated - group.base_allocated;
    }
    json["allocated"] = FiguresJson(allocated);
  }
  if (profile.footprint && (profile.base_footprint || !profile.is_difference)) {
    json["footprint"] =
        static_cast<std::int64_t>(*profile.footprint - profile.base_footprint.value_or(0));
  }
  return json;
}

Json RunJson(const model::Summary& run) {
  Json scopes = Json::array();
  for (const auto& [name, scope] : run.scopes) {
    scopes.push_back(
        {{"name", name},
         {"status", model::kCheckStatusNames.at(static_cast<std::size_t>(scope.status))},
         {"fails", scope.fails}});
    if (!scope.reason.empty()) scopes.back()["reason"] = scope.reason;
  }
  Json fixed = Json::array();
  for (const model::FixedCause& cause : run.fixed) {
    fixed.push_back({{"kind", model::KindName(cause.entry.kind)},
                     {"fingerprint", cause.fingerprint},
                     {"functions", cause.entry.frames}});
  }
  return {{"reports", run.reports},
          {"problems", run.doubts},
          {"scopes", std::move(scopes)},
          {"fixed", fixed}};
}

}  // namespace

void WriteJson(const View& view, std::ostream& out) {
  const model::Profile& profile = view.profile();
  Json json = {{"leakgate_view", kViewVersion},
               {"input_format", profile.format},
               {"measure", view.measure().name()},
               {"difference", profile.is_difference},
               {"totals", TotalsJson(view)},
               {"warnings", profile.warnings},
               {"notes", profile.notes}};
  if (!profile.processes.empty()) json["processes"] = ProcessesJson(view);
  if (profile.run) json["run"] = RunJson(*profile.run);

  std::vector<std::string> frame_texts(profile.frames.size());  // Many stacks share a frame.
  const auto write_frame = [&](std::uint32_t frame) {
    if (frame_texts[frame].empty()) frame_texts[frame] = JsonText(FrameJson(profile.frames[frame]));
    out << frame_texts[frame];
  };
  const auto write_group = [&](const model::Group* group) {
    WriteJsonWithList(GroupJson(view, *group), "frames", group->frames, write_frame, out);
  };
  WriteJsonWithList(json, "groups", view.groups(), write_group, out);
  out << '\n';
}

}  // namespace leakgate::formats
