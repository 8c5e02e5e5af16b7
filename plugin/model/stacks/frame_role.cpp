#include "model/stacks/frame_role.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/harnesses/harness.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// What a row of the table is compared with.
enum class Field : std::uint8_t {
  kModuleName,    // Without folders.
  kLibrary,       // As LibraryName gives it.
  kLibraryOfJdk,  // The same, if the path looks like a JDK's. A project could use these names too.
  kFunction,      // As BareName gives it.
  kEntryPoint,    // The same, without an allocator's prefix such as `je_`.
  kSourcePath,
  kJavaMethod,
};

struct Row {
  FrameRole role;
  Field field;
  std::string_view patterns;  // Separated by commas. `*` matches any run of characters.
};

// The first row that matches decides. Test frameworks are described in model/harnesses.
constexpr std::array<Row, 19> kRoles = {{
    {FrameRole::kJvm, Field::kJavaMethod, "*$$Lambda*"},
    {FrameRole::kUser, Field::kJavaMethod, "com.sun.jna.*"},
    // A name in parentheses, such as "(the JVM)", stands in for a whole stack.
    {FrameRole::kJvm, Field::kJavaMethod, "java.*,javax.*,jdk.*,sun.*,com.sun.*,(*"},

    {FrameRole::kLoader, Field::kModuleName, "linker,linker64,[vdso]"},
    {FrameRole::kLoader, Field::kLibrary, "ld,ld64,libdl,ld-linux*,ld-musl*"},
    {FrameRole::kAllocator, Field::kLibrary,
     "libleakgate,libasan,liblsan,libclang_rt,"
     "libtcmalloc*,libjemalloc*,libmimalloc*,libc_malloc_*,libscudo*"},
    {FrameRole::kJvm, Field::kLibrary, "libjvm,libjava,libjli,libjimage,libart"},
    {FrameRole::kJvm, Field::kLibraryOfJdk,
     "libnio,libnet,libzip,libverify,libextnet,libmanagement,libinstrument,libsyslookup"},

    // For an allocator that is linked into the program, or a dump that names no modules.
    {FrameRole::kAllocator, Field::kEntryPoint,
     "malloc,calloc,realloc,reallocarray,memalign,posix_memalign,aligned_alloc,valloc,pvalloc,"
     "mallocx,rallocx,malloc_default,operator new,operator new[]"},
    {FrameRole::kAllocator, Field::kFunction,
     "tc_new,tc_newarray,tc_new_*,tc_newarray_*,tcmalloc::*,MallocHook::*,do_malloc,"
     "do_malloc_pages,imalloc,imalloc_body,newImpl,fallback_impl,je_prof_*,prof_backtrace*,"
     "prof_tctx_create*,mi_new,_mi_*,scudo::*"},
    // A sanitizer's interceptors are in the middle of stacks too.
    {FrameRole::kAllocator, Field::kFunction,
     "__interceptor_*,___interceptor_*,__asan::*,__lsan::*,__sanitizer::*,asan_thread_start,"
     "__lsan_thread_start_func"},
    // AIX's.
    {FrameRole::kAllocator, Field::kFunction,
     "malloc_common,calloc_common,realloc_common,malloc_debug,calloc_debug,realloc_debug,malloc_y,"
     "init_malloc,malloc_common_debugging"},

    {FrameRole::kStandardLibrary, Field::kLibrary,
     "libc,libm,libpthread,libpthreads,librt,libresolv,libutil,libnss_*,libstdc++,libc++,libc++abi,"
     "libc++_shared,libC,libgcc_s"},
    {FrameRole::kStandardLibrary, Field::kFunction,
     "std::*,__gnu_cxx::*,__cxxabiv1::*,__cxa_*,__libc_*,__GI_*,_IO_*,__gthread_*,strdup,strndup"},
    {FrameRole::kStandardLibrary, Field::kFunction,
     "start_thread,__pthread_start,__start_thread,_pthread_body,execute_native_thread_routine"},
    {FrameRole::kStandardLibrary, Field::kSourcePath, "*/include/c++/*,*/usr/include*/bits/*"},

    {FrameRole::kLoader, Field::kFunction, "_start,__start,_dl_*"},
    {FrameRole::kJvm, Field::kFunction, "JNIEnv_::*,JavaVM_::*"},
    {FrameRole::kJvm, Field::kSourcePath, "jni.h,*/jni.h"},
}};

