#include "formats/dumps/hprof_classes.hpp"

#include <array>
#include <utility>

#include "model/profiles/java_groups.hpp"
#include "model/values/java_class.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::uint64_t kFirstPrimitive = 4;
constexpr std::size_t kMostFields = 1U << 16U;  // With those of the superclasses.
constexpr std::size_t kMostSuperclasses = 1000;

model::Reference FieldOf(const std::string& class_name, const std::string& field) {
  model::Reference reference{model::ClassFrame(class_name)};
  reference.frame.function += "." + field;
  return reference;
}

}  // namespace

void HprofClasses::ReadName(std::uint32_t size) {
  if (size < input_.id_size || size - input_.id_size > UINT16_MAX)
    input_.Fail("a name has an impossible length");
  const std::uint64_t id = input_.Id();
  const std::string_view name = input_.Bytes(size - input_.id_size);
  if (!model::StartsWith(name, "(")) names_[id] = name;  // No method's signature is needed.
}

void HprofClasses::ReadLoadedClass() {
  const std::uint32_t serial = input_.U4();
  const std::uint64_t id = class_of_serial_[serial] = input_.Id();
  input_.Skip(4);
  name_of_class_[id] = input_.Id();
}

void HprofClasses::ReadClassDump() {
  const std::uint64_t id = input_.Id();
  if (id == 0) input_.Fail("a class has no id");
  input_.Skip(4);
  Class dumped{input_.Id(), numbers_.Of(id), numbers_.Of(input_.Id()), {}, {}};
  std::vector<std::uint32_t> targets;
  model::ObjectType type{"java.lang.Class", 0, 0, {}};
  for (const auto& [field, target] : {std::pair("<superclass>", numbers_.Of(dumped.super)),
                                      {"<loader>", dumped.loader},
                                      {"<signers>", numbers_.Of(input_.Id())},
                                      {"<protection domain>", numbers_.Of(input_.Id())}}) {
    if (target == model::ObjectGraph::kNull) continue;
    type.references.push_back(FieldOf(type.name, field));
    targets.push_back(target);
  }
  input_.Skip(2 * input_.id_size + 4);
  for (std::uint64_t constants = input_.Number(2); constants > 0; --constants) {
    input_.Skip(2);
    input_.Skip(SizeOf(input_.Number(1)));
  }
  Contents contents;
  dumped.statics = ReadStatics(ClassName(id), contents);
  targets.insert(targets.end(), dumped.statics.begin(), dumped.statics.end());
  type.references.emplace_back();  // A static field's node has the step.
  for (std::uint64_t fields = input_.Number(2); fields > 0; --fields)
    dumped.fields.push_back({input_.Id(), input_.Number(1)});

  if (classes_.count(id) != 0) return;  // JDK 8 writes some array classes twice.
  numbers_.Describe(dumped.object, AddType(std::move(type), contents), targets);
  classes_.emplace(id, std::move(dumped));
  dump_order_.push_back(id);
}

std::vector<std::uint32_t> HprofClasses::ReadStatics(const std::string& class_name,
                                                     Contents& contents) {
  std::vector<std::uint32_t> nodes;
  const std::string prefix = "static " + class_name + ".";
  const bool is_unsafe =
      model::IsAnyOf(class_name, {"jdk.internal.misc.Unsafe", "sun.misc.Unsafe"});
  for (std::uint64_t statics = input_.Number(2); statics > 0; --statics) {
    const std::string& name = Name(input_.Id());
    const std::uint64_t basic_type = input_.Number(1);
    const std::uint64_t value = input_.Number(SizeOf(basic_type));
    if (basic_type == kHprofObject) {
      ++contents.references;
      if (value == 0) continue;
      model::Frame field = model::ClassFrame(prefix + name);
      nodes.push_back(numbers_.AddHolder(std::move(field), {numbers_.Of(value)}));
      continue;
    }
    contents.primitive_bytes += SizeOf(basic_type);
    if (!is_unsafe) continue;
    if (name == "ARRAY_OBJECT_INDEX_SCALE" && value == 8) reference_size_ = 8;
    if (name == "ARRAY_BYTE_BASE_OFFSET" && value >= 12 && value <= 24)
      array_header_ = static_cast<std::uint32_t>(value);
  }
  return nodes;
}

const std::string& HprofClasses::Name(std::uint64_t id) const {
  static const std::string kUnnamed = "(unnamed)";
  const auto found = names_.find(id);
  return found == names_.end() || found->second.empty() ? kUnnamed : found->second;
}

std::string HprofClasses::ClassName(std::uint64_t class_id) const {
  const auto found = name_of_class_.find(class_id);
  return model::JavaClassName(Name(found == name_of_class_.end() ? 0 : found->second));
}

std::string HprofClasses::ClassNameBySerial(std::uint32_t serial) const {
  const auto found = class_of_serial_.find(serial);
  return ClassName(found == class_of_serial_.end() ? 0 : found->second);
}

std::uint32_t HprofClasses::SizeOf(std::uint64_t basic_type) const {
  constexpr std::array<std::uint32_t, 8> kSizes = {1, 2, 4, 8, 1, 2, 4, 8};
  if (basic_type == kHprofObject) return input_.id_size;
  if (basic_type - kFirstPrimitive >= kSizes.size())
    input_.Fail("a value has the unknown type " + std::to_string(basic_type));
  return kSizes[basic_type - kFirstPrimitive];
}

