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

// The type of the elements or nodes, if this is a standard container's storage, or empty.
std::string_view ElementOfContainer(const model::Stack& allocation) {
  for (std::size_t at = 1; at < allocation.size(); ++at) {
    const std::string name = model::UnqualifiedName(allocation[at]->function);
    if (name == "allocate") return model::FirstTemplateArgument(allocation[at]->function);
    if (!model::StartsWith(name, "__libcpp_")) break;
  }
  return {};
}

// The C library and other libraries link their own blocks, as glibc does its open streams.
bool IsFromProgram(const model::Stack& frames) {
  if (frames.size() > 1 && model::RoleOf(frames[1]) == model::FrameRole::kStandardLibrary &&
      !model::Contains(frames[1]->function, "::"))
    return false;
  const auto caller = std::find_if_not(frames.begin(), frames.end(), model::WorksForCaller);
  return caller != frames.end() && model::RoleOf(*caller) == model::FrameRole::kUser &&
         !model::IsInInstalledLibrary(*caller);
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

// The function that starts at `word`, if it is the user's. Else empty.
model::Stack CallbackAt(StackNames& names, runtime::Address word) {
  const runtime::ModuleId module = RecordModuleAt(word);
  if (module == runtime::kNoModule) return {};
  model::Stack function = {names.FramesAt(module, word).back()};
  const std::string& name = function.front()->function;
  const bool is_its_start =
      !name.empty() && names.FramesAt(module, word - 1).back()->function != name;
  return is_its_start && model::Outline(function).has_user_frames ? function : model::Stack();
}

bool IsSameCall(const model::Frame* left, const model::Frame* right) {
  return left->function == right->function && left->line == right->line &&
         (left->line != 0 || left->offset == right->offset);
}

// Whether one function made both: the holder by at most one more call, and the block by at most
// `reach` more. A wrapper for malloc does not count, which is known by its two different callers.
bool WereMadeTogether(const model::Stack& holder_stack, const model::Stack& block_stack,
                      std::size_t reach) {
  const std::vector<const model::Frame*> holder = model::Outline(holder_stack).frames;
  const std::vector<const model::Frame*> block = model::Outline(block_stack).frames;
  for (std::size_t at = 0; at < std::min<std::size_t>(holder.size(), 2); ++at) {
    for (std::size_t other = 0; other < block.size() && other <= reach; ++other) {
      if (holder[at]->function.empty() || holder[at]->function != block[other]->function) continue;
      const bool has_callers = at + 1 < holder.size() && other + 1 < block.size();
      if (!IsSameCall(holder[at], block[other]) || !has_callers ||
          IsSameCall(holder[at + 1], block[other + 1]))
        return true;
    }
  }
  return false;
}

bool HasMethodOf(const model::Stack& frames, const std::string& class_name) {
  const std::string prefix = model::BareName(class_name) + "::";
  return std::any_of(frames.begin(), frames.end(), [&prefix](const model::Frame& frame) {
    return model::StartsWith(model::BareName(frame.function), prefix);
  });
}

}  // namespace

LastHolderClue::LastHolderClue(StackNames& names, BlockTypes& types, const model::Stack& allocation,
                               const runtime::LastHolder& holder)
    : names_(names),
      types_(types),
      allocation_(allocation),
      holder_(holder),
      holder_allocation_(names.Frames(holder.allocation_stack)),
      release_(names.Frames(holder.free_stack)),
      type_(
          types.Of(holder.size, holder.first_word, {&holder_allocation_, &release_, &allocation})),
      member_(type_.MemberAt(holder.offset)) {}

const symbols::ClassLayout* LastHolderClue::Pointee() const {
  if (member_ == nullptr || !member_->is_pointer) return nullptr;
  return types_.LayoutOf(model::ReadableName(member_->type),
                         {&allocation_, &holder_allocation_, &release_});
}

bool LastHolderClue::ExplainMissingDestructor(model::Explanation& explanation) const {
  if (!WasDeletedAsBase(holder_, type_, member_)) return false;
  Describe(explanation);
  const bool knows_base = type_.layout != nullptr && type_.layout->bases.size() == 1;
  const std::string base =
      knows_base ? model::ShortName(type_.layout->bases.front()) : "its base class";
  explanation.clues.push_back(
      {fmt::format("That block was {0}, but it was deleted as {1}, which has no virtual "
                   "destructor. So ~{2} did not run.",
                   model::WithArticle(model::ShortName(type_.name)),
                   knows_base ? model::WithArticle(base) : base,
                   model::UnqualifiedName(type_.name)),
       {}});
  explanation.advice =
      fmt::format("Give {} a virtual destructor.",
                  knows_base ? base : "the base class of " + model::ShortName(type_.name));
  return true;
}

