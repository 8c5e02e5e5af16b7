#include "formats/stored/json_fields.hpp"

#include <fmt/format.h>

#include "formats/io/printable.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using Json = nlohmann::json;
using Type = Json::value_t;

}  // namespace

std::string DumpJson(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

JsonFields::JsonFields(const Json& object, const std::string& file_name, const char* what,
                       std::size_t number)
    : object_(&object), file_name_(&file_name), what_(what), number_(number) {
  if (!object.is_object()) throw model::InputError(file_name + ": expected an object in " + what);
}

std::string JsonFields::Text(const char* key) const {
  return Member(key, Type::string, "must be a string").get<std::string>();
}

std::uint64_t JsonFields::Count(const char* key, std::uint64_t most) const {
  const auto count =
      Member(key, Type::number_unsigned, "must be a whole number, 0 or more").get<std::uint64_t>();
  if (count > most) Reject(key, "is too large");
  return count;
}

bool JsonFields::Flag(const char* key) const {
  return Member(key, Type::boolean, "must be true or false").get<bool>();
}

JsonFields JsonFields::Object(const char* key) const {
  return {Member(key, Type::object, "must be an object"), *file_name_, key};
}

std::vector<JsonFields> JsonFields::Objects(const char* key) const {
  std::vector<JsonFields> objects;
  for (const Json& item : Member(key, Type::array, "must be a list"))
    objects.emplace_back(item, *file_name_, key, objects.size() + 1);
  return objects;
}

std::vector<std::string> JsonFields::Texts(const char* key) const {
  std::vector<std::string> texts;
  for (const Json& item : Member(key, Type::array, "must be a list")) {
    if (!item.is_string()) Reject(key, "must be a list of strings");
    texts.push_back(item.get<std::string>());
  }
  return texts;
}

model::Kind JsonFields::FindingKind(const std::string& name) const {
  const std::optional<model::Kind> kind = model::ParseKind(name);
  if (!kind || kind == model::Kind::kLive) Reject(name, "is not a kind of finding");
  return *kind;
}

void JsonFields::RejectOtherKeys(std::initializer_list<std::string_view> keys) const {
  for (const auto& member : object_->items()) {
    if (model::IsAnyOf(member.key(), keys)) continue;
    Reject(member.key(), fmt::format("is not one of {}", fmt::join(keys, ", ")));
  }
}

void JsonFields::Reject(std::string_view key, std::string_view fault) const {
  const std::string entry = number_ == 0 ? "" : "entry " + std::to_string(number_) + " of ";
  throw model::InputError(*file_name_ + ": \"" + Printable(key) + "\" in " + entry +
                          Printable(what_) + " " + std::string(fault));
}

const Json& JsonFields::Member(const char* key, Type type, std::string_view fault) const {
  const auto member = object_->find(key);
  if (member == object_->end()) Reject(key, "is missing");
  if (member->type() != type) Reject(key, fault);
  return *member;
}

}  // namespace leakgate::formats
