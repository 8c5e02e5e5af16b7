#include <cstdint>
#include <cstdlib>

#include "formats/dumps/dump_reader.hpp"
#include "model/profiles/java_groups.hpp"
#include "model/values/input_error.hpp"
#include "product/fuzz/input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using leakgate::model::Group;
  try {
    leakgate::formats::TextStream input(FileHolding(data, size));
    leakgate::model::Profile profile = leakgate::formats::ReadDump(input, {}).profile;
    if (!profile.counts_objects()) return 0;
    std::uint64_t bytes = 0;
    for (const Group& group : profile.groups) bytes += group.in_use.bytes;
    // Gathering must neither lose bytes nor count them twice.
    leakgate::model::GatherRetainedObjects(profile);
    for (const auto* sample : SamplesOf(profile)) bytes -= sample->in_use.bytes;
    if (bytes != 0) std::abort();
  } catch (const leakgate::model::InputError&) {
    return 0;
  }
  return 0;
}
