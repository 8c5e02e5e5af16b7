#pragma once

#include <link.h>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// The symbols that a loaded module does not export, from the symbol table in its file.
class LocalSymbols {
 public:
  explicit LocalSymbols(const link_map& module);
  LocalSymbols(const LocalSymbols&) = delete;
  LocalSymbols& operator=(const LocalSymbols&) = delete;
  ~LocalSymbols();

  // 0 if there is no such symbol, or the file is stripped or cannot be read.
  [[nodiscard]] Address Find(const char* name) const;

 private:
  Address bias_;
  Range file_;
  Range symbols_;
  Address names_ = 0;
};

}  // namespace leakgate::runtime
