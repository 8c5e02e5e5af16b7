#include "check/explain/last_holder_clue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

bool ContainsAny(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&name](std::string_view part) { return model::Contains(name, part); });
}

// A container that grows frees its old storage, but has copied the pointers first.
bool IsRelocation(const std::string& library_call) {
  return ContainsAny(model::UnqualifiedName(library_call),
                     {"push", "emplace", "insert", "append", "reserve", "resize", "rehash",
                      "shrink", "realloc", "operator[]", "split_buffer"});
}

bool IsOfContainer(const std::string& library_call) {
  return ContainsAny(model::LowerCase(library_call), {"vector", "deque", "queue", "stack", "list",
                                                      "map", "set::", "tree", "table"});
}

bool IsFromProgram(const model::Stack& frames) {
  const auto caller = std::find_if_not(frames.begin(), frames.end(), model::WorksForCaller);
  return caller != frames.end() && model::RoleOf(*caller) == model::FrameRole::kUser;
}

// GCC tells operator delete the size of the static type. Clang may not, but then a member that
// frees its own memory, such as a std::string, shows that the destructor did not run.
bool WasDeletedAsBase(const runtime::LastHolder& holder, const BlockType& type,
                      const symbols::ClassLayout::Member* member) {
  if (type.counts != BlockType::Counts::kNone || (member != nullptr && member->is_inherited))
    return false;
  if (type.layout != nullptr && (type.layout->bases.empty() || type.layout->has_virtual_destructor))
    return false;
  if (holder.deleted_size != 0) return !type.name.empty() && holder.deleted_size <= holder.offset;
  return member != nullptr && !member->is_pointer &&
         model::StartsWithAny(model::ReadableName(member->type),
                              {"std::string", "std::vector<", "std::unique_ptr<", "std::map<",
                               "std::set<", "std::list<", "std::deque<", "std::unordered_"});
}

// C libraries keep a `void*` beside the callback that is to release it.
void AddCallback(StackNames& names, runtime::Address word, model::Explanation& explanation) {
  const runtime::ModuleId module = RecordModuleAt(word);
  if (module == runtime::kNoModule) return;
  const model::Stack function = {names.FramesAt(module, word).back()};
  const std::string& name = function.front()->function;
  const bool is_its_start =
      !name.empty() && names.FramesAt(module, word - 1).back()->function != name;
  if (is_its_start && model::Outline(function).has_user_frames) {
    explanation.clues.push_back(
        {"A function pointer lay beside it. If that callback is to release the block, look",
         function});
  }
}

}  // namespace

const symbols::ClassLayout::Member* ExplainLastHolder(StackNames& names, BlockTypes& types,
                                                      const model::Stack& allocation,
                                                      const runtime::LastHolder& holder,
                                                      model::Explanation& explanation) {
  const model::Stack& release = names.Frames(holder.free_stack);
  const std::string call = model::EntryName(release);
  const bool is_by_library = model::StartsWith(call, "std::");
  const model::StackOutline outline = model::Outline(release);
  // A test that ends in a `delete` leaves no frame, because of the tail call.
  const bool is_programs =
      outline.has_user_frames || IsFromProgram(names.Frames(holder.allocation_stack));
  if (!is_programs || (is_by_library && IsRelocation(call))) return nullptr;

  const BlockType type = types.Of(holder.size, holder.first_word,
                                  {&names.Frames(holder.allocation_stack), &release, &allocation});
  const symbols::ClassLayout::Member* member = type.MemberAt(holder.offset);
  explanation.clues.push_back(
      {fmt::format("Last held {}at offset {} of a block freed{}{}",
                   member != nullptr ? "by " + NameOfMember(*member) + ", " : "", holder.offset,
                   is_by_library ? " by " + call : "", outline.has_user_frames ? "" : " later."),
       outline.has_user_frames ? model::Stack{*outline.frames.front()} : model::Stack{}});
  if (member == nullptr || model::IsAnyOf(member->type, {"", "void"})) {
    for (const runtime::Address word : holder.neighbours) AddCallback(names, word, explanation);
  }
  if (WasDeletedAsBase(holder, type, member)) {
    const bool knows_base = type.layout != nullptr && type.layout->bases.size() == 1;
    const std::string base =
        knows_base ? model::ShortName(type.layout->bases.front()) : "its base class";
    explanation.clues.push_back(
        {fmt::format("That block was {0}, but it was deleted as {1}, which has no virtual "
                     "destructor. So ~{2} did not run.",
                     model::WithArticle(model::ShortName(type.name)),
                     knows_base ? model::WithArticle(base) : base,
                     model::UnqualifiedName(type.name)),
         {}});
    explanation.advice =
        fmt::format("Give {} a virtual destructor.",
                    knows_base ? base : "the base class of " + model::ShortName(type.name));
  } else if (is_by_library && member == nullptr && IsOfContainer(call)) {
    explanation.advice =
        "A container of raw pointers does not free what they point to. If this one owns the block, "
        "free it first, or store a std::unique_ptr.";
  }
  return member;
}

}  // namespace leakgate::check
