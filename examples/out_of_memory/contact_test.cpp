#include <cstdlib>
#include <cstring>
#include <leakgate/gtest.hpp>

namespace {

struct Contact {
  char* name;
  char* address;
};

bool InitContact(Contact& contact, const char* name, const char* address) {
  contact.name = strdup(name);
  if (contact.name == nullptr) return false;
  contact.address = strdup(address);
  return contact.address != nullptr;  // The bug: on failure, nobody frees the name.
}

void AddAndRemove() {
  Contact contact{};
  if (!InitContact(contact, "Reception", "Main Street 1")) return;
  std::free(contact.name);
  std::free(contact.address);
}

TEST(Contact, IsFreed) { AddAndRemove(); }

TEST(Contact, IsFreedWhenMemoryRunsOut) { EXPECT_NO_LEAKS_ON_OOM(AddAndRemove()); }

}  // namespace
