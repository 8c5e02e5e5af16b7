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

// Follows what each cause keeps while some code runs again and again.
class GrowthTracker {
 public:
  // Whether it is growth when a container that has doubled before is filled, but stays in its
  // buffer. Only whoever sees all that runs can blame anyone for that.
  enum class Filling : std::uint8_t { kIsNoGrowth, kIsGrowth };

  explicit GrowthTracker(Filling filling = Filling::kIsNoGrowth) : filling_(filling) {}

  void Follow(const std::vector<runtime::Block>& blocks);

  // Measures the followed blocks that are still reachable, after `rounds` rounds in all. Throws
  // Inconclusive.
  void Measure(Inspector& inspector, std::uint64_t rounds, const void* frame);

  // Notes the rest of the heap at the last measurement. Judged from there, a cache that was full
  // already does not grow as the followed blocks take the place of its older ones.
  void NoteOtherBlocks();

  // The causes that held more at each of the last `steps` measurements than at the one before. The
  // amount is what one round adds.
  [[nodiscard]] std::vector<model::Finding> Growing(Inspector& inspector, std::size_t steps) const;

  // Whether the finding's cause has gone on growing over the last `steps` measurements. A size that
  // goes up and down can rise a few times in a row by chance.
  [[nodiscard]] bool Confirms(const model::Finding& finding, std::size_t steps) const;

  // Whether no cause held more at the last measurement than at the one before.
  [[nodiscard]] bool HasLevelledOff() const;
  [[nodiscard]] std::uint64_t followed_bytes() const;

 private:
  struct Footprint {
    model::Amount allocated;
    std::uint64_t used_bytes = 0;
    std::uint64_t used_in_doubled = 0;  // In containers that are as full as doubling leaves them.

    [[nodiscard]] bool Exceeds(const Footprint& earlier) const {
      // A buffer that has been flushed can still have doubled.
      if (allocated.blocks == earlier.allocated.blocks && used_bytes < earlier.used_bytes) {
        return false;
      }
      return allocated.bytes > earlier.allocated.bytes ||
             (allocated.bytes == earlier.allocated.bytes && used_bytes > earlier.used_bytes);
    }
  };

  struct Cause {
    std::string fingerprint;
    model::Finding example;  // Its frames can be another cause's, if that made a container double.
    std::vector<Footprint> history;  // One for each measurement.
  };

  // Of one stack's blocks.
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
  // By their address.
  std::unordered_map<runtime::Address, Container> containers_;
};

}  // namespace leakgate::check
