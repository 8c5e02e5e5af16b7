#include "jvm/jni/fresh_references.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "jvm/jni/jni_resources.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;

std::atomic<pid_t> testing_thread{0};

// A set-associative cache of the values that other threads have lately deleted. A value is the
// address of a slot in one of HotSpot's blocks of references, so neighbouring slots go to
// neighbouring sets.
using Set = std::array<std::atomic<Address>, 8>;
alignas(64) std::array<Set, 512> others_values{};
std::atomic<std::size_t> others_values_noted{0};

// Skipping a value costs two JNI calls, so skips are limited. A test starts with an allowance, and
// each reference that needs a skip adds a little to it.
constexpr std::size_t kAllowancePerTest = 4096;
constexpr std::size_t kAllowancePerReference = 16;
std::atomic<std::size_t> allowance{0};

Set& SetOf(Disguised reference) {
  return others_values[reference.key() / sizeof(Address) % others_values.size()];
}

bool IsOthers(Disguised reference) {
  const Set& set = SetOf(reference);
  return std::find(set.begin(), set.end(), reference.key()) != set.end();
}

void NoteAsOthers(Disguised reference) {
  const std::size_t noted = others_values_noted.fetch_add(1, std::memory_order_relaxed);
  Set& set = SetOf(reference);
  for (std::atomic<Address>& way : set) {
    Address empty = 0;
    if (way.compare_exchange_strong(empty, reference.key())) return;
  }
  set[noted % set.size()].store(reference.key());
}

// Where references have no tag bits, as in JDK 17, the first reference in one of HotSpot's blocks
// equals the block's address. That address lies on the stack of any thread that has used the block.
bool CanBeOnOtherStacks(jobject reference) {
  constexpr Address kBlockAlignment = 64;
  return reference != nullptr && others_values_noted.load(std::memory_order_relaxed) != 0 &&
         (runtime::AddressOf(reference) % kBlockAlignment == 0 || IsOthers(Disguised(reference)));
}

// Makes references until one has a fresh value, and deletes the others. Not inlined, so that other
// threads need no stack space for the array.
[[gnu::noinline]] jobject PassOver(jobject reference, JNIEnv* env, jobject object,
                                   ReferenceFunctions functions) {
  std::array<Disguised, 256> passed_over;
  const std::size_t allowed = allowance.load(std::memory_order_relaxed) + kAllowancePerReference;
  std::size_t count = 0;
  while (count != std::min(allowed, passed_over.size()) && CanBeOnOtherStacks(reference)) {
    jobject next = functions.make(env, object);
    if (next == nullptr) break;
    passed_over[count++] = Disguised(reference);
    reference = next;
  }
  allowance.store(allowed - count, std::memory_order_relaxed);
  for (std::size_t index = 0; index < count; ++index) {
    functions.drop(env, runtime::PointerTo<_jobject>(passed_over[index].value()));
  }
  return reference;
}

}  // namespace

void NoteThatThisThreadRunsTests() {
  testing_thread.store(ThisTid(), std::memory_order_relaxed);
  allowance.store(kAllowancePerTest, std::memory_order_relaxed);
}

void NoteDeletedReference(jobject reference) {
  const Disguised value(reference);
  if (reference != nullptr && !IsOthers(value) && ThisTid() != testing_thread.load()) {
    NoteAsOthers(value);
  }
}

jobject MakeFreshReference(JNIEnv* env, jobject object, ReferenceFunctions functions) {
  jobject reference = functions.make(env, object);
  if (!CanBeOnOtherStacks(reference) || ThisTid() != testing_thread.load()) return reference;
  return PassOver(reference, env, object, functions);
}

}  // namespace leakgate::jvm
