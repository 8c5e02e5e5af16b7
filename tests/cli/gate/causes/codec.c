/* A library that is built with the program, and whose every object comes from the same deep calls.
 */
/* NOLINTBEGIN(modernize-*,misc-use-*): this is C. */
#include <stdlib.h>

#define STEP(name, callee)                                   \
  __attribute__((noinline)) static void* name(size_t size) { \
    void* block = callee(size);                              \
    __asm__ volatile("" : : "r"(block) : "memory");          \
    return block;                                            \
  }

STEP(codec_raw, malloc)
STEP(codec_slab, codec_raw)
STEP(codec_slot, codec_slab)
STEP(codec_instance, codec_slot)

void* codec_new(void) {
  void* codec = codec_instance(40);
  if (codec == NULL) abort();
  return codec;
}
/* NOLINTEND(modernize-*,misc-use-*) */
