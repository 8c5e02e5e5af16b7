#include "jvm/vm/java_names.hpp"

#include <algorithm>
#include <array>

#include "jvm/vm/java_vm.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"

namespace leakgate::jvm {
namespace {

std::string SignatureOf(jclass type) {
  JvmtiArray<char> signature;
  java_vm.jvmti->GetClassSignature(type, &signature.items, nullptr);
  return TextOf(signature);
}

std::string NameOfElement(std::string_view signature) {
  constexpr std::string_view kLetters = "ZBCSIJFD";
  constexpr std::array<std::string_view, 8> kPrimitives{"boolean", "byte", "char",  "short",
                                                        "int",     "long", "float", "double"};
  if (signature.size() < 2) {
    const std::size_t index = kLetters.find(signature);
    return std::string(index < kPrimitives.size() ? kPrimitives[index] : "void");
  }
  // A hidden class's signature ends in a dot and an address that differs between runs. Drop those.
  std::string name(signature.substr(1, signature.find_first_of(".;") - 1));
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

}  // namespace

std::string NameOfClass(jclass type) {
  const std::string signature = SignatureOf(type);
  const std::size_t dimensions = std::min(signature.find_first_not_of('['), signature.size());
  std::string name = NameOfElement(std::string_view(signature).substr(dimensions));
  for (std::size_t count = 0; count < dimensions; ++count) name += "[]";
  return name;
}

std::string SourceFileOf(jclass type) {
  JvmtiArray<char> file;
  if (java_vm.jvmti->GetSourceFileName(type, &file.items) != JVMTI_ERROR_NONE) return {};
  const std::string signature = SignatureOf(type);
  const std::size_t slash = signature.rfind('/');
  return (slash == std::string::npos ? "" : signature.substr(1, slash)) + TextOf(file);
}

bool IsJdkName(std::string_view name) {
  return model::StartsWithAny(name, {"java.", "javax.", "jdk.", "sun.", "org.w3c.dom.",
                                     "org.xml.sax.", "org.ietf.jgss.", "org.jcp."}) ||
         (model::StartsWith(name, "com.sun.") && !model::IsJnaName(name));
}

bool IsApplicationName(std::string_view name) {
  model::Frame frame;
  frame.function = name;
  frame.language = model::Language::kJava;
  return !IsJdkName(name) && model::RoleOf(frame) != model::FrameRole::kFramework &&
         !model::IsAnyOf(name.substr(0, name.find('[')),
                         {"boolean", "byte", "char", "short", "int", "long", "float", "double"});
}

}  // namespace leakgate::jvm
