#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/explain/source_text.hpp"
#include "check/names/stack_names.hpp"
#include "runtime/record.hpp"
#include "symbols/class_layout.hpp"

namespace leakgate::check {

// What a block is. A block records no type, so this comes from its vtable pointer, or from the
// statement that allocated it where the size of the class named there is the block's.
struct BlockType {
  enum class Counts : std::uint8_t {
    kNone,
    kOnly,       // The control block of a std::shared_ptr, whose object lies elsewhere.
    kAndObject,  // As make_shared allocates it. The other fields describe the object.
  };

  std::string name;  // Empty if unknown.
  const symbols::ClassLayout* layout = nullptr;
  std::uint64_t object_offset = 0;
  Counts counts = Counts::kNone;
  bool counts_from_zero = false;  // libc++ stores one less than the number of owners.

  // Null if unknown. `offset` is from the start of the block.
  [[nodiscard]] const symbols::ClassLayout::Member* MemberAt(std::uint64_t offset) const;
};

class BlockTypes {
 public:
  using Stacks = std::vector<const model::Stack*>;

  BlockTypes(StackNames& names, SourceText& source) : names_(names), source_(source) {}

  // The first of `stacks` allocated the block. A compiler need not describe a class in every unit
  // that uses it, so the units of the other stacks are searched too.
  BlockType Of(std::uint64_t size, runtime::Address first_word, const Stacks& stacks);
  BlockType Of(const runtime::Block& block);

  // Whether the block can be of this class, of one derived from it, or an array of it.
  bool MayBe(const runtime::Block& block, const symbols::ClassLayout& layout);

  // Null if no unit of the stacks defines it. The name is as ReadableName gives it.
  const symbols::ClassLayout* LayoutOf(const std::string& class_name, const Stacks& stacks);

 private:
  // The classes with this unqualified name in the first unit that defines any.
  std::vector<const symbols::ClassLayout*> ClassesNamed(const std::string& name,
                                                        const Stacks& stacks);
  std::string ClassOfVtable(runtime::Address pointer);
  const symbols::ClassLayout* ClassInStatement(std::uint64_t size, const Stacks& stacks);

  StackNames& names_;
  SourceText& source_;
};

// "Packet::payload"
std::string NameOfMember(const symbols::ClassLayout::Member& member);

}  // namespace leakgate::check
