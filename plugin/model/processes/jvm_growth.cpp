#include "model/processes/jvm_growth.hpp"

#include <algorithm>
#include <cmath>

namespace leakgate::model {
namespace {

constexpr double kKiB = 1024;
constexpr double kMiB = kKiB * kKiB;

// The first and last samples in which a metric was judged, less the start-up.
class Span {
 public:
  Span(const WatchedProcess& process, MetricIndex metric, const WatchLimits& limits) {
    const std::vector<WatchSample>& samples = process.history.samples();
    const double start = std::max(limits.warm_up_seconds, samples.front().seconds);
    const double from = start + (samples.back().seconds - start) / 10;
    first_ = last_ = &samples.back();
    for (const WatchSample& sample : samples) {
      if (sample.seconds < from || !sample.values[metric] || !sample.values[kJavaHeap]) continue;
      if (sample.seconds < first_->seconds) first_ = &sample;
      last_ = &sample;
    }
  }

  [[nodiscard]] double seconds() const { return last_->seconds - first_->seconds; }
  [[nodiscard]] double Of(std::uint64_t JvmActivity::*figure) const {
    return Between(first_->jvm.*figure, last_->jvm.*figure);
  }
  [[nodiscard]] double Of(MetricIndex metric) const {
    return Between(first_->values[metric].value_or(0), last_->values[metric].value_or(0));
  }

 private:
  static double Between(std::uint64_t first, std::uint64_t last) {
    return static_cast<double>(last - std::min(first, last));
  }

  const WatchSample* first_;
  const WatchSample* last_;
};

// What the JVM may allocate for itself: the collector's tables for the heap that it touches, the
// compiler's scratch space for the code that it makes, and something for each class and thread.
// The scratch space for one large method shows as a step. A class with a loader of its own has been
// measured at up to 15 KiB.
double NativeOverhead(const Span& span, Shape shape) {
  const double for_each_code_byte = shape == Shape::kSteps || shape == Shape::kUnsettled ? 32 : 8;
  return span.Of(&JvmActivity::touched_heap_bytes) / 8 +
         span.Of(&JvmActivity::code_bytes) * for_each_code_byte +
         span.Of(&JvmActivity::metaspace_bytes) + span.Of(kClasses) * 24 * kKiB +
         span.Of(kThreads) * 256 * kKiB;
}

}  // namespace

void JudgeJvm(WatchedProcess& process, const WatchLimits& limits) {
  auto& growth = process.growth;
  const auto excuse = [&](MetricIndex metric, double allowance) {
    const Span span(process, metric, limits);
    const bool is_unsettled = growth[metric].shape == Shape::kUnsettled;
    const double rise = std::min(
        span.Of(metric), is_unsettled ? HUGE_VAL : growth[metric].per_second * span.seconds());
    if ((is_unsettled || growth[metric].grows()) && rise <= allowance)
      growth[metric] = {Shape::kOverhead, 0, 0};
  };

  const Span heap(process, kJavaHeap, limits);
  process.saw_old_collection = heap.Of(&JvmActivity::old_collections) > 0;
  // Each class and thread has objects too.
  excuse(kJavaHeap, (heap.Of(kClasses) * 8 + heap.Of(kThreads) * 4) * kKiB);
  // Growth takes three steps to show. A JVM that allocates next to nothing cannot be growing.
  const double collections = heap.Of(&JvmActivity::collections);
  // ZGC's counters change only when it collects, but the pages that it touches still show.
  const Span native(process, kNative, limits);
  const double allocated =
      std::max(heap.Of(&JvmActivity::eden_bytes), native.Of(&JvmActivity::touched_heap_bytes));
  const bool allocates = collections > 0 || allocated >= static_cast<double>(limits.least_bytes);
  if (allocates && collections < 3 && !growth[kJavaHeap].grows())
    growth[kJavaHeap] = {Shape::kUncollected, 0, 0};

  // The collector and the compiler start their threads as they need them.
  constexpr double kMostJvmThreads = 64;
  if (heap.Of(&JvmActivity::java_threads) < kMetrics[kThreads].least_rise)
    excuse(kThreads, kMostJvmThreads);

  if (growth[kNative].shape == Shape::kTooShort) return;  // Only the totals can show that part.
  excuse(kNative,
         static_cast<double>(limits.least_bytes) + NativeOverhead(native, growth[kNative].shape));
  // glibc reserves 64 MiB for each thread that allocates. Beyond that, blocks leak unwritten.
  const bool a_part_grows = std::any_of(kJvmParts.begin(), kJvmParts.end(),
                                        [&](MetricIndex part) { return growth[part].grows(); });
  if (!limits.is_named[kVirtual])
    excuse(kVirtual, a_part_grows ? HUGE_VAL : (4 + native.Of(kThreads)) * 72 * kMiB);
  for (const MetricIndex total : {kResident, kPrivate, kVirtual}) {
    const bool is_judged = limits.is_named[total] || (total == kVirtual && growth[total].grows());
    if (!is_judged) growth[total] = {Shape::kSplit, 0, 0};
  }
}

}  // namespace leakgate::model
