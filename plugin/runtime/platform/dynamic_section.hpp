#pragma once

#include <link.h>

#include <cstdint>
#include <cstring>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// A loaded module's symbols and relocations, as the loader sees them.
class DynamicSection {
 public:
  using Symbol = ElfW(Sym);

  explicit DynamicSection(const link_map& module);

  [[nodiscard]] const char* soname() const { return names_ == nullptr ? "" : names_ + soname_; }
  [[nodiscard]] const char* NameOf(const Symbol& symbol) const { return names_ + symbol.st_name; }
  [[nodiscard]] Address TargetOf(const Symbol& symbol) const { return bias_ + symbol.st_value; }

  // The symbols that the module offers to others. Empty without a GNU hash table.
  [[nodiscard]] Range Exports() const;

  template <typename Visit>
  void ForEachFunction(Visit visit) const {
    const Range exports = Exports();
    for (Address at = exports.begin; at < exports.end; at += sizeof(Symbol)) {
      if (IsFunction(*PointerTo<Symbol>(at))) visit(*PointerTo<Symbol>(at));
    }
  }

  // A name can match several symbols, one for each symbol version.
  template <typename Visit>
  void ForEachFunctionNamed(const char* name, Visit visit) const {
    for (std::uint32_t index = FirstInChain(name); index != 0; index = NextInChain(index)) {
      Symbol& symbol = symbols_[index];
      if (IsFunction(symbol) && std::strcmp(NameOf(symbol), name) == 0) visit(symbol);
    }
  }

  // 0 if the module exports no such function.
  [[nodiscard]] Address FunctionNamed(const char* name) const {
    Address found = 0;
    ForEachFunctionNamed(name, [&](const Symbol& symbol) { found = TargetOf(symbol); });
    return found;
  }

  [[nodiscard]] bool Defines(const char* function) const { return FunctionNamed(function) != 0; }

  // Calls visit(address, name) for each relocated word, such as a GOT entry, that can hold a
  // function's address.
  template <typename Visit>
  void ForEachBoundSlot(Visit visit) const {
    for (const Range table : {data_relocations_, call_relocations_}) {
      for (Address at = table.begin; at < table.end; at += sizeof(ElfW(Rela))) {
        const auto& relocation = *PointerTo<const ElfW(Rela)>(at);
        const Symbol& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
        const unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if (type == STT_FUNC || type == STT_NOTYPE)
          visit(bias_ + relocation.r_offset, NameOf(symbol));
      }
    }
  }

 private:
  static bool IsFunction(const Symbol& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
  }
  // These return the index of a symbol in a hash chain, or 0 at the end of the chain.
  [[nodiscard]] std::uint32_t FirstInChain(const char* name) const;
  [[nodiscard]] std::uint32_t NextInChain(std::uint32_t index) const;

  Address bias_;
  const char* names_ = nullptr;
  Address soname_ = 0;  // An offset into `names_`, which starts with an empty name.
  Symbol* symbols_ = nullptr;
  const std::uint32_t* buckets_ = nullptr;
  std::uint32_t bucket_count_ = 0;
  std::uint32_t first_export_ = 0;
  Range data_relocations_;
  Range call_relocations_;
};

}  // namespace leakgate::runtime
