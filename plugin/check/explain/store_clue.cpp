#include "check/explain/store_clue.hpp"

#include <algorithm>
#include <optional>

#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using Tokens = std::vector<SourceText::Token>;

// The one mention of `callee` on the frame's line or, failing that, in its statement.
std::optional<std::size_t> FindCall(const Tokens& tokens, std::string_view callee) {
  for (const bool is_on_line : {true, false}) {
    const auto is_call = [&](const SourceText::Token& token) {
      return token.text == callee && token.is_on_frames_line == is_on_line;
    };
    const auto count = std::count_if(tokens.begin(), tokens.end(), is_call);
    if (count == 1) return std::find_if(tokens.begin(), tokens.end(), is_call) - tokens.begin();
    if (count > 1) break;
  }
  return std::nullopt;
}

// What receives the result of the call at `at`: "return", a name that is not being declared, or
// nothing.
std::string_view Receiver(const Tokens& tokens, std::size_t at) {
  const auto back = [&](std::size_t steps) { return at >= steps ? tokens[at - steps].text : ";"; };
  const auto skip_back_to = [&](std::string_view text) {
    while (at != 0 && back(1) != text) --at;
    if (at != 0) --at;
  };
  while (at >= 2 && model::IsAnyOf(back(1), {"::", "->", "."}) && tokens[at - 2].is_word()) at -= 2;
  // Casts: `(T*)` and `static_cast<T*>(`.
  if (back(1) == ")" && back(2) == "*") {
    skip_back_to("(");
  } else if (back(1) == "(" && back(2) == ">" && back(3) == "*") {
    skip_back_to("<");
    if (!model::EndsWith(back(1), "_cast")) return {};
    --at;
  }
  if (back(1) == "return") return back(1);
  const bool is_assigned = back(1) == "=" && model::IsAnyOf(back(3), {";", "{", "}", ")", ":", "->",
                                                                      ".", "else", "(", "="});
  const bool is_initialised =
      model::IsAnyOf(back(1), {"(", "{"}) && model::IsAnyOf(back(3), {":", ","});
  return is_assigned || is_initialised ? back(2) : std::string_view();
}

// In the class of the frame's function, or in one around it.
const symbols::ClassLayout::Member* FindMember(BlockTypes& types, const model::Frame& frame,
                                               std::string_view name) {
  const model::Stack unit{frame};
  for (std::string scope = model::BareName(frame.function); model::Contains(scope, "::");) {
    scope.resize(scope.rfind("::"));
    for (const symbols::ClassLayout* layout :
         types.ClassesNamed(model::UnqualifiedName(scope), {&unit})) {
      if (model::BareName(layout->name) != scope) continue;
      for (const symbols::ClassLayout::Member& member : layout->members) {
        if (member.name == name && member.is_pointer) return &member;
      }
    }
  }
  return nullptr;
}

}  // namespace

const symbols::ClassLayout::Member* ExplainStores(SourceText& source, BlockTypes& types,
                                                  const model::Stack& allocation,
                                                  const BlockType& type,
                                                  model::Explanation& explanation) {
  constexpr std::size_t kMostFrames = 8;
  std::vector<const model::Frame*> frames = model::Outline(allocation).frames;
  frames.resize(std::min(frames.size(), kMostFrames));
  const std::string entry = model::EntryName(allocation);
  std::string callee = model::StartsWith(entry, "operator new") ? "new" : entry;
  bool is_the_result = true;  // Of the call in this frame: every inner frame has returned it.
  const symbols::ClassLayout::Member* outermost = nullptr;
  for (const model::Frame* frame : frames) {
    const Tokens tokens = source.Statement(*frame);
    const std::optional<std::size_t> call = FindCall(tokens, callee);
    const std::string_view receiver = call ? Receiver(tokens, *call) : std::string_view();
    const auto* member =
        receiver.empty() || receiver == "return" ? nullptr : FindMember(types, *frame, receiver);
    if (member != nullptr && (is_the_result || type.IsA(member->type))) {
      const std::string what =
          is_the_result ? "It" : "The " + model::ShortName(member->type) + " that comes from there";
      explanation.clues.push_back({what + " is stored in " + NameOfMember(*member), {*frame}});
      outermost = member;
    }
    is_the_result = is_the_result && receiver == "return";
    callee = model::UnqualifiedName(frame->function);
  }
  return outermost;
}

}  // namespace leakgate::check
