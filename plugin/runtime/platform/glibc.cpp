#include "runtime/platform/glibc.hpp"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>

#include <cstdint>
#include <cstring>

#include "runtime/core/fault.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/platform/glibc_module_list.hpp"
#include "runtime/platform/local_symbols.hpp"

#if !__GLIBC_PREREQ(2, 28)
#error "leakgate needs glibc 2.28 or later"
#endif

namespace leakgate::runtime {
namespace {

// What _dl_find_object fills in. Headers before 2.35 lack it.
struct FoundObject {
  std::uint64_t flags;
  Range extent;
  const link_map* record;
  std::array<std::uint64_t, 12> rest;
};

int (*find_object)(Address, FoundObject*) = nullptr;
Range loader_globals;  // The part that describes the namespaces, before 2.35.
MallocFigures (*wide_figures)() = nullptr;
struct mallinfo (*narrow_figures)() = nullptr;

Address Symbol(const char* name) { return AddressOf(dlsym(RTLD_DEFAULT, name)); }

glibc::FoundModule FindModule(Address address) {
  if (find_object == nullptr) return glibc::SearchModuleList(address);
  FoundObject found;
  if (find_object(address, &found) != 0) return {};
  return {found.record, found.extent};
}

const link_map* ModuleNamed(const char* name) {
  const link_map* module = FirstModule();
  while (module != nullptr && std::strstr(module->l_name, name) == nullptr) module = module->l_next;
  return module;
}

bool LearnLoader() {
  find_object = PointerTo<int(Address, FoundObject*)>(Symbol("_dl_find_object"));
  if (find_object != nullptr) return true;
  constexpr std::size_t kNamespaces = 16;
  constexpr std::size_t kMostForNamespace = 192;
  if (const Address globals = Symbol("_rtld_global")) {
    loader_globals = {globals, globals + kNamespaces * kMostForNamespace};
  }
  // Were the list misread, every block could pass for the loader's own, and no leak would show.
  return glibc::LearnModuleList() && LinkMapAt(AddressOf(&c_library)) != LinkMapAt(_r_debug.r_brk);
}

// glibc describes its threads to debuggers by symbols. False if they are missing.
template <typename Find>
bool ReadThreadLayout(Find find) {
  const Address descriptor_size = find("_thread_db_sizeof_pthread");
  if (descriptor_size == 0) return false;
  glibc::descriptor_size = Load<std::uint32_t>(descriptor_size);
  // A field is described by three numbers: size in bits, count and offset.
  if (const Address field = find("_thread_db_pthread_specific")) {
    glibc::keys = find("__pthread_keys");
    glibc::key_groups_offset = Load<std::uint32_t>(field + 2 * sizeof(std::uint32_t));
  }
  return true;
}

bool LearnThreadLayout() {
  if (ReadThreadLayout(Symbol)) return true;
  // Before 2.34 the symbols are local ones of libpthread, which distributions leave unstripped.
  const link_map* threads = ModuleNamed("/libpthread.so");
  const link_map* loading = ModuleNamed("/libdl.so");
  if (threads == nullptr || loading == nullptr) return false;
  glibc::split_off = {ModuleRangeAt(AddressOf(threads->l_ld)),
                      ModuleRangeAt(AddressOf(loading->l_ld))};
  const LocalSymbols symbols(*threads);
  return ReadThreadLayout([&symbols](const char* name) { return symbols.Find(name); });
}

Range FunctionInLibc(const char* name) {
  const link_map* libc = LinkMapAt(c_library.module.begin);
  if (libc == nullptr) return {};
  const DynamicSection section(*libc);
  Range code;
  section.ForEachFunctionNamed(name, [&](const DynamicSection::Symbol& symbol) {
    code = {section.TargetOf(symbol), section.TargetOf(symbol) + symbol.st_size};
  });
  return code;
}

Range DataOfLibc() {
  const link_map* libc = LinkMapAt(c_library.module.begin);
  if (libc == nullptr) return {};
  const ElfImage image(*libc);
  Range data;
  for (const auto& segment : image) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) data = image.Extent(segment);
  }
  return {AlignUp(data.begin, sizeof(Address)), data.end};
}

