#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/dumps/hprof_classes.hpp"

namespace leakgate::formats {

// The roots of an .hprof file, and the threads' stacks that say whose local variable a root is.
class HprofRoots {
 public:
  HprofRoots(HprofInput& input, const HprofClasses& classes, ObjectNumbers& numbers)
      : input_(input), classes_(classes), numbers_(numbers) {}

  // Each reads the body of one record.
  void ReadFrame();
  void ReadTrace();
  // False if the tag is no root's.
  bool ReadRoot(std::uint64_t tag);

  void AddFinalizable(std::uint64_t id);

  // Adds one node for each sort of root, which refers to the objects.
  void Finish(model::ObjectGraph& graph);

 private:
  using Objects = std::vector<std::uint32_t>;

  [[nodiscard]] model::Frame LocalVariable(std::uint32_t thread, std::uint32_t depth) const;

  HprofInput& input_;
  const HprofClasses& classes_;
  ObjectNumbers& numbers_;
  std::unordered_map<std::uint64_t, model::Frame> frames_;
  std::unordered_map<std::uint32_t, std::vector<std::uint64_t>> stack_of_thread_;
  Objects threads_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Objects> locals_;  // By thread and depth.
  std::map<std::string_view, Objects> others_;
};

}  // namespace leakgate::formats
