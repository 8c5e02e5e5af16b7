#pragma once

// A sanitizer calls leakgate from a few frames below the function that the program has called.

#include <array>
#include <cstdint>

#include "runtime/process/sanitizer.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/unwind/call_site.hpp"
#include "runtime/unwind/entry_point.hpp"

namespace leakgate::runtime {

// The functions of an allocator that have no EntryPoint of their own.
constexpr std::array<const char*, 14> kOtherAllocatorFunctions{
    "malloc_usable_size",
    "cfree",
    "_ZdlPv",
    "_ZdlPvm",
    "_ZdlPvRKSt9nothrow_t",
    "_ZdlPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t",
    "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    "_ZdaPv",
    "_ZdaPvm",
    "_ZdaPvRKSt9nothrow_t",
    "_ZdaPvSt11align_val_t",
    "_ZdaPvmSt11align_val_t",
    "_ZdaPvSt11align_val_tRKSt9nothrow_t"};

// Calls visit(name, entry) for each function that makes, frees or measures a block.
template <typename Visit>
void ForEachAllocatorFunction(Visit visit) {
  for (auto entry = EntryPoint::kMalloc; entry <= EntryPoint::kAlignedNewArrayNothrow;
       entry = static_cast<EntryPoint>(static_cast<std::uint8_t>(entry) + 1)) {
    visit(EntryPointSymbol(entry), entry);
  }
  visit("free", EntryPoint::kFree);
  for (const char* name : kOtherAllocatorFunctions) visit(name, EntryPoint::kFree);
}

void LearnSanitizersEntryPoints(SanitizerSymbols& symbols);

// Moves `site` outward to the program's call of the sanitizer, and says what that call was. If
// there is none nearby, returns kNone and leaves `site` alone. Call it inside a ScopedRuntime.
EntryPoint StepOutOfSanitizer(CallSite& site);

// A sanitizer's pthread_create gives our hook an argument of its own. This finds the program's, for
// `record` to hold. `program` is the call of the sanitizer.
void HoldProgramsArgument(ThreadRecord& record, const CallSite& program);

}  // namespace leakgate::runtime
