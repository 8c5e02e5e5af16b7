#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/heap_placement.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/hooks/allocation.hpp"
#include "runtime/hooks/allocator_rebinding.hpp"
#include "runtime/hooks/annotations.hpp"
#include "runtime/hooks/bootstrap_arena.hpp"
#include "runtime/hooks/fork.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/hooks/new_delete.hpp"
#include "runtime/hooks/sanitizer_start.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/hooks/unwinder_rebinding.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/off_switch.hpp"
#include "runtime/process/sanitizer.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {

// The linker defines these at the start and end of the section that LEAKGATE_NEXT fills.
extern NextFunction first_next_function[] __asm__("__start_leakgate_next")
    __attribute__((visibility("hidden")));
extern NextFunction end_of_next_functions[] __asm__("__stop_leakgate_next")
    __attribute__((visibility("hidden")));

namespace {

// RTLD_NEXT finds nothing if the C library precedes us in link order. Only leakgate's own calls
// reach the hooks then, and they can use the default definition.
void* NextDefinition(const char* symbol) {
  void* address = dlsym(RTLD_NEXT, symbol);
  return address != nullptr ? address : dlsym(RTLD_DEFAULT, symbol);
}

template <typename Function>
void FindNext(Function*& function, const char* symbol) {
  if (void* address = NextDefinition(symbol)) function = reinterpret_cast<Function*>(address);
}

// The extent of the library that defines `function`, if it is an allocator and nothing else. Empty
// for a library that only wraps malloc, since its globals can hold the program's pointers.
Range OwnLibraryOfAllocator(Address function) {
  const link_map* module = LinkMapAt(function);
  if (module == nullptr) return {};
  const std::string_view path = module->l_name;
  if (path.find("alloc", path.rfind('/') + 1) != std::string_view::npos) {
    return ModuleRangeAt(function);
  }
  if (IsWholeAllocator(*module)) {
    RecordFault(
        "a library has an allocator linked into it statically, so its pointers cannot be told from "
        "the allocator's. Link the allocator as a shared library, or set LEAKGATE_ENABLED=0");
  }
  return {};
}

void FindNextAllocator() {
  NextAllocator next;
  next.ForEachFunction([](auto& function, const char* symbol) { FindNext(function, symbol); });
  // glibc's chunks are never smaller than a granule.
  if (!c_library.module.Contains(AddressOf(next.malloc))) {
    next.smallest_request = BlockTable::kGranule;
    next.module = OwnLibraryOfAllocator(AddressOf(next.malloc));
  }
  next_allocator = next;
}

void FindSystemUnwinder() {
  FindNext(system_unwinder.backtrace, "_Unwind_Backtrace");
  FindNext(system_unwinder.get_program_counter, "_Unwind_GetIP");
  FindNext(system_unwinder.get_place, "_Unwind_GetIPInfo");
  FindNext(system_unwinder.get_stack_pointer, "_Unwind_GetCFA");
  FindNext(system_unwinder.get_register, "_Unwind_GetGR");
  FindNext(system_unwinder.get_function, "_Unwind_GetRegionStart");
  FindNext(system_unwinder.find_frame_entry, "_Unwind_Find_FDE");
  system_unwinder.module = ModuleRangeAt(AddressOf(system_unwinder.backtrace));
}

void FindNextFunctions() {
  for (NextFunction* next = first_next_function; next != end_of_next_functions; ++next) {
    void* address =
        next->version == nullptr ? nullptr : dlvsym(RTLD_NEXT, next->symbol, next->version);
    next->address = address != nullptr ? address : NextDefinition(next->symbol);
  }
}

// An older C library lacks some of the functions that we hook. A program that probes for one must
// not find a hook that has nothing to call.
void WithdrawNeedlessHooks() {
  static constexpr auto kIsNeedless = [](const NextFunction& next) {
    return LinkMapAt(AddressOf(next.address)) == LinkMapAt(AddressOf(&c_library));
  };
  const link_map* ours = LinkMapAt(AddressOf(&c_library));
  if (ours == nullptr || std::none_of(first_next_function, end_of_next_functions, kIsNeedless))
    return;
  WithdrawFunctions(*ours, [](const char* name) {
    return std::any_of(first_next_function, end_of_next_functions, [name](const auto& next) {
      return std::strcmp(next.symbol, name) == 0 && kIsNeedless(next);
    });
  });
}

int FindAllocatorsThreadLocals(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& segment = module->dlpi_phdr[index];
    if (segment.p_type == PT_TLS &&
        next_allocator.module.Contains(module->dlpi_addr + segment.p_vaddr)) {
      const Address offset = AddressOf(module->dlpi_tls_data) - ThreadStorage(pthread_self()).begin;
      next_allocator.thread_locals = {offset, offset + segment.p_memsz};
    }
  }
  return 0;
}

