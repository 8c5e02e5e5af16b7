#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::model {

// One number for each of millions of objects. A deque grows without a copy, and its pieces are
// reused by the next column once it is freed.
using Column = std::deque<std::uint32_t>;

// One field, or the elements of an array, as a step on a path.
struct Reference {
  Frame frame;
  bool starts_path = false;  // A static field says enough, whatever holds its class.
};

// What objects of one class have in common. Each Class object has a type of its own.
struct ObjectType {
  std::string name;                   // Empty for a node that is no object, such as a static field.
  std::uint32_t size = 0;             // For an array, without the elements.
  std::uint32_t element_size = 0;     // 0 unless it is an array.
  std::vector<Reference> references;  // By position. The last one stands for all further ones.
};

// A number that belongs to only some of the objects.
struct ObjectFigure {
  std::uint32_t object;
  std::uint32_t value;
};

// A Java heap's objects and the strong references between them. Objects are numbered from 1.
struct ObjectGraph {
  static constexpr std::uint32_t kNull = 0;
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  static constexpr std::uint32_t kAbsent = 0;  // The type of what is referred to, but not dumped.

  std::vector<ObjectType> types{1};
  Column type_of{kAbsent};
  Column first_target{0};  // Where the object's references start in `targets`.
  Column targets{kEnd};    // Each object's list ends with kEnd.
  std::deque<ObjectFigure> array_lengths;
  std::deque<ObjectFigure> native_bytes;  // Of direct buffers.

  std::vector<std::uint32_t> lasting_roots;  // Classes and threads.
  // Local variables and the like. They come and go, so they hold only what nothing else does.
  std::vector<std::uint32_t> passing_roots;
  bool is_cut = false;
};

}  // namespace leakgate::model
