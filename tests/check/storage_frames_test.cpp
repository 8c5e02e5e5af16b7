#include "check/inspect/storage_frames.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace leakgate::check {
namespace {

using runtime::Container;

model::Stack Allocating(const std::vector<std::string>& functions,
                        const std::string& module = "/a/test") {
  model::Stack frames;
  frames.emplace_back().Edit().function = "operator new(unsigned long)";
  for (const std::string& function : functions) {
    model::Frame& frame = frames.emplace_back().Edit();
    frame.function = function;
    frame.module = module;
  }
  return frames;
}

Container ContainerOf(const std::vector<std::string>& functions) {
  const model::Frame* sized_by = nullptr;
  return StorageKindOf(Allocating(functions), sized_by).container;
}

constexpr const char* kAllocate = "std::allocator<Job*>::allocate(unsigned long)";

TEST(StorageFrames, NameTheContainerInEachOfItsForms) {
  for (const std::string name : {"std::vector", "std::__1::vector", "std::__cxx1998::vector"}) {
    EXPECT_EQ(ContainerOf({kAllocate, name + "<Job*>::reserve(unsigned long)"}),
              Container::kVector);
  }
  EXPECT_EQ(ContainerOf({"std::pmr::memory_resource::allocate(unsigned long, unsigned long)",
                         "std::pmr::polymorphic_allocator<Job>::allocate(unsigned long)",
                         "std::_Deque_base<Job>::_M_allocate_node()"}),
            Container::kDeque);
}

TEST(StorageFrames, ProveNothingAboutLookAlikes) {
  EXPECT_EQ(ContainerOf({kAllocate, "Ring::Ring()", "std::vector<Ring>::emplace_back()"}),
            Container::kNone);
  // Without debug data, Ring's constructor can be inlined in the member.
  EXPECT_EQ(ContainerOf({"std::vector<Ring>::emplace_back()"}), Container::kNone);
  EXPECT_EQ(ContainerOf({kAllocate, "std::__1::__split_buffer<Job**>::push_back()", "Main()"}),
            Container::kNone);
  EXPECT_EQ(ContainerOf({"std::pmr::monotonic_buffer_resource::_M_new_buffer()",
                         "std::vector<Job*>::reserve(unsigned long)"}),
            Container::kNone);
  EXPECT_EQ(ContainerOf({}), Container::kNone);
}

TEST(StorageFrames, TakeTheElementFromTheContainerAndNotFromItsMergedBase) {
  EXPECT_EQ(ContainerOf({"std::_Vector_base<long>::_M_allocate(unsigned long)",
                         "std::vector<Job*>::reserve(unsigned long)"}),
            Container::kVector);
  EXPECT_EQ(ContainerOf({"std::_Vector_base<Job*>::_M_allocate(unsigned long)",
                         "std::vector<unsigned long>::reserve(unsigned long)"}),
            Container::kNone);
}

TEST(StorageFrames, AskTheDebugDataForTheSizeOfAbseilsSlots) {
  const model::Stack frames =
      Allocating({"absl::lts_20240722::container_internal::Allocate<8ul>(void*, unsigned long)",
                  "absl::lts_20240722::container_internal::HashSetResizeHelper::InitializeSlots()",
                  "absl::lts_20240722::container_internal::raw_hash_set<Policy>::resize()"});
  const model::Frame* sized_by = nullptr;
  EXPECT_EQ(StorageKindOf(frames, sized_by).container, Container::kFlatTable);
  EXPECT_EQ(sized_by, &static_cast<const model::Frame&>(frames.back()));
}

TEST(StorageFrames, FollowAbseilsFunctionsThatServeEveryTable) {
  const auto kind_in = [](const std::string& version, const std::string& function) {
    const std::string start = "absl::lts_" + version + "::container_internal::";
    const model::Frame* sized_by = nullptr;
    return StorageKindOf(Allocating({start + function, start + "raw_hash_set<Policy>::insert()"}),
                         sized_by);
  };
  const std::string grow =
      "PrepareInsertSmallNonSoo(absl::container_internal::PolicyFunctions const&)";
  EXPECT_TRUE(kind_in("20250814", grow).has_one_entry_tables);
  EXPECT_FALSE(kind_in("20260817", grow).has_one_entry_tables);
  EXPECT_EQ(kind_in("20260817", grow).container, Container::kFlatTable);
  EXPECT_EQ(kind_in("20250814", "NodeHashMapPolicy<int, Job>::new_element()").container,
            Container::kNone);
}

TEST(StorageFrames, LeaveOffsetsToTheUsersBlocksAndFontconfigs) {
  EXPECT_FALSE(HasNoOffsets(Allocating({"Tree::Insert()"})));
  EXPECT_FALSE(
      HasNoOffsets(Allocating({"testing::internal::TestFactoryImpl<Fixture>::CreateTest()"})));
  EXPECT_FALSE(HasNoOffsets(Allocating({"FcPatternCreate"}, "/usr/lib/libfontconfig.so.1")));
  EXPECT_TRUE(HasNoOffsets(Allocating({"g_malloc0"}, "/usr/lib/libglib-2.0.so.0")));
  EXPECT_TRUE(
      HasNoOffsets(Allocating({"std::__cxx11::basic_string<char>::_M_mutate()", "Main()"})));
  EXPECT_TRUE(HasNoOffsets(Allocating({"testing::TestResult::AddTestPartResult()"})));
}

}  // namespace
}  // namespace leakgate::check
