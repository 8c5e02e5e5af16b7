#include "runtime/platform/dynamic_section.hpp"

#include <algorithm>

namespace leakgate::runtime {
namespace {

Address ValueOf(const link_map& module, ElfW(Sxword) tag) {
  for (const auto* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader has already added the load bias to such an entry, unless the section is read-only.
Address PlaceOf(const link_map& module, ElfW(Sxword) tag) {
  const Address place = ValueOf(module, tag);
  return place != 0 && place < module.l_addr ? place + module.l_addr : place;
}

Range TableOf(const link_map& module, ElfW(Sxword) place_tag, ElfW(Sxword) size_tag) {
  const Address begin = PlaceOf(module, place_tag);
  return {begin, begin + ValueOf(module, size_tag)};
}

}  // namespace

DynamicSection::DynamicSection(const link_map& module)
    : bias_(module.l_addr),
      names_(PointerTo<const char>(PlaceOf(module, DT_STRTAB))),
      soname_(ValueOf(module, DT_SONAME)),
      symbols_(PointerTo<Symbol>(PlaceOf(module, DT_SYMTAB))),
      data_relocations_(TableOf(module, DT_RELA, DT_RELASZ)),
      call_relocations_(TableOf(module, DT_JMPREL, DT_PLTRELSZ)) {
  // DT_GNU_HASH consists of this header, a Bloom filter, the buckets, and a word for each export.
  struct HashTable {
    std::uint32_t bucket_count;
    std::uint32_t first_export;
    std::uint32_t filter_words;
    std::uint32_t filter_shift;
  };
  const Address place = PlaceOf(module, DT_GNU_HASH);
  if (place == 0) return;
  const auto table = Load<HashTable>(place);
  bucket_count_ = table.bucket_count;
  first_export_ = table.first_export;
  buckets_ =
      PointerTo<const std::uint32_t>(place + sizeof(table) + table.filter_words * sizeof(Address));
}

Range DynamicSection::Exports() const {
  std::uint32_t last =
      bucket_count_ == 0 ? 0 : *std::max_element(buckets_, buckets_ + bucket_count_);
  if (last == 0) return {};
  while (NextInChain(last) != 0) ++last;
  return {AddressOf(&symbols_[first_export_]), AddressOf(&symbols_[last + 1])};
}

std::uint32_t DynamicSection::FirstInChain(const char* name) const {
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  return bucket_count_ == 0 ? 0 : buckets_[hash % bucket_count_];
}

std::uint32_t DynamicSection::NextInChain(std::uint32_t index) const {
  const bool is_last = (buckets_[bucket_count_ + index - first_export_] & 1) != 0;
  return is_last ? 0 : index + 1;
}

}  // namespace leakgate::runtime
