#include "check/kinds/variables.hpp"

#include <fmt/format.h>
#include <link.h>
#include <pthread.h>

#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

using runtime::Address;

struct ThreadLocalSearch {
  Address address;  // Translated to the calling thread's storage.
  Address inside_module = 0;
  std::uint64_t offset = 0;
};

int FindThreadLocal(dl_phdr_info* module, std::size_t /*size*/, void* argument) {
  auto& search = *static_cast<ThreadLocalSearch*>(argument);
  const std::uint64_t offset = search.address - runtime::AddressOf(module->dlpi_tls_data);
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& segment = module->dlpi_phdr[index];
    if (segment.p_type != PT_TLS || offset >= segment.p_memsz) continue;
    search.inside_module = module->dlpi_addr + segment.p_vaddr;
    search.offset = offset;
    return 1;
  }
  return 0;
}

}  // namespace

Variable VariableAt(StackNames& names, const runtime::Root& root, Address address) {
  Variable variable;
  if (root.kind == runtime::Root::Kind::kGlobals) {
    variable.module = RecordModuleAt(address);
    if (variable.module == runtime::kNoModule) return variable;
    variable.offset = address - runtime::GetModule(variable.module).bias;
    variable.name = names.symbolizer().VariableName(names.FileOf(variable.module), variable.offset);
    return variable;
  }
  // dl_iterate_phdr locates only the calling thread's thread-locals. Static thread-local storage
  // has the same layout in every thread, so look up the same offset in the calling thread's.
  ThreadLocalSearch search{runtime::ThreadStorage(pthread_self()).begin + address -
                           root.extent.begin};
  if (dl_iterate_phdr(FindThreadLocal, &search) == 0) return variable;
  variable.module = RecordModuleAt(search.inside_module);
  if (variable.module == runtime::kNoModule) return variable;
  variable.offset = search.offset;
  variable.name = names.symbolizer().ThreadLocalName(names.FileOf(variable.module), search.offset);
  return variable;
}

std::string DescribeVariable(StackNames& names, std::string_view noun, const Variable& variable) {
  if (!variable.name.empty()) {
    const std::string name = model::ReadableName(variable.name);
    return fmt::format("the {} {}", noun,
                       model::WithoutPrefix(name, {"reference temporary #0 for "}));
  }
  if (variable.module == runtime::kNoModule) return fmt::format("a {}", noun);
  return fmt::format("a {} at {}+{:#x}", noun, model::BaseName(names.FileOf(variable.module).path),
                     variable.offset);
}

}  // namespace leakgate::check
