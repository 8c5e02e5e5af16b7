// HotSpot's binary heap dump, as its heapDumper.cpp describes it: a header, and then records of a
// tag, a time and a length. The objects are in records of their own, with no length, inside those.

#include <utility>

#include "formats/dumps/hprof_classes.hpp"
#include "formats/dumps/hprof_roots.hpp"
#include "formats/dumps/limits.hpp"
#include "formats/dumps/readers.hpp"
#include "model/heaps/heap_profile.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::ObjectGraph;

enum RecordTag : std::uint8_t {
  kName = 0x01,
  kLoadedClass = 0x02,
  kStackFrame = 0x04,
  kStackTrace = 0x05,
  kWholeHeap = 0x0C,
  kLastPlainTag = 0x0E,
  kHeapSegment = 0x1C,
  kClassDump = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23,
  kHeapEnd = 0x2C,
};

class HprofReader {
 public:
  HprofReader(TextStream& stream, ObjectGraph& graph) : stream_(stream), graph_(graph) {}

  void Read(model::Profile& profile) {
    try {
      ReadHeader();
      while (!has_ended_) ReadRecord();
    } catch (const HprofInput::Cut&) {
      graph_.is_cut = true;
    }
    if (graph_.is_cut && graph_.types.size() == 1)
      throw model::InputError(stream_.name() + ": the heap dump is cut short before any object");
    if (graph_.is_cut) {
      profile.warnings.push_back(stream_.name() + ": the heap dump is cut short after " +
                                 model::FormatCount(input_.offset(), "byte") +
                                 ", so objects and paths are missing");
    } else if (!input_.AtEnd()) {
      profile.warnings.push_back(stream_.name() + ": what follows the heap dump is not read");
    }
    for (const EarlyInstance& early : early_instances_) {
      if (const InstanceLayout* layout = classes_.LayoutOf(early.class_id)) {
        AddInstance(early.id, *layout, early.values);
      } else if (!graph_.is_cut) {
        input_.Fail("the class of an object is missing");
      }
    }
    classes_.Finish();
    roots_.Finish(graph_);
  }

 private:
  // One that came before its class.
  struct EarlyInstance {
    std::uint64_t id;
    std::uint64_t class_id;
    std::string values;
  };

  void ReadHeader() {
    const std::string_view title = input_.Bytes(sizeof "JAVA PROFILE 1.0.2");
    if (model::StartsWith(title, "JAVA PROFILE 1.0.3")) {
      throw model::InputError(stream_.name() +
                              ": is a dump of Android's Java heap; convert it with hprof-conv, or "
                              "dump the native heap with `am dumpheap -n`");
    }
    if (title.back() != '\0') input_.Fail("it is not in the binary format");
    input_.id_size = input_.U4();
    if (input_.id_size != 4 && input_.id_size != 8) input_.Fail("an id must have 4 or 8 bytes");
    input_.Skip(8);
  }

  void ReadRecord() {
    const std::uint64_t tag = input_.Number(1);
    input_.Skip(4);
    const std::uint32_t size = input_.U4();
    record_end_ = input_.offset() + size;
    if (tag == kName) {
      classes_.ReadName(size);
    } else if (tag == kLoadedClass) {
      classes_.ReadLoadedClass();
    } else if (tag == kStackFrame) {
      roots_.ReadFrame();
    } else if (tag == kStackTrace) {
      roots_.ReadTrace();
    } else if (tag == kWholeHeap || tag == kHeapSegment) {
      // JDK 8 fills in the length afterwards, so it is 0 where the JVM died while writing.
      const bool is_open = size == 0 && !input_.AtEnd() && IsObjectTag(input_.Peek());
      if (is_open) record_end_ = UINT64_MAX;
      while (input_.offset() < record_end_) ReadObject();
    } else if (tag != kHeapEnd && (tag == 0 || tag > kLastPlainTag)) {
      input_.Fail("a record has the unknown tag " + std::to_string(tag));
    }
    ExpectInRecord(0);
    input_.Skip(record_end_ - input_.offset());
    has_ended_ = tag == kWholeHeap || tag == kHeapEnd;
  }

  static bool IsObjectTag(std::uint8_t tag) { return tag >= kClassDump && tag <= kPrimitiveArray; }

  void ExpectInRecord(std::uint64_t size) const {
    if (input_.offset() + size > record_end_) input_.Fail("a record is longer than it says");
  }

  void ReadObject() {
    const std::uint64_t tag = input_.Number(1);
    if (tag == kInstance) {
      ReadInstance();
    } else if (tag == kObjectArray || tag == kPrimitiveArray) {
      ReadArray(tag == kObjectArray);
    } else if (tag == kClassDump) {
      classes_.ReadClassDump();
    } else if (!roots_.ReadRoot(tag)) {
      input_.Fail("an object has the unknown tag " + std::to_string(tag));
    }
  }

