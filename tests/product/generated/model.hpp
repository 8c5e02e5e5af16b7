#pragma once

// What a generated program knows about its own heap. It keeps every address inverted, so that only
// the holders under test have pointers.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <vector>

namespace leakgate::generated {

using Id = std::uint32_t;  // Of an object, from 1.

constexpr std::size_t kPage = 4096;

inline void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  std::size_t Below(std::size_t limit) { return engine_() % limit; }
  bool OneIn(std::size_t count) { return Below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

class HiddenAddress {
 public:
  explicit HiddenAddress(const void* pointer = nullptr)
      : inverted_(~reinterpret_cast<std::uintptr_t>(pointer)) {}
  [[nodiscard]] char* get() const {
    return reinterpret_cast<char*>(~inverted_);  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  std::uintptr_t inverted_;
};

struct Target {
  Id id;
  char* begin;
  std::size_t size;
};

// Something that holds pointers to objects.
class Holder {
 public:
  Holder() = default;
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  virtual ~Holder() = default;

  virtual void Put(const Target& target, Random& random) = 0;
  virtual void Drop(Random& random) = 0;       // Lets go of an object, if it holds any.
  virtual void Disturb(Random& /*random*/) {}  // Changes anything but what it holds.
  [[nodiscard]] virtual std::vector<Id> Held() const = 0;
  // False if it cannot follow an object that is freed or moved.
  [[nodiscard]] virtual bool CanUpdate() const { return false; }
  // A null `begin` means freed. The pointer may then be left dangling.
  virtual void Update(const Target& /*target*/, Random& /*random*/) {}
  // Whether a pointer that it has dropped may rightly still count.
  [[nodiscard]] virtual bool IsInDoubt() const { return false; }

  // Dropped in this test, with the pointer left behind.
  std::vector<Id> left_behind;
};

// An array of cells, each with room for a pointer in any of the forms that a scan knows.
class Cells : public Holder {
 public:
  static constexpr std::size_t kCellSize = 16;

  Cells(void* memory, std::size_t size) : memory_(memory), count_(size / kCellSize) {}

  void Put(const Target& target, Random& random) override;
  void Drop(Random& random) override;
  [[nodiscard]] std::vector<Id> Held() const override;
  [[nodiscard]] bool CanUpdate() const override { return true; }
  void Update(const Target& target, Random& random) override;
  // After realloc, with no cell cut off.
  void MoveTo(void* memory, std::size_t size);

  [[nodiscard]] char* memory() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return count_ * kCellSize; }
  [[nodiscard]] std::size_t used_size() const;

 protected:
  virtual void Store(char* cell, std::size_t offset, std::uintptr_t word);

 private:
  enum class Form : std::uint8_t { kPlain, kInterior, kPastEnd, kTagged, kUnaligned, kOffset };
  struct Reference {
    Id id;
    Form form;
  };

  void Write(std::size_t cell, const Target& target, Random& random);

  HiddenAddress memory_;
  std::size_t count_;
  std::map<std::size_t, Reference> references_;
};

// Every kind of holder that is always reachable.
std::vector<std::unique_ptr<Holder>> MakeMemoryHolders(Random& random);
std::vector<std::unique_ptr<Holder>> MakeContainers(Random& random);

struct Object {
  std::size_t size;
  bool is_from_new;
  bool is_new;  // Allocated in this test.
  std::unique_ptr<Cells> cells;
};

// The bytes that a test has lost for certain, and at most.
struct Truth {
  std::size_t least = 0;
  std::size_t most = 0;
};

class Model {
 public:
  explicit Model(unsigned seed);

  void RunTest();
  [[nodiscard]] Truth Judge() const;
  void ListLost() const;
  // Frees what is unreachable, and starts the next test.
  void CleanUp();

 private:
  void TakeStep();
  void Allocate();
  void Reallocate(Id id);
  void Free(Id id);
  bool CanUpdateHoldersOf(Id id);
  Holder& AnyHolder();
  Id AnyObject();
  [[nodiscard]] Target TargetOf(Id id) const;
  [[nodiscard]] std::set<Id> Reach(bool gives_benefit_of_doubt) const;
  template <typename Visit>
  void ForEachHolder(Visit visit);

  Random random_;
  std::vector<std::unique_ptr<Holder>> roots_;
  std::map<Id, Object> objects_;
  Id last_id_ = 0;
};

}  // namespace leakgate::generated
