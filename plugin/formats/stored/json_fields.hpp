#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "model/values/finding.hpp"

// What the readers and writers of leakgate's own JSON files share.
namespace leakgate::formats {

// On one line, with invalid UTF-8 replaced.
std::string DumpJson(const nlohmann::json& value);

// Typed access to one object's members. Throws model::InputError naming the file and the member.
class JsonFields {
 public:
  // `number` is the object's place in the list `what`, from 1.
  JsonFields(const nlohmann::json& object, const std::string& file_name, const char* what,
             std::size_t number = 0);

  [[nodiscard]] bool Has(const char* key) const { return object_->contains(key); }
  [[nodiscard]] const nlohmann::json& json() const { return *object_; }

  // These members must be there.
  [[nodiscard]] std::string Text(const char* key) const;
  [[nodiscard]] std::uint64_t Count(
      const char* key, std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;
  [[nodiscard]] bool Flag(const char* key) const;
  [[nodiscard]] JsonFields Object(const char* key) const;
  [[nodiscard]] std::vector<JsonFields> Objects(const char* key) const;
  [[nodiscard]] std::vector<std::string> Texts(const char* key) const;
  [[nodiscard]] model::Amount BytesAndBlocks() const { return {Count("bytes"), Count("blocks")}; }
  [[nodiscard]] model::Kind FindingKind(const std::string& name) const;

  template <typename Enum, std::size_t kSize>
  [[nodiscard]] Enum Choice(const char* key,
                            const std::array<std::string_view, kSize>& names) const {
    const auto found = std::find(names.begin(), names.end(), Text(key));
    if (found == names.end()) Reject(key, "has an unknown value");
    return static_cast<Enum>(found - names.begin());
  }

  [[nodiscard]] std::string TextOrEmpty(const char* key) const {
    return Has(key) ? Text(key) : std::string();
  }
  [[nodiscard]] bool FlagOrFalse(const char* key) const { return Has(key) && Flag(key); }

  void RejectOtherKeys(std::initializer_list<std::string_view> keys) const;
  [[noreturn]] void Reject(std::string_view key, std::string_view fault) const;

 private:
  [[nodiscard]] const nlohmann::json& Member(const char* key, nlohmann::json::value_t type,
                                             std::string_view fault) const;

  const nlohmann::json* object_;
  const std::string* file_name_;
  const char* what_;
  std::size_t number_;
};

}  // namespace leakgate::formats
