#include <cstddef>
#include <string>

extern "C" __attribute__((visibility("default"))) std::size_t FillPluginBuffer() {
  thread_local std::string buffer;
  buffer = std::string(buffer.capacity() + 100, 'x');
  return buffer.size();
}
