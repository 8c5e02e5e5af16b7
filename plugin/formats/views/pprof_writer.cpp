#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <new>
#include <ostream>
#include <protozero/pbf_writer.hpp>
#include <unordered_map>

#include "formats/io/printable.hpp"
#include "formats/views/writers.hpp"
#include "model/profiles/frame_label.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using protozero::pbf_writer;

// The field numbers of profile.proto, by message.
namespace field {
constexpr int kSampleType = 1, kSample = 2, kMapping = 3, kLocation = 4, kFunction = 5,
              kStringTable = 6, kPeriodType = 11, kComment = 13, kDefaultSampleType = 14;
constexpr int kId = 1;
constexpr int kTypeName = 1, kTypeUnit = 2;
constexpr int kSampleLocations = 1, kSampleValues = 2, kSampleLabel = 3;
constexpr int kLabelKey = 1, kLabelText = 2;
constexpr int kMappingLimit = 3, kMappingFile = 5, kMappingHasFunctions = 7,
              kMappingHasInlineFrames = 10;
constexpr int kLocationMapping = 2, kLocationAddress = 3, kLocationLine = 4;
constexpr int kLineFunction = 1, kLineNumber = 2;
constexpr int kFunctionName = 2, kFunctionSystemName = 3, kFunctionFile = 4;
}  // namespace field

class ProfileEncoder {
 public:
  explicit ProfileEncoder(const View& view) : view_(view), profile_(view.profile()) {
    StringId("");
    for (const bool allocated : {true, false}) {
      if (allocated && !profile_.has_allocated) continue;
      for (const bool objects : {true, false}) measures_.push_back({allocated, objects});
    }
  }

  std::string Encode() && {
    for (const model::Measure measure : measures_) {
      AddValueType(field::kSampleType, measure.name(), measure.objects ? "count" : "bytes");
    }
    AddValueType(field::kPeriodType, "space", "bytes");
    message_.add_uint64(field::kDefaultSampleType, StringId(view_.measure().name()));
    for (const auto* comments : {&view_.problems(), &profile_.warnings, &profile_.notes}) {
      for (const std::string& comment : *comments) {
        message_.add_uint64(field::kComment, StringId(comment));
      }
    }
    for (const model::Sample* stack : model::SamplesOf(profile_)) AddSample(*stack);
    AddMappings();
    for (const std::string* text : strings_) message_.add_string(field::kStringTable, *text);
    return std::move(bytes_);
  }

 private:
  struct Mapping {
    std::uint64_t id;
    std::uint64_t limit = 0;
  };

  std::uint64_t StringId(std::string_view text) {
    const auto [entry, added] = string_ids_.emplace(Printable(text), strings_.size());
    if (added) strings_.push_back(&entry->first);
    return entry->second;
  }

  void AddValueType(int tag, const char* name, const char* unit) {
    pbf_writer type(message_, tag);
    type.add_uint64(field::kTypeName, StringId(name));
    type.add_uint64(field::kTypeUnit, StringId(unit));
  }

  void AddSample(const model::Sample& stack) {
    std::vector<std::int64_t> values;
    values.reserve(measures_.size());
    for (const model::Measure measure : measures_) values.push_back(measure.ValueOf(stack));
    if (std::all_of(values.begin(), values.end(), [](std::int64_t value) { return value == 0; })) {
      return;
    }
    // One location holds a frame together with those inlined into it.
    std::vector<std::uint64_t> locations;
    std::vector<std::uint32_t> lines;
    for (const std::uint32_t& frame : stack.frames) {
      lines.push_back(frame);
      if (profile_.frames[frame].inlined && &frame != &stack.frames.back()) continue;
      locations.push_back(LocationId(lines));
      lines.clear();
    }
    if (locations.empty()) locations.push_back(LocationId({}));

    pbf_writer sample(message_, field::kSample);
    sample.add_packed_uint64(field::kSampleLocations, locations.begin(), locations.end());
    sample.add_packed_int64(field::kSampleValues, values.begin(), values.end());
    const auto add_label = [&](const char* key, std::string_view text) {
      pbf_writer label(sample, field::kSampleLabel);
      label.add_uint64(field::kLabelKey, StringId(key));
      label.add_uint64(field::kLabelText, StringId(text));
    };
    if (stack.kind != model::Kind::kLive) add_label("kind", model::KindName(stack.kind));
    for (const std::string& test : stack.tests) add_label("test", test);
  }

