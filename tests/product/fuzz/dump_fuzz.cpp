#include <cstdint>
#include <cstdlib>

#include "formats/dumps/dump_reader.hpp"
#include "model/values/input_error.hpp"
#include "product/fuzz/input_file.hpp"
#include "symbols/dump_frames.hpp"
#include "symbols/zip_archive.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using leakgate::model::Group;
  leakgate::symbols::StoredEntryAt({reinterpret_cast<const char*>(data), size}, size / 2);
  try {
    leakgate::formats::TextStream input(FileHolding(data, size));
    leakgate::model::Dump dump = leakgate::formats::ReadDump(input, {});
    // The input must not choose which of this machine's files are opened.
    for (auto& mapping : dump.mappings) mapping.path = "absent.so";
    for (auto& location : dump.locations) location.module.clear();
    const leakgate::model::Profile profile = leakgate::symbols::NameFrames(std::move(dump), {});
    for (const Group& group : profile.groups) {
      for (const std::uint32_t frame : group.frames) {
        if (frame >= profile.frames.size()) std::abort();
      }
    }
  } catch (const leakgate::model::InputError&) {
    return 0;  // Refusing is right. Anything else that escapes is a fault.
  }
  return 0;
}
