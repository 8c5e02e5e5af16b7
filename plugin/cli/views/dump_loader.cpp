#include "cli/views/dump_loader.hpp"

#include <filesystem>
#include <system_error>

#include "formats/dumps/dump_reader.hpp"
#include "model/values/input_error.hpp"
#include "symbols/dump_frames.hpp"

namespace leakgate::cli {

void DeclareDumpOptions(Parameters& parameters, DumpOptions* options) {
  parameters.Option("--symbols", "DIR", &options->symbol_folders,
                    "Look for a dump's programs, libraries and APKs in this sysroot or build tree");
  parameters.Option("--skip-first", "N", &options->skip_first,
                    "Leave out the first N allocations of an AIX report, by their ordinal");
  parameters
      .Option("--zygote", "WHICH", &options->zygote,
              "What an Android app inherited from the zygote")
      .OneOf({"include", "exclude", "only"});
  parameters.Flag("--no-unsample", &options->no_unsample,
                  "Show a sampled profile's own figures, not estimates");
}

model::Profile LoadDump(formats::TextStream& input, const DumpOptions& options) {
  std::vector<std::string> places;
  for (const std::string& folder : options.symbol_folders) {
    std::error_code error;
    places.push_back(std::filesystem::absolute(folder, error));
    if (!std::filesystem::exists(folder, error)) {
      throw model::InputError("--symbols " + folder + ": " +
                              (error ? error.message() : "no such folder"));
    }
  }
  formats::ReadOptions reading;
  reading.skip_first = options.skip_first;
  reading.unsample = !options.no_unsample;
  if (options.zygote == "exclude") reading.zygote = formats::Zygote::kExclude;
  if (options.zygote == "only") reading.zygote = formats::Zygote::kOnly;
  return symbols::NameFrames(formats::ReadDump(input, reading), places);
}

}  // namespace leakgate::cli