  std::uint64_t LocationId(const std::vector<std::uint32_t>& lines) {
    const auto [entry, added] = location_ids_.try_emplace(lines, location_ids_.size() + 1);
    if (!added) return entry->second;

    std::vector<std::pair<std::uint64_t, std::uint32_t>> places;
    for (const std::uint32_t index : lines) {
      const model::Frame& frame = profile_.frames[index];
      const std::string& system_name = frame.symbol.empty() ? frame.function : frame.symbol;
      places.emplace_back(FunctionId(view_.ShortName(index), system_name, frame.file), frame.line);
    }
    if (lines.empty()) places.emplace_back(FunctionId(model::kNoStack, "", ""), 0);

    pbf_writer location(message_, field::kLocation);
    location.add_uint64(field::kId, entry->second);
    const model::Frame no_frame;
    const model::Frame& outer = lines.empty() ? no_frame : profile_.frames[lines.back()];
    Mapping& mapping =
        mappings_.try_emplace(outer.module, Mapping{mappings_.size() + 1}).first->second;
    mapping.limit = std::max(mapping.limit, outer.offset + 1);
    location.add_uint64(field::kLocationMapping, mapping.id);
    location.add_uint64(field::kLocationAddress, outer.offset);
    for (const auto& [function, number] : places) {
      pbf_writer line(location, field::kLocationLine);
      line.add_uint64(field::kLineFunction, function);
      line.add_uint64(field::kLineNumber, number);
    }
    return entry->second;
  }

  std::uint64_t FunctionId(std::string_view name, std::string_view system_name,
                           std::string_view file) {
    const std::array<std::uint64_t, 3> key = {StringId(name), StringId(system_name),
                                              StringId(file)};
    const auto [entry, added] = function_ids_.emplace(key, function_ids_.size() + 1);
    if (added) {
      pbf_writer function(message_, field::kFunction);
      function.add_uint64(field::kId, entry->second);
      function.add_uint64(field::kFunctionName, key[0]);
      function.add_uint64(field::kFunctionSystemName, key[1]);
      function.add_uint64(field::kFunctionFile, key[2]);
    }
    return entry->second;
  }

  // pprof takes the first mapping for the main program, so libraries come second.
  void AddMappings() {
    for (const bool programs : {true, false}) {
      for (const auto& [module, mapping] : mappings_) {
        if (programs != (!module.empty() && !model::Contains(module, ".so"))) continue;
        pbf_writer message(message_, field::kMapping);
        message.add_uint64(field::kId, mapping.id);
        message.add_uint64(field::kMappingLimit, mapping.limit);
        message.add_uint64(field::kMappingFile, StringId(module));
        // These four stop pprof from naming the addresses again.
        for (int tag = field::kMappingHasFunctions; tag <= field::kMappingHasInlineFrames; ++tag) {
          message.add_bool(tag, true);
        }
      }
    }
  }

  const View& view_;
  const model::Profile& profile_;
  std::vector<model::Measure> measures_;
  std::string bytes_;
  pbf_writer message_{bytes_};
  std::unordered_map<std::string, std::uint64_t> string_ids_;
  std::vector<const std::string*> strings_;
  std::map<std::vector<std::uint32_t>, std::uint64_t> location_ids_;
  std::map<std::array<std::uint64_t, 3>, std::uint64_t> function_ids_;
  std::map<std::string, Mapping> mappings_;
};

void WriteGzipped(std::string_view bytes, std::ostream& out) {
  constexpr int kGzipWrapper = 16;
  constexpr std::size_t kPiece = 1U << 16U;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kGzipWrapper,
                   MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string buffer(kPiece, '\0');
  for (int status = Z_OK; status == Z_OK;) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
      stream.avail_in = static_cast<uInt>(std::min(bytes.size(), kPiece));
      bytes.remove_prefix(stream.avail_in);
    }
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = kPiece;
    status = deflate(&stream, bytes.empty() ? Z_FINISH : Z_NO_FLUSH);
    out << std::string_view(buffer.data(), kPiece - stream.avail_out);
  }
  deflateEnd(&stream);
}

}  // namespace

void WritePprof(const View& view, std::ostream& out) {
  WriteGzipped(ProfileEncoder(view).Encode(), out);
}

}  // namespace leakgate::formats
