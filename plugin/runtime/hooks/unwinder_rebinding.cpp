#include "runtime/hooks/unwinder_rebinding.hpp"

#include <cstddef>
#include <cstring>

#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {
namespace {

// Stands in for dl_iterate_phdr, and offers only the module that libgcc is looking for. The first
// word of libgcc's `search` is the code address.
int OfferOneModule(int (*visit)(dl_phdr_info*, std::size_t, void*), void* search) {
  if (!this_thread.in_runtime) return dl_iterate_phdr(visit, search);
  const Address code = Load(AddressOf(search));
  const link_map* module = LinkMapAt(code);
  if (module == nullptr) return 0;
  const ElfImage image(*module);
  dl_phdr_info info{};
  info.dlpi_addr = module->l_addr;
  info.dlpi_name = module->l_name;
  info.dlpi_phdr = image.begin();
  info.dlpi_phnum = static_cast<ElfW(Half)>(image.end() - image.begin());
  // Without the later fields, libgcc leaves its cache alone, which only the lock protects.
  return visit(&info, offsetof(dl_phdr_info, dlpi_adds), search);
}

}  // namespace

void KeepUnwinderFromLoaderLock() {
  const link_map* unwinder = LinkMapAt(system_unwinder.module.begin);
  if (unwinder == nullptr || std::strstr(unwinder->l_name, "libgcc_s.so") == nullptr) return;
  RebindImport(*unwinder, "dl_iterate_phdr", AddressOf(&OfferOneModule));
}

}  // namespace leakgate::runtime
