#include "model/stacks/frame_role.hpp"

#include <optional>
#include <string>
#include <string_view>

#include "model/harnesses/harness.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

FrameRole RoleOfJavaFrame(const Frame& frame) {
  const std::string_view method = frame.function;
  if (AnyHarness(&Harness::IsOwnFrame, frame, method)) return FrameRole::kFramework;
  // A name in parentheses, such as "(the JVM)", stands in for a whole stack.
  if ((StartsWithAny(method, {"java.", "javax.", "jdk.", "sun.", "com.sun.", "("}) &&
       !IsJnaName(method)) ||
      Contains(method, "$$Lambda")) {
    return FrameRole::kJvm;
  }
  return FrameRole::kUser;
}

// `libc` for /lib/libc.so.6, libc-2.31.so and AIX's libc.a(shr.o).
std::string_view LibraryName(std::string_view module) {
  const std::string_view file = BaseName(module);
  if (!Contains(file, ".so") && !EndsWith(file, ".a") && !Contains(file, ".a(") &&
      !Contains(file, ".a[")) {
    return {};
  }
  const std::string_view name = file.substr(0, file.find('.'));
  return EndsWith(name, "-2") ? name.substr(0, name.size() - 2) : name;
}

bool IsJdkLibrary(std::string_view library, std::string_view module) {
  if (IsAnyOf(library, {"libjvm", "libjava", "libjli", "libjimage", "libart"})) return true;
  // A project could have a library with one of these names too, so the path must look like a JDK's.
  return IsAnyOf(library, {"libnio", "libnet", "libzip", "libverify", "libextnet", "libmanagement",
                           "libinstrument", "libsyslookup"}) &&
         (Contains(module, "jdk") || Contains(module, "jre") || Contains(module, "/lib/jvm/"));
}

std::optional<FrameRole> RoleOfModule(std::string_view module) {
  if (IsAnyOf(BaseName(module), {"linker", "linker64", "[vdso]"})) return FrameRole::kLoader;
  const std::string_view library = LibraryName(module);
  if (library.empty()) return std::nullopt;
  if (IsAnyOf(library, {"libleakgate", "libasan", "liblsan"}) ||
      StartsWithAny(library,
                    {"libtcmalloc", "libjemalloc", "libmimalloc", "libc_malloc_", "libscudo"})) {
    return FrameRole::kAllocator;
  }
  if (IsAnyOf(library,
              {"libc", "libm", "libpthread", "libpthreads", "librt", "libresolv", "libutil",
               "libstdc++", "libc++", "libc++abi", "libc++_shared", "libC", "libgcc_s"}) ||
      StartsWith(library, "libnss_")) {
    return FrameRole::kStandardLibrary;
  }
  if (IsAnyOf(library, {"ld", "ld64", "libdl"}) ||
      StartsWithAny(library, {"ld-linux", "ld-musl"})) {
    return FrameRole::kLoader;
  }
  if (AnyHarness(&Harness::IsOwnLibrary, library)) return FrameRole::kFramework;
  if (IsJdkLibrary(library, module)) return FrameRole::kJvm;
  return std::nullopt;
}

// For an allocator that is linked into the program, or a dump that names no modules.
bool IsAllocatorFunction(std::string_view name) {
  const std::string_view entry = WithoutPrefix(
      name, {"tc_", "je_", "mi_", "debug_", "__libc_", "__GI___libc_", "__interceptor_"});
  return IsAnyOf(entry, {"malloc", "calloc", "realloc", "reallocarray", "memalign",
                         "posix_memalign", "aligned_alloc", "valloc", "pvalloc", "mallocx",
                         "rallocx", "malloc_default", "operator new", "operator new[]"}) ||
         IsAnyOf(name, {"tc_new", "tc_newarray", "mi_new", "imalloc", "imalloc_body", "newImpl",
                        "fallback_impl", "do_malloc", "do_malloc_pages", "malloc_common",
                        "calloc_common", "realloc_common", "malloc_debug", "calloc_debug",
                        "realloc_debug", "malloc_y", "init_malloc", "malloc_common_debugging"}) ||
         StartsWithAny(name, {"tcmalloc::", "MallocHook::", "scudo::", "tc_new_", "tc_newarray_",
                              "je_prof_", "prof_backtrace", "prof_tctx_create", "_mi_"});
}

bool IsLibraryHeader(std::string_view path) {
  return Contains(path, "/include/c++/") ||
         (Contains(path, "/usr/include/") && Contains(path, "/bits/"));
}

bool IsLibraryFunction(std::string_view name) {
  return StartsWithAny(name, {"std::", "__gnu_cxx::", "__cxxabiv1::", "__cxa_", "__libc_", "__GI_",
                              "_IO_", "__gthread_"}) ||
         IsAnyOf(name, {"strdup", "strndup", "start_thread", "__pthread_start", "__start_thread",
                        "_pthread_body", "execute_native_thread_routine"});
}

}  // namespace

FrameRole RoleOf(const Frame& frame) {
  if (frame.language == Language::kJava) return RoleOfJavaFrame(frame);
  const std::optional<FrameRole> by_module = RoleOfModule(frame.module);
  if (by_module && by_module != FrameRole::kStandardLibrary) return *by_module;

  const std::string name = BareName(frame.function);
  if (IsAllocatorFunction(name)) return FrameRole::kAllocator;
  if (by_module || IsLibraryFunction(name) || IsLibraryHeader(frame.file)) {
    return FrameRole::kStandardLibrary;
  }
  if (IsAnyOf(name, {"_start", "__start"}) || StartsWith(name, "_dl_")) return FrameRole::kLoader;
  if (StartsWithAny(name, {"JNIEnv_::", "JavaVM_::"}) || BaseName(frame.file) == "jni.h") {
    return FrameRole::kJvm;
  }
  return AnyHarness(&Harness::IsOwnFrame, frame, name) ? FrameRole::kFramework : FrameRole::kUser;
}

FrameRole RoleOf(const SharedFrame& frame) {
  std::optional<FrameRole>& role = frame.known_role();
  if (!role) role = RoleOf(static_cast<const Frame&>(frame));
  return *role;
}

bool WorksForCaller(const Frame& frame) {
  const FrameRole role = RoleOf(frame);
  return role == FrameRole::kAllocator || role == FrameRole::kStandardLibrary ||
         (role == FrameRole::kJvm && frame.language == Language::kJava);
}

bool IsLeakgateFrame(const Frame& frame) { return LibraryName(frame.module) == "libleakgate"; }

bool IsJnaName(std::string_view name) { return StartsWith(name, "com.sun.jna."); }

bool IsTestRunner(const Frame& frame) { return AnyHarness(&Harness::IsRunner, frame); }

}  // namespace leakgate::model
