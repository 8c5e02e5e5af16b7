#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "model/values/finding.hpp"

namespace leakgate::jvm {

// The kind `java`: objects, classes, threads and Unsafe memory that a test adds to the JVM in every
// round. The first round is a warm-up and does not count.
class JavaGrowth {
 public:
  // Both throw check::Inconclusive.
  void TestOpened(const check::Scope& test);
  // Gives findings in the last of the test's `rounds`.
  std::vector<model::Finding> TestClosed(const check::Scope& test, int rounds);

 private:
  struct Snapshot {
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

  // One finding for each thing that grew, keyed by its name.
  using Gains = std::map<std::string, model::Finding>;

  static Snapshot TakeSnapshot();
  static Gains Compare(const Snapshot& before, const Snapshot& after);

  std::optional<Snapshot> opening_;
  std::map<std::string, Gains> steady_gains_;  // By test.
};

}  // namespace leakgate::jvm