constexpr std::size_t kBins = 127;
constexpr std::size_t kBinSize = 2 * sizeof(Address);

// glibc treats a bin as a chunk that starts two words earlier. An empty bin links to itself.
bool IsEmptyBin(Address bin) {
  return Load(bin) == bin - kBinSize && Load(bin + sizeof(Address)) == bin - kBinSize;
}

}  // namespace

const r_debug* glibc::NextNamespace(const r_debug& list) {
  // From 2.35 on, a pointer to the next r_debug follows each one.
  if (list.r_version >= 2) {
    // The volatile keeps the compiler from assuming that nothing follows _r_debug.
    const volatile Address whole = AddressOf(&list);
    return PointerTo<const r_debug>(Load(whole + sizeof(r_debug)));
  }
  // Before, they lie unlinked among the loader's globals. All have the same r_brk.
  const bool is_first = &list == &_r_debug;
  for (Address at = is_first ? loader_globals.begin : AddressOf(&list + 1); at < loader_globals.end;
       at += sizeof(Address)) {
    if (Load(at + offsetof(r_debug, r_brk)) == list.r_brk) return PointerTo<const r_debug>(at);
  }
  return nullptr;
}

void LearnCLibrary() {
  glibc::single_threaded = PointerTo<const char>(Symbol("__libc_single_threaded"));
  // glibc exports this one for sanitizers.
  const Address get_tls_size = Symbol("_dl_get_tls_static_info");
  const Address stack_end = Symbol("__libc_stack_end");
  if (!LearnLoader() || !LearnThreadLayout() || get_tls_size == 0 || stack_end == 0) {
    RecordFault(
        "this C library does not say how its threads and modules are laid out; leakgate needs "
        "glibc, and before version 2.34 a libpthread that is not stripped");
    return;
  }
  c_library.loader = ModuleRangeAt(_r_debug.r_ldbase);
  c_library.module = ModuleRangeAt(Symbol("gnu_get_libc_release"));
  for (const link_map* module = FirstModule(); module != nullptr; module = module->l_next) {
    glibc::last_initial_module = module;
  }
  glibc::popen = FunctionInLibc("popen");
  glibc::stream_list = Symbol("_IO_list_all");
  c_library.main_stack_top = Load(stack_end);
  std::size_t alignment = 0;
  PointerTo<void(std::size_t*, std::size_t*)>(get_tls_size)(&c_library.static_tls_size, &alignment);
  narrow_figures = PointerTo<struct mallinfo()>(Symbol("mallinfo"));
  if (!FunctionInLibc("mallinfo2").empty()) {
    wide_figures = PointerTo<MallocFigures()>(Symbol("mallinfo2"));
  }
}

std::size_t MallocFootprint() {
  if (wide_figures != nullptr) {
    const MallocFigures figures = wide_figures();
    return figures.arena + figures.hblkhd;
  }
  const struct mallinfo figures = narrow_figures();
  return std::size_t{static_cast<unsigned>(figures.arena)} + static_cast<unsigned>(figures.hblkhd);
}

Range ThreadStorage(Address descriptor) {
  const Address descriptor_end = descriptor + glibc::descriptor_size;
  // Where the thread-locals lie below the descriptor, static_tls_size includes the descriptor.
  return kThreadLocalsAreBelowDescriptor
             ? Range{descriptor_end - c_library.static_tls_size, descriptor_end}
             : Range{descriptor, descriptor_end + c_library.static_tls_size};
}

// Finds the main arena's last_remainder. The arena is not exported, but its array of empty bins is
// easy to recognise in glibc's data, and last_remainder is the word just before that array.
void LearnMallocArena() {
  const Range data = DataOfLibc();
  for (Address first = data.begin; first + kBins * kBinSize <= data.end; first += sizeof(Address)) {
    std::size_t bins = 0;
    while (bins < kBins && IsEmptyBin(first + bins * kBinSize)) ++bins;
    if (bins == kBins) {
      glibc::last_remainder = first - sizeof(Address);
      return;
    }
  }
}

Range ModuleRangeAt(Address address) { return FindModule(address).extent; }

const link_map* LinkMapAt(Address address) { return FindModule(address).record; }

}  // namespace leakgate::runtime
