// A library that subject.cpp loads in ways that pass link order by.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;

__attribute__((constructor)) void FreeWhileLoading() { std::free(Opaque(strdup("early"))); }

}  // namespace

extern "C" {

void Free(void* block) { std::free(block); }

void LeakInLibrary() { Opaque(std::malloc(123)); }

void HoldInGlobal(void* block) {
  static void* held = nullptr;
  *Opaque(&held) = block;
}

void HoldInBlock(void* block) {
  auto* holder = static_cast<void**>(std::malloc(sizeof(void*)));
  *holder = block;
  HoldInGlobal(static_cast<void*>(holder));
}

void HoldInMapping(void* block) {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<void**>(page) = block;
}
}
