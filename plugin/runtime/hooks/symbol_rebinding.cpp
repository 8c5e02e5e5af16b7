#include "runtime/hooks/symbol_rebinding.hpp"

#include "runtime/base/mapped_vector.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"

namespace leakgate::runtime {
namespace {

struct Detour {
  Address from;
  Address to;
};

void RebindCallersIn(const link_map& module, Range library, const MappedVector<Detour>& detours) {
  DynamicSection(module).ForEachBoundSlot([&](Address slot) {
    if (!library.Contains(Load(slot))) return;
    for (const Detour detour : detours) {
      if (Load(slot) != detour.from) continue;
      WhileWritable(module, {slot, slot + sizeof(Address)},
                    [&] { *PointerTo<Address>(slot) = detour.to; });
    }
  });
}

}  // namespace

int ProtectionAt(const link_map& module, Address address) {
  const ElfImage image(module, ModuleRangeAt(address).begin);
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
  const DynamicSection section(library);
  MappedVector<Detour> detours;
  // Patch the symbol table, for callers that the loader has not bound yet.
  WhileWritable(library, section.Exports(), [&] {
    section.ForEachFunction([&](DynamicSection::Symbol& symbol) {
      const Address to = stand_in(section.NameOf(symbol), section.TargetOf(symbol));
      if (to == 0) return;
      detours.Append({section.TargetOf(symbol), to});
      symbol.st_value = to - library.l_addr;
    });
  });
  if (detours.empty()) return;
  const Range extent = ModuleRangeAt(detours[0].from);
  for (const link_map* module = FirstModule(); module != nullptr; module = module->l_next) {
    if (module != &library) RebindCallersIn(*module, extent, detours);
  }
}

}  // namespace leakgate::runtime
