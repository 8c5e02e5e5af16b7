#include "model/harnesses/harness.hpp"

namespace leakgate::model {

// Like the harnesses, never destroyed: a check can run in an exit handler.
const std::vector<const Harness*>& AllHarnesses() {
  static const auto* all = new std::vector<const Harness*>{
      &GoogleTest(),         &Catch2(),      &Doctest(), &BoostTest(), &JUnit(),
      &PrebuiltGoogleTest(), &WholeProgram()};
  return *all;
}

const Harness& HarnessNamed(std::string_view name) {
  for (const Harness* harness : AllHarnesses()) {
    if (harness->Name() == name) return *harness;
  }
  static const auto* unknown = new Harness;
  return *unknown;
}

}  // namespace leakgate::model