void LastHolderClue::Explain(const runtime::Block& block, model::Explanation& explanation) const {
  if (!IsLastInProgram()) return;
  // C code keeps a `void*` beside the callback that is to release it.
  for (const runtime::Address word : holder_.neighbours) {
    const bool is_untyped = member_ == nullptr || model::IsAnyOf(member_->type, {"", "void"});
    model::Stack callback = is_untyped ? CallbackAt(names_, word) : model::Stack();
    if (callback.empty()) continue;
    explanation.clues.push_back(
        {fmt::format("Last held {}beside a function pointer. If that callback is to release the "
                     "block, look",
                     member_ != nullptr ? "by " + NameOfMember(*member_) + ", " : ""),
         std::move(callback)});
    return;
  }
  if (!LooksLikeOwner(block)) return;
  Describe(explanation);
  if (member_ == nullptr && explanation.advice.empty() &&
      model::Contains(ElementOfContainer(holder_allocation_), "*")) {
    explanation.advice =
        "A container of raw pointers does not free what they point to. If this one owns the block, "
        "free it first, or store a std::unique_ptr.";
  }
}

// Most pointers only borrow, and a borrower can outlast the owner. An owner has a part in making
// what it owns.
bool LastHolderClue::LooksLikeOwner(const runtime::Block& block) const {
  if (member_ == nullptr && !model::StartsWith(model::EntryName(holder_allocation_), "std::")) {
    // An array that lives and dies in one function only hands pointers on.
    const bool is_scratch = model::EntryName(holder_allocation_) == "operator new[]" &&
                            model::Outline(holder_allocation_).frames.front()->function ==
                                model::Outline(release_).frames.front()->function;
    return !is_scratch && WereMadeTogether(holder_allocation_, allocation_, 1);
  }
  if (member_ != nullptr) {
    // The layout does not say which member of an array's element it is.
    if (!member_->is_pointer && model::Contains(member_->name, "[]")) return false;
    // A block of another size is an arena in which the object lies.
    const symbols::ClassLayout* pointee = Pointee();
    if (pointee != nullptr && pointee->size != block.size && !types_.MayBe(block, *pointee))
      return false;
    if (HasMethodOf(allocation_, type_.name) || HasMethodOf(allocation_, member_->declaring_class))
      return true;
  }
  return WereMadeTogether(holder_allocation_, allocation_, SIZE_MAX);
}

bool LastHolderClue::IsLastInProgram() const {
  const std::string call = model::EntryName(release_);
  if (!IsFromProgram(holder_allocation_) ||
      (model::StartsWith(call, "std::") && IsRelocation(call)))
    return false;
  // A smart pointer has done its part, and an installed library's block may be counted.
  const model::StackOutline outline = model::Outline(allocation_);
  return !ContainsAny(model::LowerCase(ElementOfContainer(holder_allocation_)), {"ptr<"}) &&
         !(outline.has_user_frames && model::IsInInstalledLibrary(*outline.frames.front()));
}

void LastHolderClue::Describe(model::Explanation& explanation) const {
  const std::string call = model::EntryName(release_);
  // A test that ends in a `delete` leaves no frame, because of the tail call.
  const model::StackOutline outline = model::Outline(release_);
  bool has_place = outline.has_user_frames && !outline.frames.front()->function.empty();
  // Debug data would show the container freeing its storage. Without that, a tail call has left
  // only some caller's frame.
  if (has_place && outline.frames.front()->line != 0 &&
      !ElementOfContainer(holder_allocation_).empty())
    has_place = model::StartsWith(call, "std::");
  model::Stack place;
  for (std::size_t at = 0; has_place && at < outline.frames.size(); ++at) {
    place.emplace_back(*outline.frames[at]);
    // A function of C's can be the library's wrapper for free, so its caller is given too.
    if (at == 1 || model::Contains(place.back()->function, "(")) break;
  }
  if (member_ != nullptr) explanation.member = NameOfMember(*member_);
  if (member_ == nullptr && !has_place && !model::StartsWith(call, "std::")) return;
  explanation.clues.push_back(
      {fmt::format("Last held {}at offset {} of a block freed{}{}",
                   member_ != nullptr ? "by " + explanation.member + ", " : "", holder_.offset,
                   model::StartsWith(call, "std::") ? " by " + call : "",
                   has_place ? "" : " later."),
       std::move(place)});
}

}  // namespace leakgate::check
