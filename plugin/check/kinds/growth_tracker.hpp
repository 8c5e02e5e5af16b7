#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/kinds/stack_totals.hpp"

namespace leakgate::check {

class HolderChains;

// Finds the kind `growing`: measures how much memory each cause holds while some code runs again
// and again.
class GrowthTracker {
 public:
  // Whether it counts as growth when a container that has doubled before gets fuller without
  // reallocating. Use kIsGrowth only if the tracker sees all code that runs between measurements;
  // otherwise other code may have done the filling.
  enum class Filling : std::uint8_t { kIsNoGrowth, kIsGrowth };

  explicit GrowthTracker(Filling filling = Filling::kIsNoGrowth) : filling_(filling) {}

  void Follow(const std::vector<runtime::Block>& blocks);

  // Measures the followed blocks that are still reachable, after `rounds` rounds in all. Throws
  // Inconclusive.
  void Measure(Inspector& inspector, std::uint64_t rounds, const void* frame);

  // Records the rest of the heap as of the last measurement. Growing() uses it to recognise a
  // full cache, in which the followed blocks only replace older ones.
  void NoteOtherBlocks();

  // The causes that held more at each of the last `steps` measurements than at the one before. The
  // amount is what one round adds.
  [[nodiscard]] std::vector<model::Finding> Growing(Inspector& inspector, std::size_t steps) const;

  // Whether the finding's cause has kept growing over the last `steps` measurements. A second look
  // is needed because a fluctuating size can rise a few times in a row by chance.
  [[nodiscard]] bool Confirms(const model::Finding& finding, std::size_t steps) const;

  // Whether no cause held more at the last measurement than at the one before.
  [[nodiscard]] bool HasLevelledOff() const;
  [[nodiscard]] std::uint64_t followed_bytes() const;

 private:
  struct Footprint {
    model::Amount allocated;
    std::uint64_t used_bytes = 0;
    // The part in containers that have doubled: at least half full, and not sized by reserve().
    std::uint64_t used_in_doubled = 0;

    [[nodiscard]] bool Exceeds(const Footprint& earlier) const {
      // A buffer that was flushed is not growing, even if its capacity has doubled meanwhile.
      if (allocated.blocks == earlier.allocated.blocks && used_bytes < earlier.used_bytes) {
        return false;
      }
      return allocated.bytes > earlier.allocated.bytes ||
             (allocated.bytes == earlier.allocated.bytes && used_bytes > earlier.used_bytes);
    }
  };

  struct Cause {
    std::string fingerprint;
    // May show another cause's stack, if that code made the container double.
    model::Finding example;
    std::vector<Footprint> history;  // One for each measurement.
  };

  // What one stack's blocks contribute to a cause.
  struct Share {
    std::uint64_t used_bytes = 0;
    Cause* cause = nullptr;
    std::uint32_t first_link = 0;
  };
  using Shares = std::map<runtime::StackId, Share>;

  struct Container {
    std::uint64_t capacity;
    Cause* cause;
  };

  Cause& CauseOf(const model::Stack& frames);
  Shares MeasureShares(Inspector& inspector, const HolderChains& chains);
  void ChooseExamples(Inspector& inspector, HolderChains& chains, const Shares& shares);
  [[nodiscard]] bool Grows(const Cause& cause, std::size_t first) const;
  void DropReplacements(Inspector& inspector, std::size_t first,
                        std::vector<const Cause*>& causes) const;
  [[nodiscard]] model::Finding Describe(const Cause& cause, std::size_t first) const;

  Filling filling_;
  std::vector<runtime::Block> blocks_;
  std::map<std::string, Cause> causes_;  // By fingerprint.
  std::vector<std::uint64_t> rounds_;
  std::map<std::size_t, StackTotals> other_blocks_;  // By measurement.
  Shares last_shares_;
  // By the address of the container object, which stays the same when its buffer is reallocated.
  std::unordered_map<runtime::Address, Container> containers_;
};

}  // namespace leakgate::check
