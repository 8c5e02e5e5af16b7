#include "attach/detours.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"

namespace leakgate::attach {
namespace {

using runtime::Address;
using runtime::Range;

bool DivertSymbol(const Detour& detour) {
  const runtime::DynamicSection section(*detour.library);
  return runtime::WhileWritable(*detour.library, section.Exports(), [&] {
    // By address, so that aliases such as __libc_free go too.
    section.ForEachFunction([&](runtime::DynamicSection::Symbol& symbol) {
      if (section.TargetOf(symbol) == detour.from) {
        __atomic_store_n(&symbol.st_value, detour.to - detour.library->l_addr, __ATOMIC_RELEASE);
      }
    });
  });
}

bool DivertWord(const link_map& module, Address slot, const Detour& detour) {
  const auto swap = [&] {
    __sync_bool_compare_and_swap(runtime::PointerTo<Address>(slot), detour.from, detour.to);
  };
  return runtime::WhileWritable(module, {slot, slot + sizeof(Address)}, swap);
}

bool DivertWordsIn(const link_map& module, const std::vector<Detour>& detours) {
  // Import tables and initialised variables come first. Far beyond them lie only large buffers.
  constexpr std::size_t kMostRead = 64 << 20;
  const auto [lowest, highest] = std::minmax_element(
      detours.begin(), detours.end(),
      [](const auto& left, const auto& right) { return left.from < right.from; });
  const Range span{lowest->from, highest->from + 1};
  bool is_whole = true;
  const runtime::ElfImage image(module);
  for (const auto& segment : image) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const Address begin = runtime::AlignUp(image.Extent(segment).begin, sizeof(Address));
    const Address end = std::min(image.Extent(segment).end, begin + kMostRead);
    bool is_readable = true;
    for (Address at = begin; at + sizeof(Address) <= end; at += sizeof(Address)) {
      if (at % runtime::kLeastPage == 0) is_readable = runtime::CanRead(at);
      const Address word = is_readable ? runtime::Load(at) : 0;
      if (!span.Contains(word)) continue;
      for (const Detour& detour : detours) {
        if (word == detour.from) is_whole &= DivertWord(module, at, detour);
      }
    }
  }
  return is_whole;
}

std::vector<std::string> NamesOfModules() {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

}  // namespace

bool Divert(const std::vector<Detour>& detours) {
  bool is_whole = true;
  for (const Detour& detour : detours) is_whole &= DivertSymbol(detour);
  const link_map* own = runtime::LinkMapAt(runtime::AddressOf(&NamesOfModules));
  for (const std::string& name : NamesOfModules()) {
    // This waits until the module is wholly loaded, and keeps it so.
    void* handle = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    link_map* module = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&module)) == 0 && module != own) {
      is_whole &= DivertWordsIn(*module, detours);
    }
    dlclose(handle);
  }
  return is_whole;
}

}  // namespace leakgate::attach
