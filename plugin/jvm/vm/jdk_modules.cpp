#include "jvm/vm/jdk_modules.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "check/inspect/internal_work.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;

const std::string* libjvm_path = nullptr;
const std::string* jdk_home = nullptr;  // Ends in a slash.
runtime::Range own_extent;
std::array<std::atomic<ModuleRole>, 1U << 16> roles;

std::string RealPath(const runtime::Module& module) {
  const char* path = module.path[0] == '\0' ? runtime::kernel::kProgramFile : module.path.data();
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path, nullptr), std::free);
  return real == nullptr ? path : real.get();
}

std::string_view Parent(std::string_view path) { return path.substr(0, path.rfind('/')); }

// HOME, for HOME/lib/server/libjvm.so and for JDK 8's HOME/lib/amd64/server/libjvm.so. In any other
// layout, the library's own folder.
std::string HomeOf(std::string_view libjvm) {
  std::string_view libraries = Parent(Parent(libjvm));
  if (model::IsAnyOf(model::BaseName(libraries), {"amd64", "aarch64"})) {
    libraries = Parent(libraries);
  }
  const bool usual = model::BaseName(libraries) == "lib";
  return std::string(usual ? Parent(libraries) : Parent(libjvm)) + "/";
}

ModuleRole FindRole(const runtime::Module& module) {
  const runtime::ScopedRuntime in_runtime;
  const check::InternalWork work;
  if (module.extent.begin == libjvm_extent.begin) return ModuleRole::kLibjvm;
  if (module.extent.Contains(runtime::c_library.loader.begin)) return ModuleRole::kLoader;
  model::Frame frame;
  frame.module = RealPath(module);
  const model::FrameRole role = model::RoleOf(frame);
  if (role == model::FrameRole::kAllocator || role == model::FrameRole::kStandardLibrary) {
    return ModuleRole::kSystem;
  }
  const std::string_view file = model::BaseName(frame.module);
  // JDK 8 has a copy of the launcher's library outside its home, which is the folder `jre`.
  if (!model::StartsWith(frame.module, *jdk_home) && file != "libjli.so") return ModuleRole::kOther;
  if (file == "libzip.so") return ModuleRole::kLibzip;
  return file == "libjava.so" ? ModuleRole::kLibjava : ModuleRole::kJdk;
}

ModuleRole RoleAt(Address address) {
  const runtime::ScopedRuntime in_runtime;
  const runtime::ModuleId module = runtime::ModuleAt(address);
  return module == runtime::kNoModule ? ModuleRole::kUnknown : RoleOfModule(module);
}

}  // namespace

const std::string& LibjvmPath() { return *libjvm_path; }

ModuleRole RoleOfModule(runtime::ModuleId module) {
  ModuleRole role = roles[module].load(std::memory_order_relaxed);
  if (role == ModuleRole::kUnknown) {
    role = FindRole(runtime::GetModule(module));
    roles[module].store(role, std::memory_order_relaxed);
  }
  return role;
}

bool IsJdkCode(Address address) {
  // Cache the last module: ModuleAt can take a lock, and JNI calls come from few modules.
  struct Recent {
    runtime::Range extent;
    std::uint32_t unload_count;
    bool is_jdks;
  };
  static __thread Recent recent __attribute__((tls_model("initial-exec"))){};
  const std::uint32_t unload_count = runtime::unload_count.load(std::memory_order_relaxed);
  if (!recent.extent.Contains(address) || recent.unload_count != unload_count) {
    const runtime::Range extent = runtime::ModuleRangeAt(address);
    if (extent.empty()) return false;
    recent = {extent, unload_count, IsJdks(RoleAt(address))};
  }
  return recent.is_jdks;
}

bool IsOwnCode(Address address) { return own_extent.Contains(address); }

void ListJdkModules(runtime::MappedVector<runtime::Range>& extents) {
  std::vector<Address> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* list) {
        static_cast<std::vector<Address>*>(list)->push_back(runtime::AddressOf(module->dlpi_phdr));
        return 0;
      },
      &modules);
  for (const Address inside : modules) {
    if (IsJdks(RoleAt(inside))) extents.Append(runtime::ModuleRangeAt(inside));
  }
}

}  // namespace leakgate::jvm

namespace leakgate::runtime {

void upcall::NoticeModule(const Module& module) {
  if (jvm::jdk_home != nullptr || model::BaseName(module.path.data()) != "libjvm.so") return;
  const check::InternalWork work;
  jvm::libjvm_path = new std::string(module.path.data());
  jvm::jdk_home = new std::string(jvm::HomeOf(jvm::RealPath(module)));
  jvm::libjvm_extent = module.extent;
  jvm::own_extent = ModuleRangeAt(AddressOf(&jvm::own_extent));
  settings.beside_jvm.store(true);
}

}  // namespace leakgate::runtime
