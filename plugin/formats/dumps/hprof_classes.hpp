#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/dumps/hprof_input.hpp"
#include "formats/dumps/hprof_objects.hpp"
#include "model/heaps/object_graph.hpp"

namespace leakgate::formats {

constexpr std::uint64_t kHprofObject = 2;  // The basic type of a reference.

// Where to find what matters among an instance's field values. All figures are in bytes.
struct InstanceLayout {
  std::uint32_t type = 0;
  std::uint32_t size = 0;
  std::vector<std::uint32_t> references;
  std::uint32_t unloadable_class = 0;        // The Class object, which each instance holds too.
  std::optional<std::uint32_t> to_finalize;  // The referent of a FinalReference.
  // A direct buffer owns `capacity` bytes if it has a cleaner and maps no file.
  std::optional<std::uint32_t> capacity, cleaner, file;
};

// The names and classes of an .hprof file. It makes the graph's types and its Class objects.
class HprofClasses {
 public:
  HprofClasses(HprofInput& input, model::ObjectGraph& graph, ObjectNumbers& numbers)
      : input_(input), graph_(graph), numbers_(numbers) {}

  // Each reads the body of one record.
  void ReadName(std::uint32_t size);
  void ReadLoadedClass();
  void ReadClassDump();

  [[nodiscard]] const std::string& Name(std::uint64_t id) const;
  [[nodiscard]] std::string ClassName(std::uint64_t class_id) const;
  [[nodiscard]] std::string ClassNameBySerial(std::uint32_t serial) const;
  [[nodiscard]] std::uint32_t SizeOf(std::uint64_t basic_type) const;

  // Null until the class and its superclasses have been read.
  const InstanceLayout* LayoutOf(std::uint64_t class_id);
  std::uint32_t ObjectArrayType(std::uint64_t class_id);
  std::uint32_t PrimitiveArrayType(std::uint64_t basic_type);

  // Gives the types their sizes, and makes roots of the classes that are never unloaded.
  void Finish();

 private:
  struct Field {
    std::uint64_t name;
    std::uint64_t type;
  };
  struct Class {
    std::uint64_t super = 0;
    std::uint32_t object = 0;
    std::uint32_t loader = 0;
    std::vector<Field> fields;
    std::vector<std::uint32_t> statics;  // A node for each, so that each retains by itself.
  };
  // How many of each an instance has, or one element of an array.
  struct Contents {
    std::uint32_t type = 0;
    std::uint32_t primitive_bytes = 0;
    std::uint32_t references = 0;
    bool is_array = false;
  };

  std::uint32_t AddType(model::ObjectType type, Contents contents);
  std::vector<std::uint32_t> ReadStatics(const std::string& class_name, Contents& contents);
  bool AddFields(std::uint64_t class_id, InstanceLayout& layout, model::ObjectType& type,
                 Contents& contents) const;
  [[nodiscard]] bool IsPermanent(const Class& dumped) const;

  HprofInput& input_;
  model::ObjectGraph& graph_;
  ObjectNumbers& numbers_;
  std::unordered_map<std::uint64_t, std::string> names_;
  std::unordered_map<std::uint64_t, std::uint64_t> name_of_class_;
  std::unordered_map<std::uint32_t, std::uint64_t> class_of_serial_;
  std::unordered_map<std::uint64_t, Class> classes_;
  std::vector<std::uint64_t> dump_order_;
  std::unordered_map<std::uint64_t, InstanceLayout> layouts_;
  std::unordered_map<std::uint64_t, std::uint32_t> object_arrays_;
  std::unordered_map<std::uint64_t, std::uint32_t> primitive_arrays_;
  std::vector<Contents> contents_;
  // The dump does not state the objects' sizes, but Unsafe's constants give the JVM's layout.
  std::uint32_t reference_size_ = 4;
  std::optional<std::uint32_t> array_header_;
};

}  // namespace leakgate::formats