constexpr std::string_view kJdkFolders = "*jdk*,*jre*,*/lib/jvm/*";
constexpr std::string_view kInstalledLibraryFolders =
    "/lib/*,/lib64/*,/usr/lib/*,/usr/lib64/*,/usr/local/lib/*,/usr/local/lib64/*";
// Where projects and package managers keep other people's code.
constexpr std::string_view kForeignFolders =
    "/usr/include/*,/usr/local/include/*,*/third_party/*,*/third-party/*,*/thirdparty/*,"
    "*/3rdparty/*,*/vendor/*,*/extern/*,*/external/*,*/deps/*,*/_deps/*,*/subprojects/*,"
    "*/.conan*,*/vcpkg*";

// `libc` for /lib/libc.so.6, libc-2.31.so and AIX's libc.a(shr.o).
std::string_view LibraryName(std::string_view module) {
  const std::string_view file = BaseName(module);
  if (!MatchesAny("*.so*,*.a,*.a(*,*.a[*", file)) return {};
  const std::string_view name = file.substr(0, file.find('.'));
  return EndsWith(name, "-2") ? name.substr(0, name.size() - 2) : name;
}

std::string_view ValueOf(Field field, const Frame& frame, std::string_view name) {
  if ((frame.language == Language::kJava) != (field == Field::kJavaMethod)) return {};
  switch (field) {
    case Field::kModuleName:
      return BaseName(frame.module);
    case Field::kLibraryOfJdk:
      return MatchesAny(kJdkFolders, frame.module) ? LibraryName(frame.module) : "";
    case Field::kLibrary:
      return LibraryName(frame.module);
    case Field::kEntryPoint:
      return WithoutPrefix(
          name, {"tc_", "je_", "mi_", "debug_", "__libc_", "__GI___libc_", "__interceptor_"});
    case Field::kSourcePath:
      return frame.file;
    default:
      return name;
  }
}

// `org.rocksdb` for org.rocksdb.util.Env.open.
std::string_view JavaOrganisation(std::string_view method) {
  const auto parent = [](std::string_view name) {
    return Contains(name, ".") ? name.substr(0, name.rfind('.')) : std::string_view();
  };
  const std::string_view package = parent(parent(method));
  return package.substr(0, package.find('.', package.find('.') + 1));
}

}  // namespace

FrameRole RoleOf(const Frame& frame) {
  if (AnyHarness(&Harness::IsOwnLibrary, LibraryName(frame.module))) return FrameRole::kFramework;
  const std::string name =
      frame.language == Language::kJava ? frame.function : BareName(frame.function);
  // A harness's Java lambda is the harness's, although the JVM generated its class.
  if (frame.language == Language::kJava && AnyHarness(&Harness::IsOwnFrame, frame, name))
    return FrameRole::kFramework;
  for (const Row& row : kRoles) {
    if (MatchesAny(row.patterns, ValueOf(row.field, frame, name))) return row.role;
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

bool IsInInstalledLibrary(const Frame& frame) {
  return IsJnaName(frame.function) ||
         (MatchesAny(kInstalledLibraryFolders, frame.module) && !LibraryName(frame.module).empty());
}

bool LooksLikeLibrary(const Frame& frame, const Frame* test) {
  if (IsInInstalledLibrary(frame)) return true;
  const auto is_foreign = [](const Frame& each) {
    return MatchesAny(kForeignFolders, each.file) || MatchesAny(kForeignFolders, each.module);
  };
  if (test == nullptr) return is_foreign(frame);
  if (test->language == Language::kJava) {
    return frame.language != Language::kJava ||
           JavaOrganisation(frame.function) != JavaOrganisation(test->function);
  }
  const bool lacks_debug_data = frame.language == Language::kNative && frame.file.empty();
  return (is_foreign(frame) && !is_foreign(*test)) || (lacks_debug_data && !test->file.empty());
}

bool IsTestRunner(const Frame& frame) { return AnyHarness(&Harness::IsRunner, frame); }

}  // namespace leakgate::model
