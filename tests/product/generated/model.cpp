#include "product/generated/model.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <thread>

namespace leakgate::generated {
namespace {

std::size_t AnySize(Random& random) {
  if (random.OneIn(30)) return Cells::kCellSize + random.Below(200'000);
  return Cells::kCellSize + random.Below(random.OneIn(8) ? 9'000 : 200);
}

// Frees enough to make sweeps due.
void Churn(std::size_t size, std::size_t count) {
  for (; count != 0; --count) {
    void* block = std::malloc(size);
    Use(block);
    std::free(block);
  }
}

// Allocates and frees in a child, beside a block with a page that the child does not get.
void ChurnInChild(Random& random) {
  std::size_t room = 2 * kPage - 100;
  const std::vector<char> block(room);
  void* page = const_cast<char*>(block.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  const bool has_page = std::align(kPage, kPage, page, room) != nullptr;
  if (has_page) madvise(page, kPage, MADV_DONTFORK);
  const std::size_t size = AnySize(random);
  const pid_t child = fork();
  if (child == 0) {
    Churn(size, 200);
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) std::abort();
  if (has_page) madvise(page, kPage, MADV_DOFORK);
}

}  // namespace

void Cells::Store(char* cell, std::size_t offset, std::uintptr_t word) {
  std::memset(cell, 0, kCellSize);
  std::memcpy(cell + offset, &word, sizeof(word));
  Use(cell);
}

void Cells::Write(std::size_t cell, const Target& target, Random& random) {
  char* place = memory() + cell * kCellSize;
  auto word = reinterpret_cast<std::uintptr_t>(target.begin);
  const Form form = references_.at(cell).form;
  if (form == Form::kInterior) word += random.Below(target.size);
  if (form == Form::kPastEnd) word += target.size;
  if (form == Form::kTagged) word |= (1 + random.Below(0xFFFF)) << 48 | random.Below(8);
  if (form == Form::kOffset) word -= reinterpret_cast<std::uintptr_t>(place);
  Store(place, form == Form::kUnaligned ? 1 + random.Below(7) : 0, word);
}

void Cells::Put(const Target& target, Random& random) {
  const std::size_t cell = random.Below(count_);
  const auto form = random.OneIn(4) ? static_cast<Form>(random.Below(6)) : Form::kPlain;
  references_[cell] = {target.id, form};
  Write(cell, target, random);
}

void Cells::Drop(Random& random) {
  if (references_.empty()) return;
  const auto chosen =
      std::next(references_.begin(), static_cast<long>(random.Below(references_.size())));
  Store(memory() + chosen->first * kCellSize, 0, 0);
  references_.erase(chosen);
}

std::vector<Id> Cells::Held() const {
  std::vector<Id> held;
  held.reserve(references_.size());
  for (const auto& [cell, reference] : references_) held.push_back(reference.id);
  return held;
}

void Cells::Update(const Target& target, Random& random) {
  for (auto each = references_.begin(); each != references_.end();) {
    const auto [cell, reference] = *each++;
    if (reference.id != target.id) continue;
    if (target.begin != nullptr) {
      Write(cell, target, random);
      continue;
    }
    references_.erase(cell);
    // Fresh addresses are promised only against words that are pointers.
    if (reference.form >= Form::kUnaligned || random.OneIn(2)) {
      Store(memory() + cell * kCellSize, 0, 0);
    }
  }
}

std::size_t Cells::used_size() const {
  return references_.empty() ? 0 : (references_.rbegin()->first + 1) * kCellSize;
}

void Cells::MoveTo(void* memory, std::size_t size) {
  const auto distance = static_cast<std::uintptr_t>(static_cast<char*>(memory) - this->memory());
  memory_ = HiddenAddress(memory);
  count_ = size / kCellSize;
  for (const auto& [cell, reference] : references_) {
    if (reference.form != Form::kOffset) continue;
    char* place = this->memory() + cell * kCellSize;
    std::uintptr_t offset = 0;
    std::memcpy(&offset, place, sizeof(offset));
    Store(place, 0, offset - distance);
  }
}

Model::Model(unsigned seed) : random_(seed), roots_(MakeMemoryHolders(random_)) {
  for (auto& container : MakeContainers(random_)) roots_.push_back(std::move(container));
}

template <typename Visit>
void Model::ForEachHolder(Visit visit) {
  for (const auto& root : roots_) visit(*root);
  for (const auto& [id, object] : objects_) visit(*object.cells);
}

Id Model::AnyObject() {
  if (objects_.empty()) return 0;
  // Often one of the latest, since only those can fail this test.
  const std::size_t choice =
      std::min(objects_.size(), random_.OneIn(2) ? std::size_t{3} : SIZE_MAX);
  return std::next(objects_.rbegin(), static_cast<long>(random_.Below(choice)))->first;
}

Holder& Model::AnyHolder() {
  const Id id = random_.OneIn(3) ? AnyObject() : 0;
  return id != 0 ? *objects_.at(id).cells : *roots_[random_.Below(roots_.size())];
}

Target Model::TargetOf(Id id) const {
  const Object& object = objects_.at(id);
  return {id, object.cells->memory(), object.size};
}

void Model::Allocate() {
  const std::size_t size = AnySize(random_);
  const std::size_t way = random_.Below(8);
  void* memory = nullptr;
  if (way < 3) memory = new char[size];
  if (way == 3) memory = std::calloc(1, size);
  if (way == 4 && posix_memalign(&memory, std::size_t{32} << random_.Below(8), size) != 0) return;
  if (way > 4) memory = std::malloc(size);
  Holder& holder = AnyHolder();
  objects_[++last_id_] = {size, way < 3, true, std::make_unique<Cells>(memory, size)};
  if (random_.OneIn(40)) return;
  holder.Put(TargetOf(last_id_), random_);
  if (random_.OneIn(12)) holder.Drop(random_);
}

bool Model::CanUpdateHoldersOf(Id id) {
  return std::all_of(roots_.begin(), roots_.end(), [id](const auto& root) {
    if (root->CanUpdate()) return true;
    const std::vector<Id> held = root->Held();
    return std::find(held.begin(), held.end(), id) == held.end();
  });
}

void Model::Reallocate(Id id) {
  Object& object = objects_.at(id);
  if (object.is_from_new || !CanUpdateHoldersOf(id)) return;
  // An allocator may keep a block where it is, and a pointer left behind would then stay valid.
  for (const auto& root : roots_) {
    if (root->IsInDoubt() && !root->left_behind.empty()) return;
  }
  const std::size_t size = random_.OneIn(2) ? object.size + random_.Below(40) : AnySize(random_);
  if (size < object.cells->used_size() || size == object.size) return;
  object.cells->MoveTo(std::realloc(object.cells->memory(), size), size);
  object.size = size;
  object.is_new = true;
  ForEachHolder([&](Holder& holder) { holder.Update(TargetOf(id), random_); });
}

void Model::Free(Id id) {
  char* memory = objects_.at(id).cells->memory();
  objects_.at(id).is_from_new ? delete[] memory : std::free(memory);
  objects_.erase(id);
  ForEachHolder([&](Holder& holder) { holder.Update({id, nullptr, 0}, random_); });
}

void Model::TakeStep() {
  constexpr std::size_t kUsualObjects = 150;
  const std::size_t choice = random_.Below(1000);
  const Id id = AnyObject();
  if (choice < 350 || id == 0) {
    Allocate();
  } else if (choice < 450) {
    AnyHolder().Put(TargetOf(id), random_);
  } else if (choice < 650) {
    for (std::size_t count = 0; count <= objects_.size() / kUsualObjects * 4; ++count) {
      AnyHolder().Drop(random_);
    }
  } else if (choice < 750) {
    if (CanUpdateHoldersOf(id)) Free(id);
  } else if (choice < 820) {
    Reallocate(id);
  } else if (choice < 950) {
    AnyHolder().Disturb(random_);
  } else if (choice < 990) {
    Churn(AnySize(random_), 30);
  } else if (choice < 999) {
    std::thread([this] { Allocate(); }).join();
  } else {
    ChurnInChild(random_);
  }
}

void Model::RunTest() {
  for (std::size_t steps = 1 + random_.Below(12); steps != 0; --steps) TakeStep();
}

std::set<Id> Model::Reach(bool gives_benefit_of_doubt) const {
  std::vector<Id> queue;
  for (const auto& root : roots_) {
    for (const Id id : root->Held()) queue.push_back(id);
    for (const Id id : root->left_behind) {
      // A scan takes spare storage for dead only where it points to one of this test's blocks.
      const auto object = objects_.find(id);
      if (gives_benefit_of_doubt && object != objects_.end() &&
          (root->IsInDoubt() || !object->second.is_new)) {
        queue.push_back(id);
      }
    }
  }
  std::set<Id> reached;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    if (!reached.insert(queue[next]).second) continue;
    for (const Id id : objects_.at(queue[next]).cells->Held()) queue.push_back(id);
  }
  return reached;
}

Truth Model::Judge() const {
  const std::set<Id> reached = Reach(false);
  const std::set<Id> maybe_reached = Reach(true);
  Truth truth;
  for (const auto& [id, object] : objects_) {
    if (object.is_new && reached.count(id) == 0) truth.most += object.size;
    if (object.is_new && maybe_reached.count(id) == 0) truth.least += object.size;
  }
  return truth;
}

void Model::ListLost() const {
  const std::set<Id> reached = Reach(false);
  for (const auto& [id, object] : objects_) {
    if (!object.is_new || reached.count(id) != 0) continue;
    std::printf("lost %p\n", static_cast<void*>(object.cells->memory()));
  }
}

void Model::CleanUp() {
  const std::set<Id> reached = Reach(false);
  std::vector<Id> lost;
  for (auto& [id, object] : objects_) {
    object.is_new = false;
    if (reached.count(id) == 0) lost.push_back(id);
  }
  for (const Id id : lost) Free(id);
  // A pointer that was left behind matters for as long as its object lives.
  for (const auto& root : roots_) {
    std::vector<Id>& ids = root->left_behind;
    ids.erase(std::remove_if(ids.begin(), ids.end(), [&](Id id) { return reached.count(id) == 0; }),
              ids.end());
  }
}

}  // namespace leakgate::generated
