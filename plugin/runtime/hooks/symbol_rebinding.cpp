#include "runtime/hooks/symbol_rebinding.hpp"

#include <cstring>
#include <optional>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"

namespace leakgate::runtime {
namespace {

struct Detour {
  Address from;
  Address to;
};

void Bind(const link_map& module, Address slot, Address function) {
  WhileWritable(module, {slot, slot + sizeof(Address)},
                [&] { *PointerTo<Address>(slot) = function; });
}

void RebindCallersIn(const link_map& module, Range library, const MappedVector<Detour>& detours) {
  DynamicSection(module).ForEachBoundSlot([&](Address slot, const char* /*name*/) {
    if (!library.Contains(Load(slot))) return;
    for (const Detour detour : detours) {
      if (Load(slot) == detour.from) Bind(module, slot, detour.to);
    }
  });
}

// choose(name, address) gives a function's new address, or nothing to leave it alone.
template <typename Choose>
void Redirect(const link_map& library, Choose choose) {
  const DynamicSection section(library);
  MappedVector<Detour> detours;
  // Patch the symbol table, for callers that the loader has not bound yet.
  WhileWritable(library, section.Exports(), [&] {
    section.ForEachFunction([&](DynamicSection::Symbol& symbol) {
      const std::optional<Address> to = choose(section.NameOf(symbol), section.TargetOf(symbol));
      if (!to) return;
      detours.Append({section.TargetOf(symbol), *to});
      // The loader passes over a symbol whose value is 0.
      symbol.st_value = *to == 0 ? 0 : *to - library.l_addr;
    });
  });
  if (detours.empty()) return;
  const Range extent = ModuleRangeAt(detours[0].from);
  const bool is_ours = extent.Contains(AddressOf(&c_library));
  for (const link_map* module = FirstModule(); module != nullptr; module = module->l_next) {
    if (module != &library || is_ours) RebindCallersIn(*module, extent, detours);
  }
}

}  // namespace

int ProtectionAt(const link_map& module, Address address) {
  const ElfImage image(module);
  ElfW(Word) flags = PF_R | PF_W;
  bool is_sealed = false;
  for (const auto& segment : image) {
    const Range extent = image.Extent(segment);
    if (!extent.Contains(address)) continue;
    if (segment.p_type == PT_LOAD) flags = segment.p_flags;
    is_sealed |= segment.p_type == PT_GNU_RELRO && address < AlignDown(extent.end, PageSize());
  }
  return PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) |
         ((flags & PF_W) != 0 && !is_sealed ? PROT_WRITE : 0);
}

void RebindFunctions(const link_map& library, Address (*stand_in)(const char*, Address)) {
  Redirect(library, [stand_in](const char* name, Address function) {
    const Address to = stand_in(name, function);
    return to != 0 ? std::optional(to) : std::nullopt;
  });
}

void RebindImport(const link_map& module, const char* name, Address stand_in) {
  DynamicSection(module).ForEachBoundSlot([&](Address slot, const char* imported) {
    if (std::strcmp(imported, name) == 0) Bind(module, slot, stand_in);
  });
}

void WithdrawFunctions(const link_map& library, bool (*is_chosen)(const char* name)) {
  Redirect(library, [is_chosen](const char* name, Address /*function*/) {
    return is_chosen(name) ? std::optional<Address>(0) : std::nullopt;
  });
}

}  // namespace leakgate::runtime
