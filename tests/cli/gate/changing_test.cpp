// A leaky suite. Variables stand for the changes that a project makes after its baseline.
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>

#include "support/opaque.hpp"

// NOLINTBEGIN(clang-analyzer-*)
namespace {

using leakgate::support::Opaque;

bool Has(const char* change) { return std::getenv(change) != nullptr; }

struct Node {
  char text[100];  // NOLINT(*-avoid-c-arrays)
};
Node* NewNode() { return Opaque(new Node); }
Node* ParseTerm() { return Opaque(NewNode()); }
Node* Parse() { return Opaque(ParseTerm()); }

const char* ConfigPath() { return Has("LONGER_PATH") ? "/home/ci/job/app.conf" : "/src/app.conf"; }
void LoadConfig() { Opaque(strdup(ConfigPath())); }
void ReadSettings() { Opaque(strdup(ConfigPath())); }

void Configure(int times) {
  for (; times > 0 && !Has("FIXED"); --times) (Has("RENAMED") ? ReadSettings : LoadConfig)();
}

TEST(Parser, OldBug) {
  for (int left = Has("FEWER") ? 5 : 50; left > 0; --left) Parse();
}

TEST(Parser, WasClean) {
  const Node* node = Parse();
  if (!Has("NEW_BUG")) delete node;
}

TEST(Parser, DISABLED_Added) { Parse(); }

TEST(Config, Loads) { Configure(Has("ONE_MORE") ? 2 : 1); }

TEST(Config, Reloads) { Configure(2); }

}  // namespace
// NOLINTEND(clang-analyzer-*)