const InstanceLayout* HprofClasses::LayoutOf(std::uint64_t class_id) {
  if (const auto found = layouts_.find(class_id); found != layouts_.end()) return &found->second;
  InstanceLayout layout;
  model::ObjectType type{ClassName(class_id), 0, 0, {}};
  Contents contents;
  if (class_id == 0 || !AddFields(class_id, layout, type, contents)) return nullptr;
  if (const Class& dumped = classes_.at(class_id); dumped.loader != 0) {
    layout.unloadable_class = dumped.object;
    type.references.push_back(FieldOf(type.name, "<class>"));
  }
  layout.type = AddType(std::move(type), contents);
  return &layouts_.emplace(class_id, std::move(layout)).first->second;
}

bool HprofClasses::AddFields(std::uint64_t class_id, InstanceLayout& layout,
                             model::ObjectType& type, Contents& contents) const {
  std::vector<std::pair<std::string, Field>> fields;  // With their full names.
  bool is_final_reference = false;
  for (std::size_t depth = 0; class_id != 0; ++depth) {
    const auto found = classes_.find(class_id);
    if (found == classes_.end()) return false;
    const std::string owner = ClassName(class_id);
    is_final_reference |= owner == "java.lang.ref.FinalReference";
    for (const Field& field : found->second.fields)
      fields.emplace_back(owner + "." + Name(field.name), field);
    if (depth > kMostSuperclasses || fields.size() > kMostFields)
      input_.Fail("the superclasses of a class do not end");
    class_id = found->second.super;
  }
  for (const auto& [name, field] : fields) {
    const std::uint32_t offset = std::exchange(layout.size, layout.size + SizeOf(field.type));
    if (field.type != kHprofObject) {
      contents.primitive_bytes += SizeOf(field.type);
      if (name == "java.nio.Buffer.capacity" && SizeOf(field.type) == 4) layout.capacity = offset;
      continue;
    }
    ++contents.references;
    if (name == "java.nio.DirectByteBuffer.cleaner") layout.cleaner = offset;
    if (name == "java.nio.MappedByteBuffer.fd") layout.file = offset;
    if (name == "java.lang.ref.Reference.referent") {
      if (is_final_reference) layout.to_finalize = offset;
    } else if (name != "java.lang.ref.Reference.discovered") {  // The collector's own list.
      layout.references.push_back(offset);
      type.references.push_back(FieldOf(type.name, Name(field.name)));
    }
  }
  return true;
}

std::uint32_t HprofClasses::ObjectArrayType(std::uint64_t class_id) {
  std::uint32_t& type = object_arrays_[class_id];
  if (type != 0) return type;
  const std::string name = ClassName(class_id);
  return type = AddType({name, 0, 0, {{model::ClassFrame(name)}}}, {0, 0, 1, true});
}

std::uint32_t HprofClasses::PrimitiveArrayType(std::uint64_t basic_type) {
  std::uint32_t& type = primitive_arrays_[basic_type];
  if (type != 0) return type;
  if (basic_type == kHprofObject) input_.Fail("an array of numbers holds references");
  const std::uint32_t size = SizeOf(basic_type);
  const std::string name = {'[', "ZCFDBSIJ"[basic_type - kFirstPrimitive]};
  return type = AddType({model::JavaClassName(name), 0, 0, {}}, {0, size, 0, true});
}

std::uint32_t HprofClasses::AddType(model::ObjectType type, Contents contents) {
  contents.type = static_cast<std::uint32_t>(graph_.types.size());
  graph_.types.push_back(std::move(type));
  contents_.push_back(contents);
  return contents.type;
}

bool HprofClasses::IsPermanent(const Class& dumped) const {
  return dumped.loader == 0 ||
         model::IsAnyOf(graph_.types[graph_.type_of[dumped.loader]].name,
                        {"jdk.internal.loader.ClassLoaders$AppClassLoader",
                         "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
                         "sun.misc.Launcher$AppClassLoader", "sun.misc.Launcher$ExtClassLoader"});
}

void HprofClasses::Finish() {
  const std::uint32_t array_header = array_header_.value_or(input_.id_size == 4 ? 12 : 16);
  const std::uint32_t header = std::min(array_header - 4, 16U);
  for (const Contents& contents : contents_) {
    model::ObjectType& type = graph_.types[contents.type];
    const std::uint32_t size = contents.primitive_bytes + contents.references * reference_size_;
    type.size = contents.is_array ? array_header : (header + size + 7) / 8 * 8;
    type.element_size = contents.is_array ? size : 0;
  }
  std::unordered_map<std::string, std::size_t> copies;
  for (const std::uint64_t id : dump_order_) ++copies[ClassName(id)];
  for (const std::uint64_t id : dump_order_) {
    const Class& dumped = classes_.at(id);
    // What holds a class loader may be in the part that is missing.
    if (graph_.is_cut || IsPermanent(dumped)) graph_.lasting_roots.push_back(dumped.object);
    // Many copies of a class are a leak of class loaders, so the path must go on to their holder.
    if (copies[ClassName(id)] == 1) continue;
    for (const std::uint32_t field : dumped.statics)
      graph_.types[graph_.type_of[field]].references[0].starts_path = false;
  }
}

}  // namespace leakgate::formats
