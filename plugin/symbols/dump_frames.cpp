#include "symbols/dump_frames.hpp"

#include <elf.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/stacks/fingerprint.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"
#include "symbols/demangle.hpp"
#include "symbols/module_search.hpp"
#include "symbols/range_index.hpp"
#include "symbols/symbolizer.hpp"

namespace leakgate::symbols {
namespace {

std::optional<std::uint64_t> AddressInFile(const ElfFile& file, std::uint64_t offset) {
  for (const ElfFile::Segment& segment : file.loaded_segments()) {
    if (offset - segment.offset < segment.file_size)
      return offset - segment.offset + segment.address;
  }
  return std::nullopt;
}

std::string ListOf(const std::set<std::string>& paths) {
  constexpr std::size_t kMostListed = 5;
  std::string list;
  std::size_t count = 0;
  for (const std::string& path : paths) {
    if (count == kMostListed)
      return list + " and " + std::to_string(paths.size() - count) + " more";
    list.append(count++ > 0 ? ", " : "").append(model::BaseName(path));
  }
  return list;
}

// From a run-time address to frames.
class Resolver {
 public:
  Resolver(const model::Dump& dump, const std::vector<std::string>& places)
      : has_return_addresses_(dump.has_return_addresses),
        java_frames_(dump.java_frames),
        search_(places) {
    for (const std::string& place : places) symbolizer_.AddDebugRoot(place);
    for (const model::DumpedMapping& mapping : dump.mappings) {
      ranges_.Add(mapping.start, mapping.end, &mapping);
      by_path_[mapping.path].push_back(&mapping);
    }
    ranges_.Sort();
  }

  model::Stack Frames(const model::Location& location) {
    const auto java = java_frames_.find(location.address);
    if (java != java_frames_.end()) return {java->second};
    model::Stack frames = FromMaps(location.address);
    if (frames.back()->function.empty() && !location.module.empty())
      frames = FromNamedModule(location);
    // If the file may be from another build, trust the name in the dump instead.
    if (!location.function.empty() && doubtful_.count(frames.back()->module) != 0) {
      frames = Unnamed(frames.back()->module, frames.back()->offset);
    }
    model::Frame& outer = frames.back().Edit();
    if (outer.function.empty() && !location.function.empty()) {
      outer.function = Demangle(location.function);
      if (outer.function != location.function) outer.symbol = location.function;
    }
    return frames;
  }

  void Explain(model::Profile& profile) const {
    if (!missing_.empty()) {
      profile.notes.push_back("No file was found for " + ListOf(missing_) +
                              ". To name the frames there, give --symbols DIR.");
    }
    if (!doubtful_.empty()) {
      profile.warnings.push_back("names may be wrong in " + ListOf(doubtful_) +
                                 ": the code's size is not that in the dump's map list. Give the "
                                 "build that ran with --symbols DIR");
    }
  }

 private:
  static model::Stack Unnamed(const std::string& module, std::uint64_t offset) {
    model::Frame frame;
    frame.module = module;
    frame.offset = offset;
    return {frame};
  }

  model::Stack Named(const std::string& module, const ElfFile& file, std::uint64_t address) {
    model::Stack frames = symbolizer_.Frames({file.path(), "", file.start()}, address);
    for (model::SharedFrame& frame : frames) frame.Edit().module = module;
    return frames;
  }

  model::Stack FromMaps(std::uint64_t address) {
    std::uint64_t call = has_return_addresses_ ? address - 1 : address;
    const model::DumpedMapping* const* entry = ranges_.Find(call);
    if (entry == nullptr) return Unnamed("", address);
    const model::DumpedMapping& mapping = **entry;
    const FoundModule& module = ModuleOf(mapping);
    // A return address in Thumb code has its lowest bit set.
    if (has_return_addresses_ && module.file && module.file->machine() == EM_ARM) {
      call -= address & 1U;
    }

    const std::uint64_t offset =
        call - mapping.start + mapping.file_offset.value_or(0) - module.start;
    const std::optional<std::uint64_t> in_file =
        module.file ? AddressInFile(*module.file, offset) : std::nullopt;
    return in_file ? Named(module.name, *module.file, *in_file) : Unnamed(module.name, offset);
  }

