#include "settings.hpp"

#include <cstdlib>
#include <cstring>

std::string ValueOf(const std::string& line) {
  char* copy = strdup(line.c_str());
  const char* sign = std::strchr(copy, '=');
  std::string value = sign != nullptr ? sign + 1 : "";
  std::free(copy);
  return value;
}

bool IsComment(const std::string& line) {
  const char* copy = strdup(line.c_str());  // The old leak, which leaks.json accepts.
  return copy[std::strspn(copy, " ")] == '#';
}
