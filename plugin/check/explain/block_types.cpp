#include "check/explain/block_types.hpp"

#include <algorithm>
#include <set>

#include "check/explain/contents.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using symbols::ClassLayout;

// T, if `name` has the class in which make_shared<T> keeps the counts and the object. Else empty.
std::string ObjectOfMakeShared(std::string_view name) {
  const std::size_t at =
      std::min(name.find("_Sp_counted_ptr_inplace<"), name.find("__shared_ptr_emplace<"));
  return at == std::string_view::npos
             ? ""
             : model::ReadableName(model::FirstTemplateArgument(name.substr(at)));
}

}  // namespace

std::string NameOfMember(const ClassLayout::Member& member) {
  return model::ShortName(member.declaring_class) + "::" + member.name;
}

const ClassLayout::Member* BlockType::MemberAt(std::uint64_t offset) const {
  if (layout == nullptr) return nullptr;
  for (const ClassLayout::Member& member : layout->members) {
    // An anonymous union has no name, and does not tell which of its members is in use.
    if (offset - object_offset - member.offset < member.size)
      return member.name.empty() ? nullptr : &member;
  }
  return nullptr;
}

std::vector<const ClassLayout*> BlockTypes::ClassesNamed(const std::string& name,
                                                         const Stacks& stacks) {
  constexpr std::size_t kMostFrames = 6;
  std::vector<const ClassLayout*> found;
  for (const model::Stack* stack : stacks) {
    std::vector<const model::Frame*> frames = model::Outline(*stack).frames;
    frames.resize(std::min(frames.size(), kMostFrames));
    for (const model::Frame* frame : frames) {
      const symbols::ModuleFile* file = frame->line == 0 ? nullptr : names_.FileOf(*frame);
      const auto* layouts =
          file == nullptr ? nullptr : names_.symbolizer().ClassesNamed(*file, frame->offset, name);
      if (layouts == nullptr || layouts->empty()) continue;
      for (const ClassLayout& layout : *layouts) found.push_back(&layout);
      return found;
    }
  }
  return found;
}

const ClassLayout* BlockTypes::LayoutOf(const std::string& class_name, const Stacks& stacks) {
  for (const ClassLayout* layout : ClassesNamed(model::UnqualifiedName(class_name), stacks)) {
    if (model::ReadableName(layout->name) == class_name) return layout;
  }
  return nullptr;
}

std::string BlockTypes::ClassOfVtable(runtime::Address pointer) {
  const runtime::ModuleId module = RecordModuleAt(pointer);
  if (module == runtime::kNoModule) return {};
  const std::string variable = names_.symbolizer().VariableName(
      names_.FileOf(module), pointer - runtime::GetModule(module).bias);
  const std::string_view name = model::WithoutPrefix(variable, {"vtable for "});
  return name == variable ? "" : model::ReadableName(name);
}

// `new T` and `make_unique<T>` are in the allocating statement. `sizeof(T)` can be one call further
// out, as an argument of the program's own wrapper for malloc.
const ClassLayout* BlockTypes::ClassInStatement(std::uint64_t size, const Stacks& stacks) {
  const std::vector<const model::Frame*> frames = model::Outline(*stacks.front()).frames;
  const std::string entry = model::EntryName(*stacks.front());
  if (!model::IsAnyOf(entry, {"operator new", "std::make_unique", "malloc", "calloc"}))
    return nullptr;
  const std::string_view keyword = model::EndsWith(entry, "alloc")
                                       ? "sizeof"
                                       : model::WithoutPrefix(entry, {"operator ", "std::"});
  for (std::size_t depth = 0;
       depth < std::min<std::size_t>(frames.size(), keyword == "sizeof" ? 2 : 1); ++depth) {
    const std::vector<std::string_view> words = source_.WordsOfStatement(*frames[depth]);
    std::set<const ClassLayout*> fitting;
    for (auto word = words.begin();
         (word = std::find(word, words.end(), keyword)) != words.end();) {
      word = std::find_if(word + 1, words.end(), [](std::string_view each) {
        return !model::IsAnyOf(each, {"struct", "const", "nothrow"});
      });
      if (word == words.end()) break;
      for (const ClassLayout* layout : ClassesNamed(std::string(*word), stacks)) {
        if (layout->size == size) fitting.insert(layout);
      }
    }
    if (!fitting.empty()) return fitting.size() == 1 ? *fitting.begin() : nullptr;
  }
  return nullptr;
}

BlockType BlockTypes::Of(std::uint64_t size, runtime::Address first_word, const Stacks& stacks) {
  BlockType type;
  const std::string dynamic = ClassOfVtable(first_word);
  type.name = ObjectOfMakeShared(dynamic);
  type.counts_from_zero = model::StartsWith(dynamic, "std::__shared_ptr_");
  // A destructor resets the vtable pointer, but the allocator's frame still names the class.
  if (const model::Stack& frames = *stacks.front();
      type.name.empty() && frames.size() > 1 &&
      model::UnqualifiedName(frames[1]->function) == "allocate") {
    type.name = ObjectOfMakeShared(frames[1]->function);
  }
  if (!type.name.empty()) {
    type.counts = BlockType::Counts::kAndObject;
    type.layout = LayoutOf(type.name, stacks);
    if (type.layout != nullptr)
      type.object_offset = runtime::AlignDown(size - type.layout->size, sizeof(void*));
  } else if (model::StartsWithAny(dynamic, {"std::_Sp_counted_", "std::__shared_ptr_"})) {
    type.counts = BlockType::Counts::kOnly;
  } else if (const ClassLayout* layout = ClassInStatement(size, stacks)) {
    type = {model::ReadableName(layout->name), layout};
  } else if (!dynamic.empty() && model::EntryName(*stacks.front()) == "operator new") {
    // The vtable can be that of a first member or, after a destructor, that of a base.
    type.layout = LayoutOf(dynamic, stacks);
    if (type.layout == nullptr || type.layout->size == size) type.name = dynamic;
    if (type.name.empty()) type.layout = nullptr;
  }
  return type;
}

bool BlockTypes::MayBe(const runtime::Block& block, const ClassLayout& layout) {
  if (const BlockType type = Of(block); type.layout != nullptr)
    return std::count(type.layout->bases.begin(), type.layout->bases.end(), layout.name) != 0;
  if (!ClassOfVtable(FirstWordOf(block)).empty()) return true;
  const std::vector<std::string_view> words =
      source_.WordsOfStatement(*model::Outline(names_.Frames(block.stack)).frames.front());
  return words.empty() ||
         std::count(words.begin(), words.end(), model::UnqualifiedName(layout.name)) != 0;
}

BlockType BlockTypes::Of(const runtime::Block& block) {
  return Of(block.size, FirstWordOf(block), {&names_.Frames(block.stack)});
}

}  // namespace leakgate::check