  model::Stack FromNamedModule(const model::Location& location) {
    const auto [entry, is_new] = named_modules_.try_emplace(location.module);
    if (is_new) entry->second = search_.FindByName(location.module);
    return entry->second ? Named(location.module, *entry->second, location.module_offset)
                         : Unnamed(location.module, location.module_offset);
  }

  const FoundModule& ModuleOf(const model::DumpedMapping& mapping) {
    const auto [entry, is_new] = modules_.try_emplace(&mapping);
    FoundModule& module = entry->second;
    if (!is_new) return module;
    module = search_.Find(mapping, by_path_[mapping.path]);
    if (!module.file && !model::StartsWith(mapping.path, "[")) missing_.insert(mapping.path);
    if (module.layout_differs) doubtful_.insert(module.name);
    return module;
  }

  bool has_return_addresses_;
  const std::map<std::uint64_t, model::Frame>& java_frames_;
  ModuleSearch search_;
  Symbolizer symbolizer_;
  RangeIndex<const model::DumpedMapping*> ranges_;
  std::map<std::string, std::vector<const model::DumpedMapping*>> by_path_;
  std::map<const model::DumpedMapping*, FoundModule> modules_;
  std::map<std::string, std::unique_ptr<ElfFile>> named_modules_;
  std::set<std::string> missing_;
  std::set<std::string> doubtful_;
};

// What each stack needs to know about a frame, computed once for the frame.
struct FrameFacts {
  std::uint64_t identity;
  bool is_allocator;
  bool is_leakgate;
};

FrameFacts FactsOf(const model::Frame& frame) {
  const std::vector<std::string> key =
      frame.function.empty()
          ? std::vector{std::string(model::BaseName(frame.module)), std::to_string(frame.offset)}
          : std::vector{frame.function, std::to_string(frame.line)};
  return {std::stoull(model::FingerprintOfCause(model::Kind::kLive, key), nullptr, 16),
          model::RoleOf(frame) == model::FrameRole::kAllocator, model::IsLeakgateFrame(frame)};
}

// Drops the allocator's frames and, as pprof does, all that they called. leakgate's frames are
// dropped singly, because one also lies at the outer end of each thread that leakgate's hook
// started. A stack that would lose every frame stays whole.
void DropAllocator(std::vector<std::uint32_t>& stack, const std::vector<FrameFacts>& facts) {
  const auto is_leakgate = [&](std::uint32_t frame) { return facts[frame].is_leakgate; };
  const auto caller = std::find_if(stack.rbegin(), stack.rend(), [&](std::uint32_t frame) {
                        return facts[frame].is_allocator && !is_leakgate(frame);
                      }).base();
  if (std::all_of(caller, stack.end(), is_leakgate)) return;
  stack.erase(stack.begin(), caller);
  stack.erase(std::remove_if(stack.begin(), stack.end(), is_leakgate), stack.end());
}

std::string FingerprintOf(const std::vector<std::uint32_t>& stack,
                          const std::vector<FrameFacts>& facts) {
  std::uint64_t hash = 0;
  for (const std::uint32_t frame : stack) {
    hash = (hash ^ facts[frame].identity) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32U;
  }
  std::string bytes(6, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(hash >> (8 * i));
  return ToHex(bytes);
}

}  // namespace

model::Profile NameFrames(model::Dump dump, const std::vector<std::string>& places) {
  if (!dump.profile.frames.empty()) return std::move(dump.profile);
  Resolver resolver(dump, places);
  model::Profile profile = std::move(dump.profile);
  std::vector<FrameFacts> facts;
  // Each location's frames, as a range of profile.frames. Empty until it is first needed.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spans(dump.locations.size());
  std::vector<std::uint32_t> stack;
  for (model::Group& group : profile.groups) {
    stack.clear();
    for (const std::uint32_t location : group.frames) {
      auto& [first, end] = spans[location];
      if (first == end) {
        first = static_cast<std::uint32_t>(facts.size());
        for (const model::Frame& frame : resolver.Frames(dump.locations[location])) {
          facts.push_back(FactsOf(frame));
          profile.frames.push_back(frame);
        }
        end = static_cast<std::uint32_t>(facts.size());
      }
      for (std::uint32_t frame = first; frame < end; ++frame) stack.push_back(frame);
    }
    DropAllocator(stack, facts);
    group.frames = stack;
    group.fingerprint = FingerprintOf(stack, facts);
  }
  resolver.Explain(profile);
  return profile;
}

}  // namespace leakgate::symbols
