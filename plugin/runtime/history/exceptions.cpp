#include "runtime/history/exceptions.hpp"

#include <cstring>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

std::array<CaughtException, 256> ring;
std::size_t recorded = 0;

}  // namespace

void RecordException(const Block& block, const ExceptionHeader& header, StackId catch_stack) {
  // Checks need contexts too, and running out of them would make every check inconclusive.
  constexpr ContextId kContextsToSpend = 1U << (kContextIdBits - 3);
  ThreadHeapState& state = *this_thread.heap;
  if (NextContext() >= kContextsToSpend ||
      GetContext(block.context).thread != this_thread.record->id)
    return;
  // The type can be in a library that has been unloaded since the throw.
  if (LinkMapAt(header.type) == nullptr || !CanRead(header.type + sizeof(Address))) return;
  const Address name = Load(header.type + sizeof(Address)) & kAddressMask;
  if (LinkMapAt(name) == nullptr || !CanRead(name)) return;

  CaughtException caught{block.stack, catch_stack, block.context, header.landing_pad, {}};
  const char* text = PointerTo<const char>(name);
  std::memcpy(caught.type.data(), text, strnlen(text, caught.type.size() - 1));
  state.context = NewContext({state.epoch, this_thread.record->id});
  const ScopedLock lock(LockFor(LockName::kHistory));
  ring[recorded++ % ring.size()] = caught;
}

void CopyExceptionsAfter(const Block& block, MappedVector<CaughtException>& exceptions) {
  const ScopedLock lock(LockFor(LockName::kHistory));
  const Context& origin = GetContext(block.context);
  for (std::size_t index = recorded - std::min(recorded, ring.size()); index < recorded; ++index) {
    const CaughtException& caught = ring[index % ring.size()];
    const Context& thrown = GetContext(caught.context);
    if (caught.context >= block.context && thrown.thread == origin.thread &&
        thrown.epoch == origin.epoch) {
      exceptions.Append(caught);
    }
  }
}

void MarkStacksOfExceptions() {
  for (std::size_t index = 0; index < std::min(recorded, ring.size()); ++index) {
    stack_depot.Mark(ring[index].throw_stack);
    stack_depot.Mark(ring[index].catch_stack);
  }
}

}  // namespace leakgate::runtime
