#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

namespace leakgate::formats {

// One of leakgate's own JSON files.
class JsonDocument {
 public:
  // Checks `format` and `version`. `noun` is what messages call such a file. Throws
  // model::InputError.
  JsonDocument(const std::string& text, const std::string& file_name, const std::string& noun,
               std::uint64_t newest_version);

  [[nodiscard]] const nlohmann::json& root() const { return root_.value; }

 private:
  // A JSON value's own destructor allocates, and so ends a program that has run out of memory.
  struct Root {
    Root() = default;
    Root(const Root&) = delete;
    Root& operator=(const Root&) = delete;
    ~Root();

    nlohmann::json value;
  };

  Root root_;
};

}  // namespace leakgate::formats
