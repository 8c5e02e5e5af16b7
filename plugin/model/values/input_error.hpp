#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace leakgate::model {

// Input that cannot be used. what() is the whole message for the user.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const std::string& file, std::size_t line, const std::string& cause)
      : std::runtime_error(file + ":" + std::to_string(line) + ": " + cause) {}
};

}  // namespace leakgate::model
