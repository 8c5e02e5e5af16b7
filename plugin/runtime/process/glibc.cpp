#include "runtime/process/glibc.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>

#include "runtime/base/fault.hpp"
#include "runtime/process/dynamic_section.hpp"

#if !__GLIBC_PREREQ(2, 35)
#error "leakgate needs glibc 2.35 or later, for _dl_find_object"
#endif

namespace leakgate::runtime {
namespace {

Address Symbol(const char* name) { return AddressOf(dlsym(RTLD_DEFAULT, name)); }

Range FunctionInLibc(const char* name) {
  const link_map* libc = LinkMapAt(glibc.libc.begin);
  if (libc == nullptr) return {};
  const DynamicSection section(*libc);
  Range code;
  section.ForEachFunctionNamed(name, [&](const DynamicSection::Symbol& symbol) {
    code = {section.TargetOf(symbol), section.TargetOf(symbol) + symbol.st_size};
  });
  return code;
}

}  // namespace

void LearnGlibcLayout() {
  // glibc exports these two for debuggers and sanitizers.
  const Address descriptor_size = Symbol("_thread_db_sizeof_pthread");
  const Address get_tls_size = Symbol("_dl_get_tls_static_info");
  const Address stack_end = Symbol("__libc_stack_end");
  if (descriptor_size == 0 || get_tls_size == 0 || stack_end == 0) {
    RecordFault("this C library does not say how its threads are laid out; leakgate needs glibc");
    return;
  }
  glibc.loader = ModuleRangeAt(_r_debug.r_ldbase);
  glibc.libc = ModuleRangeAt(descriptor_size);
  glibc.popen = FunctionInLibc("popen");
  glibc.stream_list = Symbol("_IO_list_all");
  glibc.main_stack_top = Load(stack_end);
  glibc.descriptor_size = Load<std::uint32_t>(descriptor_size);
  // A field's description for debuggers is its bits, its count and its offset.
  if (const Address field = Symbol("_thread_db_pthread_specific")) {
    glibc.keys = Symbol("__pthread_keys");
    glibc.key_groups_offset = Load<std::uint32_t>(field + 2 * sizeof(std::uint32_t));
  }
  std::size_t alignment = 0;
  PointerTo<void(std::size_t*, std::size_t*)>(get_tls_size)(&glibc.static_tls_size, &alignment);
}

Range ThreadStorage(Address descriptor) {
  const Address descriptor_end = descriptor + glibc.descriptor_size;
#ifdef __x86_64__
  // The variables lie below the descriptor, which their size includes.
  return {descriptor_end - glibc.static_tls_size, descriptor_end};
#else
  return {descriptor, descriptor_end + glibc.static_tls_size};
#endif
}

Range ModuleRangeAt(Address address) {
  dl_find_object found{};
  if (_dl_find_object(PointerTo(address), &found) != 0) return {};
  return {AddressOf(found.dlfo_map_start), AddressOf(found.dlfo_map_end)};
}

const link_map* LinkMapAt(Address address) {
  dl_find_object found{};
  return _dl_find_object(PointerTo(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

}  // namespace leakgate::runtime
