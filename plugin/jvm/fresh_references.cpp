#include "jvm/fresh_references.hpp"

#include <array>
#include <atomic>

#include "jvm/ledger.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;

std::atomic<pid_t> testing_thread{0};

// The latest values that other threads have deleted. A value is the address of a word in a table.
std::array<std::atomic<Address>, 1024> others_values{};

std::atomic<Address>& PlaceOf(Disguised reference) {
  return others_values[reference.key() / sizeof(Address) % others_values.size()];
}

bool IsOthers(Disguised reference) {
  return PlaceOf(reference).load(std::memory_order_relaxed) == reference.key();
}

}  // namespace

void NoteThatThisThreadRunsTests() { testing_thread.store(ThisTid(), std::memory_order_relaxed); }

void NoteDeletedReference(jobject reference) {
  const Disguised value(reference);
  if (reference != nullptr && !IsOthers(value) && ThisTid() != testing_thread.load()) {
    PlaceOf(value).store(value.key(), std::memory_order_relaxed);
  }
}

jobject MakeFreshReference(JNIEnv* env, jobject object, ReferenceFunctions functions) {
  jobject reference = functions.make(env, object);
  if (!IsOthers(Disguised(reference)) || ThisTid() != testing_thread.load()) return reference;
  constexpr std::size_t kMostPassedOver = 16;
  std::array<Disguised, kMostPassedOver> passed_over;
  std::size_t count = 0;
  while (count != passed_over.size() && IsOthers(Disguised(reference))) {
    jobject next = functions.make(env, object);
    if (next == nullptr) break;
    passed_over[count++] = Disguised(reference);
    reference = next;
  }
  for (std::size_t index = 0; index < count; ++index) {
    // With so many, each later call would be slow and no better off.
    if (count == passed_over.size()) PlaceOf(passed_over[index]).store(0);
    functions.drop(env, runtime::PointerTo<_jobject>(passed_over[index].value()));
  }
  return reference;
}

}  // namespace leakgate::jvm
