#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/watch/writers.hpp"

namespace leakgate::formats {
namespace {

struct Advice {
  model::MetricIndex part;
  std::string_view text;  // {0} is the process's id.
};

constexpr std::string_view kCompareDumps =
    "\n  jcmd {0} GC.heap_dump \"$PWD/1.hprof\"    # and later, 2.hprof"
    "\n  leakgate diff 1.hprof 2.hprof";
constexpr std::string_view kAttach = "\n  leakgate attach --pid {0} --duration 60";

constexpr std::array<Advice, 6> kAdvice = {{
    {model::kJavaHeap, "The Java heap grows. To see which objects, and what holds them:"},
    {model::kClasses, "Loaded classes grow. To see what holds their class loaders:"},
    {model::kThreads, "Threads grow. To see what they are doing:\n  jcmd {0} Thread.print"},
    {model::kDirectBuffers, "Direct buffers grow. To see what holds them:"},
    {model::kNative, "Other native memory grows. To see which code allocates it:"},
    {model::kVirtual, "Native memory that is never written grows. To see which code allocates it:"},
}};

std::vector<std::string> AdviceOnJvm(const model::WatchedProcess& process) {
  if (!process.Has(model::kJavaHeap)) {
    return {
        "This JVM has no hsperfdata file that can be read, so its parts are not told apart. Start "
        "it without -XX:-UsePerfData and -XX:+PerfDisableSharedMem."};
  }
  const auto shape = [&](model::MetricIndex metric) { return process.growth[metric].shape; };
  std::vector<std::string> advice;
  for (const auto& [part, start] : kAdvice) {
    if (!process.growth[part].grows() || (part == model::kVirtual && !advice.empty())) continue;
    std::string text(start);
    const bool is_native = part == model::kNative || part == model::kVirtual;
    if (part != model::kThreads) text += is_native ? kAttach : kCompareDumps;
    advice.push_back(fmt::format(fmt::runtime(text), process.pid));
  }
  if (process.growth[model::kJavaHeap].grows() && !process.saw_old_collection) {
    advice.emplace_back(
        "The old generation was not collected meanwhile, so some of that may be garbage. A heap "
        "dump collects it first.");
  }
  if (shape(model::kJavaHeap) == model::Shape::kUncollected) {
    advice.push_back(fmt::format(
        "The Java heap is not judged. Watch for longer, or run `jcmd {} GC.run` a few times "
        "meanwhile.",
        process.pid));
  }
  if (process.growth[model::kNative].grows() && !process.Has(model::kDirectBuffers))
    advice.emplace_back("That may be direct buffers, which a heap dump shows.");
  const auto is_open = [&](model::MetricIndex part) {
    return shape(part) == model::Shape::kUnsettled || shape(part) == model::Shape::kTooShort;
  };
  if (advice.empty()) {
    advice.emplace_back(std::any_of(model::kJvmParts.begin(), model::kJvmParts.end(), is_open)
                            ? "No part of this JVM's memory has been seen to keep growing, but not "
                              "all have settled. Watch for longer."
                            : "No part of this JVM's memory keeps growing.");
  }
  return advice;
}

}  // namespace

std::vector<std::string> AdviceOn(const model::WatchedProcess& process) {
  if (process.is_jvm) return AdviceOnJvm(process);
  const bool grows =
      process.growth[model::kResident].grows() || process.growth[model::kPrivate].grows();
  if (!grows || process.ended) return {};
  return {"To see which code allocates the memory:" + fmt::format(kAttach, process.pid)};
}

}  // namespace leakgate::formats
