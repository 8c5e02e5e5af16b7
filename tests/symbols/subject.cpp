// The program that the symbolizer's tests compile in many ways. Each call of Here prints its label
// and the file addresses of its callers. The tests find lines by the comments at their ends.

#include <execinfo.h>
#include <link.h>

#include <cstdio>

// NOLINTBEGIN: the shapes of these declarations are what is tested.
extern "C" __attribute__((noinline)) void Here(const char* label) {
  void* callers[16];
  const int count = backtrace(callers, 16);
  std::printf("%s", label);
  for (int i = 1; i < count; ++i) {
    std::printf(" %lx", reinterpret_cast<unsigned long>(callers[i]) - _r_debug.r_map->l_addr - 1);
  }
  std::printf("\n");
}

namespace store {
struct Item {
  int size;
};
long entries[4];
thread_local long per_thread[4];

namespace {
struct Cache {
  void Fill(const Item& item, unsigned long count) const {
    Here(item.size + count > 0 ? "member" : "");  // member
  }
};
}  // namespace

static void Refresh(const char* label) {
  Here(label);  // static
}

template <typename Number>
void Grow(Number number) {
  Here(number > 0 ? "template" : "");  // template
}

__attribute__((noinline)) void Run(int size) {
  Cache().Fill({size}, 1);  // calls member
  Refresh("static");        // calls static
  Grow<long>(size);         // calls template
  const auto lambda = [](int number) {
    Here(number > 0 ? "lambda" : "");  // lambda
  };
  lambda(size);  // calls lambda
  entries[size] = per_thread[size]++;
}
}  // namespace store

int main(int count, char**) {
  store::Run(count);
  std::printf("variable %lx\n",
              reinterpret_cast<unsigned long>(&store::entries[2]) - _r_debug.r_map->l_addr);
}
// NOLINTEND
