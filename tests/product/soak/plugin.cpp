// A library for the crowd to load and unload, with blocks in a global and in a thread-local.
#include <cstdlib>
#include <string>

namespace {

const std::string* volatile seen = nullptr;
const std::string kGreeting(100, 'g');
thread_local void* scratch = nullptr;

}  // namespace

extern "C" __attribute__((visibility("default"))) void UsePlugin(void (*meanwhile)()) {
  seen = &kGreeting;
  scratch = std::malloc(72);
  meanwhile();
  std::free(scratch);
  scratch = nullptr;
}
