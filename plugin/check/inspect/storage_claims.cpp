#include "check/inspect/storage_claims.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "model/harnesses/harness.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using model::Contains;
using model::Frame;
using runtime::Container;
using std::string_view;

// Whether the function only passes a request on to operator new, as std::allocator::allocate does.
bool IsAllocatorsFunction(const std::string& name) {
  return model::StartsWithAny(name, {"std::", "__gnu_cxx::"}) &&
         (model::EndsWith(name, "allocator::allocate") || Contains(name, "allocator_traits::") ||
          Contains(name, "allocate_at_least") || Contains(name, "::__libcpp_"));
}

// The first argument of the class template that `function` is a member of.
string_view ElementType(string_view function, std::initializer_list<string_view> templates) {
  for (const string_view name : templates) {
    const std::size_t at = function.find(name);
    if (at != string_view::npos) return model::FirstTemplateArgument(function.substr(at));
  }
  return {};
}

bool IsPointer(string_view type) { return model::EndsWith(type, "*"); }

bool IsFunction(string_view type) {
  return model::StartsWithAny(type, {"std::function<", "std::__1::function<"});
}

// Whether `type` is a byte or number type. Programs reserve a vector of such a type as an arena,
// and keep live objects beyond its size().
bool IsRawMemory(string_view type) {
  type = model::WithoutPrefix(type, {"std::__1::", "std::"});
  while (model::StartsWith(type, "array<")) {
    type = model::WithoutPrefix(ElementType(type, {"array<"}), {"std::__1::", "std::"});
  }
  if (model::StartsWithAny(type, {"aligned_storage<", "aligned_union<"})) return true;
  const auto words = model::Split(type, ' ');
  return std::all_of(words.begin(), words.end(), [](string_view word) {
    return model::IsAnyOf(
        word, {"", "unsigned", "signed", "char", "char8_t", "wchar_t", "short", "int", "long",
               "__int128", "float", "double", "byte", "max_align_t"});
  });
}

// The element type, or empty if `frames` do not show that a `container` allocated the buffer.
string_view ProvenElementType(const model::Stack& frames, Container container) {
  const auto is_allocators = [](const Frame& frame) {
    return IsAllocatorsFunction(model::BareName(frame.function));
  };
  const auto first = std::next(frames.begin());
  auto member = std::find_if_not(first, frames.end(), is_allocators);
  if (member == frames.end()) return {};
  const std::string name = model::BareName((*member)->function);
  const bool only_allocates = Contains(name, "_base::_M_allocate");
  // GCC splits that function, and merges the inner halves for element types of one size. Only the
  // outer half has the right type.
  if (only_allocates && member + 1 != frames.end() && model::BareName(member[1]->function) == name)
    ++member;
  const auto is_of = [&name](std::initializer_list<string_view> classes) {
    return model::StartsWith(name, "std::") &&
           model::StartsWithAny(model::WithoutPrefix(name, {"std::__1::", "std::"}), classes);
  };
  string_view type;
  if (container == Container::kVector &&
      is_of({"vector::", "_Vector_base::", "__split_buffer::"})) {
    type = ElementType((*member)->function, {"_Vector_base<", "__split_buffer<", "vector<"});
  } else if (container == Container::kDeque && is_of({"deque::", "_Deque_base::"})) {
    type = ElementType((*member)->function, {"_Deque_base<", "deque<"});
  }
  // If the container's member calls operator new directly, the real caller may be an element's
  // inlined constructor. Then trust the stack only for pointers and std::function.
  const bool is_for_buffer = member != first || only_allocates;
  return is_for_buffer || IsPointer(type) || IsFunction(type) ? type : string_view();
}

// In C++20, GCC 12 can split std::allocator::allocate, and then describes its call of operator new
// as inlined in nothing. The instruction after the call still shows the container's member.
model::Stack FramesAroundCall(StackNames& names, runtime::StackId stack) {
  model::Stack frames = names.Frames(stack);
  if (frames.size() < 2 || !model::EndsWith(frames[1]->file, "/new_allocator.h") ||
      IsAllocatorsFunction(model::BareName(frames[1]->function))) {
    return frames;
  }
  const runtime::StackNode& call = runtime::stack_depot[stack];
  const model::Stack& after = names.FramesAt(call.module, call.return_address());
  // An element may be under construction there already.
  const auto member = std::find_if(after.begin(), after.end(), [](const Frame& frame) {
    return !model::IsAnyOf(model::BareName(frame.function),
                           {"std::construct_at", "std::allocator_traits::construct"});
  });
  frames.resize(1);
  frames.insert(frames.end(), member, after.end());
  return frames;
}

const Frame* FirstOutsideLibrary(const model::Stack& frames) {
  for (const Frame& frame : frames) {
    const model::FrameRole role = model::RoleOf(frame);
    // A shared libgmock has its own copies of std:: templates, which RoleOf takes for gMock's code.
    if (model::StartsWith(model::BareName(frame.function), "std::")) continue;
    if (role != model::FrameRole::kAllocator && role != model::FrameRole::kStandardLibrary) {
      return &frame;
    }
  }
  return nullptr;
}

bool IsFlatTable(const model::Stack& frames) {
  const Frame* caller = FirstOutsideLibrary(frames);
  if (caller == nullptr) return false;
  const std::string name = model::BareName(caller->function);
  return model::StartsWith(name, "absl::") && Contains(name, "container_internal::");
}

bool IsMockTable(const model::Stack& frames) {
  const Frame* caller = FirstOutsideLibrary(frames);
  if (caller == nullptr || model::RoleOf(*caller) != model::FrameRole::kFramework) return false;
  return model::AnyHarness(&model::Harness::AllocatesMockTable, *caller);
}

}  // namespace

runtime::StorageClaim JudgeClaim(StackNames& names, runtime::StorageClaim claim) {
  const model::Stack& frames = names.Frames(claim.stack);
  if (claim.container == Container::kMockTable || claim.container == Container::kFlatTable) {
    claim.is_true =
        claim.container == Container::kMockTable ? IsMockTable(frames) : IsFlatTable(frames);
    return claim;
  }
  const model::Stack around = FramesAroundCall(names, claim.stack);
  const string_view type = ProvenElementType(around, claim.container);
  claim.is_true = !IsRawMemory(type);
  if (claim.is_true && claim.container == Container::kDeque) {
    constexpr std::uint32_t kFunctionInLibcxx = 48;
    const std::uint32_t known_size = IsPointer(type) ? sizeof(void*) : kFunctionInLibcxx;
    claim.element_size =
        IsPointer(type) || IsFunction(type) ? known_size : names.AllocatedTypeSize(claim.stack);
  }
  return claim;
}

}  // namespace leakgate::check
