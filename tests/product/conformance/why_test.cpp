// Leaks whose allocation site is not where the fix goes. The failure must name what a person needs
// for the fix.
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "expect.hpp"

#pragma GCC diagnostic ignored "-Wdelete-non-virtual-dtor"

namespace {

// What it is. No function of the allocating stack has these names.

struct Shape {
  virtual ~Shape() = default;
};
struct Hexagon : Shape {
  double side = 1;
};
struct PlainRecord {
  long fields[5];
};
using Product = Hexagon;

[[gnu::noinline]] Shape* Make() { return new Product; }
[[gnu::noinline]] void* Open() { return new PlainRecord{}; }
[[gnu::noinline]] void Copy(const char* text) { Use(strdup(text)); }

TEST(What, ClassWithVirtuals) {
  ExpectLeak(16, "Make");
  ExpectNames("Hexagon");
  Use(Make());
}

TEST(What, PlainStructFromItsSourceLine) {
  ExpectLeak(40, "Open");
  ExpectNames("PlainRecord");
  Use(Open());
}

TEST(What, Text) {
  ExpectLeak(17, "Copy");
  ExpectNames("/etc/widget.conf");
  Copy("/etc/widget.conf");
}

// Why it was lost.

struct Parent;
struct Child {
  std::shared_ptr<Parent> guardian;
};
struct Parent {
  long id = 0;
  std::shared_ptr<Child> offspring;
};

[[gnu::noinline]] void BuildFamily() {
  auto parent = std::make_shared<Parent>();
  parent->offspring = std::make_shared<Child>();
  parent->offspring->guardian = parent;
}

TEST(Why, SharedPointersInARing) {
  ExpectLeak(0, "BuildFamily");
  ExpectNames("guardian,offspring,weak_ptr");
  BuildFamily();
}

struct Packet {
  int length;
  char* payload;
};

[[gnu::noinline]] Packet* Receive() {
  auto* packet = new Packet{64, new char[64]};
  Use(packet);
  return packet;
}
[[gnu::noinline]] void DiscardPacket(Packet* packet) {
  delete packet;
  Use(nullptr);
}

TEST(Why, OwnerFreedWithoutIt) {
  ExpectLeak(64, "Receive");
  ExpectNames("DiscardPacket");
  DiscardPacket(Receive());
}

[[gnu::noinline]] void Fill(std::map<int, char*>& table) { table[1] = new char[24]; }
[[gnu::noinline]] void Evict(std::map<int, char*>& table) {
  table.erase(1);
  Use(&table);
}

TEST(Why, ErasedFromAMap) {
  ExpectLeak(24, "Fill");
  ExpectNames("Evict");
  std::map<int, char*> table;
  Fill(table);
  Evict(table);
}

struct Codec {
  virtual void Run() {}
};
struct BufferedCodec : Codec {
  std::string buffer;
};

[[gnu::noinline]] void Warm(std::string& buffer) { Use(buffer.assign(100, 'x').data()); }
[[gnu::noinline]] Codec* Load() {
  auto* codec = new BufferedCodec;
  Warm(codec->buffer);
  return codec;
}
[[gnu::noinline]] void Unload(Codec* codec) {
  delete codec;  // NOLINT: the fault under test
  Use(nullptr);
}

TEST(Why, DeletedThroughItsBase) {
  ExpectLeak(static_cast<int>(std::string().assign(100, 'x').capacity()) + 1, "Warm");
  ExpectNames("Unload,BufferedCodec,virtual");
  Unload(Load());
}

struct BadHeader : std::runtime_error {
  using runtime_error::runtime_error;
};

[[gnu::noinline]] void Validate(const char* buffer) {
  Use(buffer);
  throw BadHeader("short");
}
[[gnu::noinline]] void Decode(void (*check)(const char*)) {
  char* buffer = new char[32];
  check(buffer);
  delete[] buffer;
}

TEST(Why, ExceptionSkippedTheDelete) {
  ExpectLeak(32, "Decode");
  ExpectNames("Validate,BadHeader");
  void (*volatile check)(const char*) = Validate;
  try {
    Decode(check);
  } catch (const BadHeader&) {  // NOLINT(bugprone-empty-catch): it ends in a tail call.
  }
}

}  // namespace
