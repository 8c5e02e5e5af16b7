#include "check/inspect/storage_frames.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "model/harnesses/harness.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using model::Frame;
using runtime::Container;
using runtime::StorageKind;
using std::string_view;
using FrameIterator = model::Stack::const_iterator;

// The name without its library's namespaces: `vector::reserve`. Empty for any other code.
std::string NameInLibrary(const Frame& frame) {
  const std::string name = model::BareName(frame.function);
  if (!model::StartsWithAny(name, {"std::", "__gnu_cxx::"})) return {};
  string_view rest = model::WithoutPrefix(name, {"std::", "__gnu_cxx::"});
  return std::string(model::WithoutPrefix(rest, {"__1::", "__cxx1998::", "pmr::"}));
}

// Whether the function only passes a request on to the heap, as std::allocator::allocate does.
bool IsAllocatorsFunction(const Frame& frame) {
  const std::string name = NameInLibrary(frame);
  // A program that links the C++ library statically has an operator new of its own.
  return model::StartsWith(frame.function, "operator new(") ||
         model::EndsWith(name, "allocator::allocate") ||
         model::Contains(name, "allocate_at_least") ||
         model::StartsWithAny(
             name, {"allocator_traits::allocate", "__libcpp_", "memory_resource::allocate",
                    "newdel_res_t::do_allocate", "__new_delete_memory_resource_imp::do_allocate"});
}

// Whether `type` is a byte or number type. Programs reserve a vector of such a type as an arena,
// and keep live objects beyond its size().
bool IsRawMemory(string_view type) {
  type = model::WithoutPrefix(type, {"std::__1::", "std::"});
  while (model::StartsWith(type, "array<")) {
    type = model::WithoutPrefix(model::FirstTemplateArgument(type), {"std::__1::", "std::"});
  }
  if (model::StartsWithAny(type, {"aligned_storage<", "aligned_union<"})) return true;
  const auto words = model::Split(type, ' ');
  return std::all_of(words.begin(), words.end(), [](string_view word) {
    return model::IsAnyOf(
        word, {"", "unsigned", "signed", "char", "char8_t", "wchar_t", "short", "int", "long",
               "__int128", "float", "double", "byte", "max_align_t"});
  });
}

struct SequenceClass {
  string_view name;
  Container container;
  bool is_base;  // Its code may serve several element types, which a compiler can merge.
};

constexpr std::array<SequenceClass, 5> kSequenceClasses{{
    {"vector", Container::kVector, false},
    {"deque", Container::kDeque, false},
    {"_Vector_base", Container::kVector, true},
    {"_Deque_base", Container::kDeque, true},
    {"__split_buffer", Container::kNone, true},  // libc++ uses it for both.
}};

const SequenceClass* SequenceClassOf(const Frame& frame) {
  const std::string name = NameInLibrary(frame);
  const auto* found = std::find_if(
      kSequenceClasses.begin(), kSequenceClasses.end(),
      [&name](const auto& each) { return model::StartsWith(name, std::string(each.name) + "::"); });
  return found != kSequenceClasses.end() ? found : nullptr;
}

// `requester` is the first frame that is not an allocator's.
StorageKind SequenceKind(const model::Stack& frames, FrameIterator requester,
                         bool is_through_allocator, const Frame*& sized_by) {
  // The container's own member speaks for it or, if that has left no frame, the last of its base's.
  const SequenceClass* owner = nullptr;
  const Frame* member = nullptr;
  for (auto frame = requester; frame != frames.end() && (owner == nullptr || owner->is_base);
       ++frame) {
    const SequenceClass* next = SequenceClassOf(*frame);
    if (next == nullptr) break;
    owner = next;
    member = &static_cast<const Frame&>(*frame);
  }
  if (owner == nullptr) return {};
  const std::size_t at = member->function.find(std::string(owner->name) + "<");
  if (at == string_view::npos) return {};
  const string_view type = model::FirstTemplateArgument(string_view(member->function).substr(at));
  const bool holds_pointers = model::EndsWith(type, "*");
  // libstdc++ keeps only trivial callables inside a std::function.
  const bool is_plain = holds_pointers || model::StartsWith(type, "std::function<");
  // Without debug data, a member that seems to call operator new itself may be running an element's
  // inlined constructor, and that may build a look-alike of a vector.
  const bool is_for_buffer = is_through_allocator || is_plain ||
                             owner->container == Container::kDeque ||
                             model::Contains(NameInLibrary(*requester), "_base::_M_allocate") ||
                             model::StartsWith(type, "std::__1::function<");
  if (IsRawMemory(type) || !is_for_buffer) return {};
  if (owner->container == Container::kDeque && !holds_pointers) sized_by = member;
  return {runtime::kEmptyStack, owner->container, is_plain,
          holds_pointers ? std::uint32_t{sizeof(void*)} : 0};
}