  void ReadInstance() {
    constexpr std::uint32_t kLargestInstance = 1U << 20U;
    const std::uint64_t id = input_.Id();
    input_.Skip(4);
    const std::uint64_t class_id = input_.Id();
    const std::uint32_t size = input_.U4();
    if (size > kLargestInstance) input_.Fail("an object has more fields than a class can have");
    const std::string_view values = input_.Bytes(size);
    if (const InstanceLayout* layout = classes_.LayoutOf(class_id)) {
      AddInstance(id, *layout, values);
    } else {
      early_instances_.push_back({id, class_id, std::string(values)});
    }
  }

  void AddInstance(std::uint64_t id, const InstanceLayout& layout, std::string_view values) {
    if (values.size() != layout.size) input_.Fail("an object's size is not that of its class");
    const auto id_at = [&](std::uint32_t at) {
      return BigEndian(values.substr(at, input_.id_size));
    };
    const std::uint32_t object = Define(id, layout.type);
    if (layout.to_finalize) roots_.AddFinalizable(id_at(*layout.to_finalize));
    if (layout.cleaner && layout.file && layout.capacity && id_at(*layout.cleaner) != 0 &&
        id_at(*layout.file) == 0) {
      graph_.native_bytes.push_back(
          {object, static_cast<std::uint32_t>(BigEndian(values.substr(*layout.capacity, 4)))});
    }
    const std::size_t first = graph_.targets.size();
    for (const std::uint32_t at : layout.references)
      graph_.targets.push_back(numbers_.Of(id_at(at)));
    if (layout.unloadable_class != 0) graph_.targets.push_back(layout.unloadable_class);
    CloseTargets(object, first);
  }

  void ReadArray(bool holds_objects) {
    const std::uint64_t id = input_.Id();
    input_.Skip(4);
    const std::uint32_t length = input_.U4();
    const std::uint64_t kind = holds_objects ? input_.Id() : input_.Number(1);
    const std::uint64_t size =
        std::uint64_t{length} * classes_.SizeOf(holds_objects ? kHprofObject : kind);
    ExpectInRecord(size);
    const std::uint32_t object = Define(
        id, holds_objects ? classes_.ObjectArrayType(kind) : classes_.PrimitiveArrayType(kind));
    graph_.array_lengths.push_back({object, length});
    if (!holds_objects) {
      input_.Skip(size);
      return;
    }
    const std::size_t first = graph_.targets.size();
    for (std::uint32_t left = length; left > 0; --left) {
      if (const std::uint64_t element = input_.Id()) graph_.targets.push_back(numbers_.Of(element));
    }
    CloseTargets(object, first);
  }

  std::uint32_t Define(std::uint64_t id, std::uint32_t type) {
    const std::uint32_t object = numbers_.Of(id);
    if (id == 0 || graph_.type_of[object] != ObjectGraph::kAbsent)
      input_.Fail("an object has no id of its own");
    if (std::max(graph_.type_of.size(), graph_.targets.size()) > kMostJavaReferences) {
      throw model::InputError(stream_.name() + ": passes the limit of " +
                              model::FormatCount(kMostJavaReferences) + " objects or references");
    }
    graph_.type_of[object] = type;
    return object;
  }

  void CloseTargets(std::uint32_t object, std::size_t first) {
    model::Column& targets = graph_.targets;
    while (targets.size() > first && targets.back() == ObjectGraph::kNull) targets.pop_back();
    if (targets.size() == first) return;
    graph_.first_target[object] = static_cast<std::uint32_t>(first);
    targets.push_back(ObjectGraph::kEnd);
  }

  TextStream& stream_;
  ObjectGraph& graph_;
  HprofInput input_{stream_};
  ObjectNumbers numbers_{graph_};
  HprofClasses classes_{input_, graph_, numbers_};
  HprofRoots roots_{input_, classes_, numbers_};
  std::vector<EarlyInstance> early_instances_;
  std::uint64_t record_end_ = 0;
  bool has_ended_ = false;
};

}  // namespace

bool IsHprof(std::string_view first_bytes) {
  return model::StartsWith(first_bytes, "JAVA PROFILE ");
}

model::Dump ReadHprof(TextStream& input) {
  model::Dump dump;
  dump.profile.format = "hprof";
  dump.profile.contents = model::Contents::kJavaObjects;
  ObjectGraph graph;
  HprofReader(input, graph).Read(dump.profile);
  model::AddObjects(std::move(graph), dump.profile);
  return dump;
}

}  // namespace leakgate::formats
