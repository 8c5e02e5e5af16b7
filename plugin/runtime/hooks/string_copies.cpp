// Newer mimalloc replaces these functions too, and its versions never call malloc.
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "runtime/hooks/hook.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_strdup, strdup);
LEAKGATE_NEXT(next_strndup, strndup);
LEAKGATE_NEXT(next_realpath, realpath, "GLIBC_2.3");

bool WouldBypassUs(const NextFunction& next) {
  return ShouldTrack() && next_allocator.module.Contains(AddressOf(next.address));
}

char* CopyText(const char* text, std::size_t length) {
  auto* copy = static_cast<char*>(std::malloc(length + 1));
  if (copy == nullptr) return nullptr;
  copy[length] = '\0';
  return static_cast<char*>(std::memcpy(copy, text, length));
}

[[gnu::noinline]] char* CopyRealPath(const char* path) {
  std::array<char, PATH_MAX> buffer;
  const char* real = next_realpath.Call<char*>(path, buffer.data());
  return real == nullptr ? nullptr : CopyText(real, std::strlen(real));
}

}  // namespace

LEAKGATE_HOOK(strdup, char*, Strdup, (const char* text)) {
  if (WouldBypassUs(next_strdup)) return CopyText(text, std::strlen(text));
  return next_strdup.Call<char*>(text);
}

LEAKGATE_HOOK(strndup, char*, Strndup, (const char* text, std::size_t limit)) {
  if (WouldBypassUs(next_strndup)) return CopyText(text, strnlen(text, limit));
  return next_strndup.Call<char*>(text, limit);
}

LEAKGATE_HOOK(realpath, char*, Realpath, (const char* path, char* buffer)) {
  if (WouldBypassUs(next_realpath) && buffer == nullptr) return CopyRealPath(path);
  return next_realpath.Call<char*>(path, buffer);
}

}  // namespace leakgate::runtime
