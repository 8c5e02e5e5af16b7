#pragma once

// The kernel needs up to 12 KiB of stack to deliver the stop signal, which a fiber may not have. So
// a thread that has no signal stack of the program's gets a spare one of ours.

#include <csignal>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Installs this thread's spare stack, unless it has a signal stack. Call it inside a ScopedRuntime.
void ProvideSignalStack();

// Makes what sigaltstack has reported look as it would without the spare stack.
void HideSpareSignalStack(stack_t& reported);

// The program's SA_ONSTACK handlers run on the spare stack too. This gives their frames, or an
// empty range if `stack_pointer` is in no spare stack.
Range UsedPartOfSpareSignalStack(Address stack_pointer);

}  // namespace leakgate::runtime
