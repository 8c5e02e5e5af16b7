#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "model/values/finding.hpp"

namespace leakgate::jvm {

// The kind `java`: what a test adds to the JVM in every round but its first, which warms up.
class JavaGrowth {
 public:
  // Both throw check::Inconclusive.
  void TestOpened(const check::Scope& test);
  // Gives findings in the last of the test's `rounds`.
  std::vector<model::Finding> TestClosed(const check::Scope& test, int rounds);

 private:
  struct Census {
    struct Class {
      model::Amount amount;
      std::string source_file;
      std::map<std::string, std::uint64_t> objects_by_holder;
    };

    std::map<std::string, Class> objects;
    std::vector<std::string> classes;
    std::vector<std::string> threads;
    model::Amount unsafe_memory;
  };

  // One finding for each thing that grew, by its name.
  using Gains = std::map<std::string, model::Finding>;

  static Census TakeCensus();
  static Gains Compare(const Census& before, const Census& after);

  std::optional<Census> opening_;
  std::map<std::string, Gains> steady_gains_;  // By test.
};

}  // namespace leakgate::jvm