// The C library may not have set `environ` yet, so read argc, argv and the environment from the top
// of the main stack, where the kernel put them. False if checking is turned off.
bool ReadEarlySettings() {
  if (c_library.main_stack_top == 0) return true;
  const auto* arguments = PointerTo<const char*>(c_library.main_stack_top) + 1;
  const auto* variables = arguments + Load(c_library.main_stack_top) + 1;
  sweep_trigger.Force(TextCursor(LastValue(variables, {"LEAKGATE_DEBUG_SWEEP_BYTES="})).Number(10));
  const std::string_view shortcuts = LastValue(variables, {"LEAKGATE_DEBUG_SHORTCUTS="});
  if (!shortcuts.empty()) {
    settings.shortcuts.store(MeansOff(shortcuts) ? Shortcuts::kNever : Shortcuts::kAlways);
  }
  settings.traces_scans.store(!MeansOff(LastValue(variables, {"LEAKGATE_DEBUG_TRACE="}, "0")));
  return !MeansOff(GivenEnabled(arguments, variables));
}

// Only a real call shows whether malloc reaches us: Valgrind redirects it.
void CallMalloc() {
  void* (*volatile allocate)(std::size_t) = std::malloc;
  std::free(allocate(1));
}

// Allocates once, so that tracking is on before any thread can start.
__attribute__((constructor)) void AllocateOnce() {
  CallMalloc();
  if (!next_allocator.module.empty()) dl_iterate_phdr(FindAllocatorsThreadLocals, nullptr);
}

void PrepareToAllocate() {
  KeepHeapAwayFromSmallNumbers();
  if (next_allocator.is_glibc()) {
    next_allocator.free(next_allocator.malloc(1));
    LearnMallocArena();
  }
  // Only under glibc, since another allocator's own functions could be handed our blocks.
  if (RebindAllocatorFunctions() && next_allocator.is_glibc()) UseOwnHeaps();
}

}  // namespace

// Every module calls this, for the sake of gprof, before its constructors run. Those of the other
// libraries run before ours, and the blocks that they make can hold the tests' pointers.
LEAKGATE_HOOK(__gmon_start__, void, BeforeConstructors, ()) {
  static bool has_run = false;
  if (std::exchange(has_run, true)) return;
  // MemorySanitizer starts at its first such call. Inside Start, it would find our hooks unready.
  int (*volatile compare)(const char*, const char*) = std::strcmp;
  compare("", "");
  EnsureStarted();
  if (sanitizer.kind == Sanitizer::Kind::kNone) return;
  JoinSanitizer(ReadEarlySettings());
  WakeUp();
}

// The first call comes before any second thread exists: pthread_create is a hook too.
void Start() {
  if (this_thread.in_runtime) return;
  const ScopedRuntime runtime;
  const int saved_errno = errno;
  next_allocator = BootstrapAllocator();
  LearnCLibrary();
  FindSanitizer();
  FindNextAllocator();
  FindSystemUnwinder();
  FindNextFunctions();
  WithdrawNeedlessHooks();
  FindReplacedOperators();
  settings.tracking.store(Tracking::kDormant);
  errno = saved_errno;
}

void WakeUpFor(Address caller) {
  EnsureStarted();
  if (this_thread.in_runtime || settings.tracking.load() != Tracking::kDormant) return;
  // An allocator that is setting itself up must not be entered again.
  const Range ours = ModuleRangeAt(AddressOf(&c_library));
  const Range next = ModuleRangeAt(AddressOf(next_allocator.malloc));
  if (ours.Contains(AddressOf(&std::malloc)) && !next.Contains(caller)) CallMalloc();
}

bool WakeUp() {
  EnsureStarted();
  if (this_thread.in_runtime || settings.tracking.load() != Tracking::kDormant) return false;
  if (sanitizer.kind != Sanitizer::Kind::kNone && !sanitizer.is_joined) return false;
  if (!ReadEarlySettings()) {
    settings.tracking.store(Tracking::kOff);
    return false;
  }
  const ScopedRuntime runtime;
  PrepareRecorder();
  HandleForks();
  if (!sanitizer.is_observed()) PrepareToAllocate();
  KeepUnwinderFromLoaderLock();
  HonourOtherAnnotations();
  settings.tracking.store(Tracking::kOn);
  return true;
}

}  // namespace leakgate::runtime
