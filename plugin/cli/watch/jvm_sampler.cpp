#include "cli/watch/jvm_sampler.hpp"

#include <algorithm>
#include <ctime>

#include "cli/proc/proc_files.hpp"
#include "cli/watch/java_heap_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// Of the counters named PREFIX, then `depth` dots among other characters, then ENDING.
std::uint64_t SumOf(const PerfCounters& counters, std::string_view prefix, std::string_view ending,
                    int depth) {
  std::uint64_t sum = 0;
  for (const auto& [name, value] : counters) {
    if (model::StartsWith(name, prefix) && model::EndsWith(name, ending) &&
        std::count(name.begin() + prefix.size(), name.end() - ending.size(), '.') == depth) {
      sum += value;
    }
  }
  return sum;
}

std::uint64_t ValueOf(const PerfCounters& counters, std::string_view name) {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

}  // namespace

void JvmSampler::AddTo(model::WatchSample& sample) {
  if (counters_path_.empty() && sample.seconds >= next_search_) Search(sample.seconds);
  if (counters_path_.empty()) return;
  const PerfCounters counters = ReadPerfCounters(ReadOrEmpty(counters_path_));
  if (counters.empty()) return;

  // The first space is eden, where objects are made. What is elsewhere has survived a collection.
  const std::uint64_t used = SumOf(counters, "sun.gc.generation.", ".used", 2);
  sample.jvm.eden_bytes = ValueOf(counters, "sun.gc.generation.0.space.0.used");
  sample.values[model::kJavaHeap] = used - sample.jvm.eden_bytes;
  sample.values[model::kClasses] = ValueOf(counters, "java.cls.loadedClasses") +
                                   ValueOf(counters, "java.cls.sharedLoadedClasses") -
                                   ValueOf(counters, "java.cls.unloadedClasses");
  sample.jvm.collections = SumOf(counters, "sun.gc.collector.", ".invocations", 0);
  sample.jvm.old_collections =
      sample.jvm.collections - ValueOf(counters, "sun.gc.collector.0.invocations");
  sample.jvm.java_threads = ValueOf(counters, "java.threads.live");
  sample.jvm.metaspace_bytes = ValueOf(counters, "sun.gc.metaspace.used");
  if (sample.seconds < next_smaps_) return;

  // Reading smaps holds up the process's own calls of mmap, so it gets a fiftieth of the time.
  const std::clock_t start = std::clock();
  AddNativeMemory(counters, sample);
  next_smaps_ = sample.seconds + 50.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// A launcher may become a JVM at any time, but most do so at once.
void JvmSampler::Search(double seconds) {
  if (!first_seen_) first_seen_ = seconds;
  next_search_ = seconds + (seconds - *first_seen_) / 10;
  const std::vector<Mapping> mappings = MappingsOf(pid_);
  const auto find = [&](std::string_view part) {
    return std::find_if(mappings.begin(), mappings.end(), [&](const Mapping& mapping) {
      return model::Contains(mapping.path, part);
    });
  };
  const auto library = find("/libjvm.so");
  if (library == mappings.end()) return;
  has_found_jvm_ = true;
  const auto counters = find("/hsperfdata_");
  if (counters == mappings.end()) return;
  counters_path_ = ProcPath(pid_, "root") + counters->path;  // It may be in a container.
  buffers_ = std::make_unique<DirectBufferCounter>(pid_, library->path, library->start);
}

void JvmSampler::AddNativeMemory(const PerfCounters& counters, model::WatchSample& sample) {
  sample.values[model::kDirectBuffers] = buffers_->Bytes();
  // A collection can hide the counter for a moment.
  if (sample.values[model::kDirectBuffers]) buffer_bytes_ = *sample.values[model::kDirectBuffers];

  const std::vector<Mapping> mappings = MappingsOf(pid_, /*with_sizes=*/true);
  // Under some collectors the generations divide the heap, and under others each may take it all.
  const std::optional<std::uint64_t> heap =
      PrivateBytesOfHeap(mappings,
                         {ValueOf(counters, "sun.gc.generation.1.maxCapacity"),
                          SumOf(counters, "sun.gc.generation.", ".maxCapacity", 0)},
                         SumOf(counters, "sun.gc.generation.", ".capacity", 0));
  if (!heap) return;
  std::uint64_t all = 0;
  for (const Mapping& mapping : mappings) {
    all += mapping.private_bytes;
    if (mapping.writable && mapping.executable) sample.jvm.code_bytes += mapping.private_bytes;
  }
  sample.jvm.touched_heap_bytes = *heap + SharedBytesOfHeap(mappings);
  const std::uint64_t known =
      *heap + sample.jvm.code_bytes + sample.jvm.metaspace_bytes + buffer_bytes_;
  sample.values[model::kNative] = all - std::min(all, known);
}

}  // namespace leakgate::cli