bool IsAbseils(const Frame& frame, string_view start) {
  const std::string name = model::BareName(frame.function);
  return model::StartsWith(name, "absl::") &&
         model::Contains(name, std::string("container_internal::").append(start));
}

// Newer versions allocate in functions that serve every type of table, and take its policy.
bool AllocatesFlatTable(const Frame& frame) {
  if (frame.function.empty()) return model::Contains(frame.module, "/libabsl_raw_hash_set.so");
  return IsAbseils(frame, "Allocate") ||
         (IsAbseils(frame, "") && model::Contains(frame.function, "::PolicyFunctions const&"));
}

StorageKind FlatTableKind(const model::Stack& frames, FrameIterator requester,
                          const Frame*& sized_by) {
  const auto member = std::find_if(requester, frames.end(), [](const Frame& frame) {
    return IsAbseils(frame, "raw_hash_set::") ||
           !(IsAbseils(frame, "") || AllocatesFlatTable(frame));
  });
  if (member == frames.end() || !IsAbseils(*member, "raw_hash_set::")) return {};
  sized_by = &static_cast<const Frame&>(*member);
  StorageKind kind{runtime::kEmptyStack, Container::kFlatTable};
  kind.has_one_entry_tables = model::StartsWithAny(
      model::BareName(sized_by->function),
      {"absl::lts_20250814::", "absl::lts_20260107::", "absl::lts_20260526::"});
  return kind;
}

bool IsMockTable(const model::Stack& frames) {
  const auto caller = std::find_if(frames.begin(), frames.end(), [](const Frame& frame) {
    const model::FrameRole role = model::RoleOf(frame);
    // A shared libgmock has its own copies of std:: templates, which RoleOf takes for gMock's code.
    return NameInLibrary(frame).empty() && role != model::FrameRole::kAllocator &&
           role != model::FrameRole::kStandardLibrary;
  });
  return caller != frames.end() && model::RoleOf(*caller) == model::FrameRole::kFramework &&
         model::AnyHarness(&model::Harness::AllocatesMockTable, *caller);
}

}  // namespace

StorageKind StorageKindOf(const model::Stack& frames, const Frame*& sized_by) {
  if (frames.empty()) return {};
  const auto requester = std::find_if_not(frames.begin() + 1, frames.end(), IsAllocatorsFunction);
  if (requester == frames.end()) return {};
  if (SequenceClassOf(*requester) != nullptr)
    return SequenceKind(frames, requester, requester != frames.begin() + 1, sized_by);
  if (AllocatesFlatTable(*requester)) return FlatTableKind(frames, requester, sized_by);
  return {runtime::kEmptyStack, IsMockTable(frames) ? Container::kMockTable : Container::kNone};
}

bool LacksAllocatorsFrames(const model::Stack& frames) {
  return frames.size() > 1 && model::EndsWith(frames[1]->file, "/new_allocator.h") &&
         !IsAllocatorsFunction(frames[1]);
}

StorageKind StorageKindAfterCall(const model::Stack& frames) {
  const auto member = std::find_if(frames.begin(), frames.end(), [](const Frame& frame) {
    return SequenceClassOf(frame) != nullptr || NameInLibrary(frame).empty();
  });
  const Frame* sized_by = nullptr;
  // Failing that, the ten members of libstdc++'s deque, which must agree, are proof in themselves.
  return member != frames.end() && SequenceClassOf(*member) != nullptr
             ? SequenceKind(frames, member, true, sized_by)
             : StorageKind{runtime::kEmptyStack, Container::kDeque};
}

bool HasNoOffsets(const model::Stack& frames) {
  for (const Frame& frame : frames) {
    if (model::Contains(NameInLibrary(frame), "basic_string::")) return true;
    if (model::WorksForCaller(frame)) continue;
    // Of a system's libraries, only fontconfig is known to link its blocks by offsets.
    if (model::IsInInstalledLibrary(frame) && model::RoleOf(frame) == model::FrameRole::kUser) {
      return !model::Contains(frame.module, "/libfontconfig.so");
    }
    // A template, such as the one that makes a fixture, may allocate the user's types. A test body
    // that ends in a tail call leaves no frame, so its caller stands in for it.
    return model::RoleOf(frame) == model::FrameRole::kFramework &&
           !model::Contains(frame.function, "<") && !model::IsTestRunner(frame) &&
           !model::AnyHarness(&model::Harness::CallsTestBody, frame);
  }
  return false;
}

}  // namespace leakgate::check
