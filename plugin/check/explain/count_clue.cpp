#include "check/explain/count_clue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "check/explain/contents.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using symbols::ClassLayout;

// In lower case and without underscores.
constexpr std::string_view kCounters =
    "*refcount*,*refcnt*,*referencecount*,*usecount,refs,mrefs,nrefs,numrefs,references";
constexpr std::string_view kCountersBesideMethods = "*ref*,*count*,rc";
constexpr std::string_view kTakingMethods = "ref,addref,incref,retain";
constexpr std::string_view kDroppingMethods = "unref,decref,deref,release";

struct Count {
  std::string place;        // Where it is kept. Empty if unknown.
  std::uint64_t value = 0;  // 0 if unknown.
};

bool IsNamed(std::string_view patterns, std::string_view name) {
  std::string plain = model::LowerCase(name);
  model::ReplaceAll(plain, "_", "");
  // A count can be wrapped in a class of its own, as in `refs.value`.
  return model::MatchesAny(patterns, plain.substr(0, plain.find('.')));
}

bool HasMethod(const ClassLayout& layout, std::string_view patterns) {
  return std::any_of(layout.methods.begin(), layout.methods.end(),
                     [patterns](const std::string& method) { return IsNamed(patterns, method); });
}

bool IsInteger(const ClassLayout::Member& member) {
  const std::string type = model::ReadableName(member.type);
  const std::string_view inner = model::WithoutPrefix(type, {"std::atomic<"});
  return !member.is_pointer && !model::Contains(inner, "::") &&
         !model::Contains(member.name, "[]") &&
         model::MatchesAny("int*,long*,short*,unsigned*", inner);
}

std::optional<Count> IntrusiveCount(const runtime::Block& block, const ClassLayout& layout) {
  const bool has_methods = HasMethod(layout, kTakingMethods) && HasMethod(layout, kDroppingMethods);
  for (const std::string_view patterns : {kCounters, has_methods ? kCountersBesideMethods : ""}) {
    std::vector<Count> counts;
    for (const ClassLayout::Member& member : layout.members) {
      if (IsInteger(member) && IsNamed(patterns, member.name))
        counts.push_back({NameOfMember(member), NumberIn(block, member.offset, member.size)});
    }
    if (!counts.empty()) return counts.size() == 1 ? counts.front() : Count();
  }
  return has_methods ? std::optional(Count()) : std::nullopt;
}

bool PassesThrough(const model::Stack& frames, std::string_view functions) {
  constexpr std::size_t kInnermost = 6;
  return std::any_of(
      frames.begin(),
      frames.begin() + static_cast<std::ptrdiff_t>(std::min(frames.size(), kInnermost)),
      [functions](const model::Frame& frame) {
        return model::MatchesAny(functions, frame.function);
      });
}

// A GObject lies behind its private data. It starts with a pointer to its class, and then its
// count.
std::optional<Count> CountOfGObject(StackNames& names, const runtime::Block& block) {
  constexpr std::size_t kAlignment = 2 * sizeof(void*);
  const model::Stack& frames = names.Frames(block.stack);
  if (!PassesThrough(frames, "g_type_create_instance")) return std::nullopt;
  const bool is_object = std::any_of(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return model::StartsWith(frame.function, "g_object_new");
  });
  std::vector<Count> counts;
  for (std::size_t offset = 0; is_object && offset < block.size; offset += kAlignment) {
    runtime::Block target;
    const runtime::Address word = NumberIn(block, offset, sizeof(void*));
    if (word <= runtime::kAddressMask && runtime::block_table.FindAround(word, target) &&
        PassesThrough(names.Frames(target.stack), "g_type_class_ref,g_type_class_get"))
      counts.push_back(
          {"GObject::ref_count", NumberIn(block, offset + sizeof(void*), sizeof(int))});
  }
  return counts.size() == 1 ? counts.front() : Count();
}

std::optional<Count> CountOf(StackNames& names, const runtime::Block& block,
                             const BlockType& type) {
  if (type.counts != BlockType::Counts::kNone) {
    const auto owners = static_cast<std::uint32_t>(NumberIn(block, sizeof(void*), sizeof(int)) +
                                                   (type.counts_from_zero ? 1 : 0));
    return Count{"std::shared_ptr", owners};
  }
  if (std::optional<Count> count = CountOfGObject(names, block)) return count;
  return type.layout != nullptr ? IntrusiveCount(block, *type.layout) : std::nullopt;
}

}  // namespace

bool ExplainCount(StackNames& names, const runtime::Block& block, const BlockType& type,
                  model::Explanation& explanation) {
  constexpr std::uint64_t kLargestCount = 1U
                                          << 24U;  // More is a negative count, or has flags in it.
  const std::optional<Count> count = CountOf(names, block, type);
  if (!count) return false;
  if (count->value == 0 || count->value > kLargestCount) {
    explanation.advice = "Release the memory on every path.";
    return true;
  }
  explanation.clues.push_back(
      {fmt::format(
           "It is counted by {}, and its count is still {}, so no owner's release freed it.",
           count->place, model::FormatCount(count->value)),
       {}});
  explanation.advice =
      "A counted object has one release too few. Pair each reference that is taken with a release.";
  return true;
}

}  // namespace leakgate::check
