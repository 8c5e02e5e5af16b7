// More leaks that have an explanation, and look-alikes for which that explanation would be wrong.
#include <dirent.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "expect.hpp"

namespace {

struct Engine {
  long revolutions = 0;
};

// Owners.

// A member that is never released is one cause, which only its first test shows in full. So each
// test has a member of its own.
class Car {
 public:
  [[gnu::noinline]] void Start() {
    engine_ = new Engine;
    Use(this);
  }
  [[gnu::noinline]] void Repair() {
    spare_ = BuildEngine();
    Use(this);
  }

  [[gnu::noinline]] void Tune() {
    tuned_ = BuildEngine();
    Use(this);
  }
  [[gnu::noinline]] void Borrow() {
    borrowed_ = BuildEngine();
    Use(this);
  }
  [[gnu::noinline]] void Restore() {
    restored_ = new Engine;
    Use(this);
  }

 private:
  [[gnu::noinline]] static Engine* BuildEngine() {
    auto* engine = new Engine;
    Use(engine);
    return engine;
  }

  Engine* engine_ = nullptr;
  Engine* spare_ = nullptr;
  Engine* tuned_ = nullptr;
  Engine* borrowed_ = nullptr;
  Engine* restored_ = nullptr;
};

TEST(Owner, OnTheStack) {
  ExpectLeak(8, "Start");
  ExpectNames("Car::Start,engine_ = new Engine");
  Car().Start();
}

TEST(Owner, OnTheStackWithAFactory) {
  ExpectLeak(8, "BuildEngine");
  ExpectNames("Car::Repair");
  ExpectNoMention("engine_");
  Car().Repair();
}

[[gnu::noinline]] void Scrap(std::shared_ptr<Car>& car) {
  car.reset();
  Use(&car);
}

TEST(Owner, FromMakeShared) {
  ExpectLeak(8, "Tune");
  ExpectNames("Last held by Car::tuned_,Scrap");
  auto car = std::make_shared<Car>();
  car->Tune();
  Scrap(car);
}

[[gnu::noinline]] void Stock(std::vector<Engine*>& engines, int count) {
  for (int index = 0; index < count; ++index) engines.push_back(new Engine);
}

[[gnu::noinline]] void KeepInventory() {
  {
    std::vector<Engine*> engines;
    Stock(engines, 5);
  }
  Use(nullptr);
}

TEST(Owner, ADestroyedVector) {
  ExpectLeak(40, "Stock");
  ExpectNames("::vector::~vector in KeepInventory,raw pointers");
  KeepInventory();
  Use(nullptr);
}

struct Trailer {
  Engine* pump = new Engine;
};

// At -O2 the `delete` is a tail call, which leaves no frame of the program's.
TEST(Owner, FreedAsTheTestEnds) {
  ExpectLeak(8, "TestBody");
  ExpectNames("Last held by Trailer::pump");
  auto* trailer = new Trailer;
  Use(trailer);
  delete trailer;
}

TEST(Owner, IsNotTheStorageThatAVectorOutgrew) {
  ExpectLeak(8, "Stock");
  ExpectNoMention("Last held");
  std::vector<Engine*> engines;
  Stock(engines, 1);
  engines.resize(100);
  Use(engines.data());
  engines.front() = nullptr;
  Use(engines.data());
}

[[gnu::noinline]] void Dispose(Car* car) {
  delete car;
  Use(nullptr);
}

TEST(Owner, FreedOnAnotherThread) {
  ExpectLeak(8, "Car::Borrow");
  ExpectNames("freed in Dispose");
  auto* car = new Car;
  car->Borrow();
  std::thread(Dispose, car).join();
}

TEST(Owner, FreedLongBeforeTheEnd) {
  ExpectLeak(8, "Car::Restore");
  ExpectNames("freed in Dispose");
  auto* car = new Car;
  car->Restore();
  Dispose(car);
  for (int round = 0; round < 300'000; ++round) Use(std::make_unique<char[]>(200).get());
}

struct Timer {
  void (*on_end)(void*);
  void* argument;
};

[[gnu::noinline]] void ForgetEngine(void* engine) { Use(engine); }

[[gnu::noinline]] void Expire(Timer* timer) {
  timer->on_end(timer->argument);
  Use(timer);
  delete timer;
  Use(nullptr);
}

TEST(Owner, ACallback) {
  ExpectLeak(8, "TestBody");
  ExpectNames("Timer::argument,look in ForgetEngine");
  Expire(new Timer{ForgetEngine, new Engine});
}

[[gnu::noinline]] void OpenAndClose() {
  std::fclose(std::fopen("/dev/null", "r"));
  Use(nullptr);
}

TEST(Owner, IsNotTheNextStreamInTheCLibrarysList) {
  ExpectHandleLeak("fopen");
  ExpectNoMention("OpenAndClose");
  Use(std::fopen("/dev/null", "r"));
  OpenAndClose();
}

// Counted objects.

class Texture {
 public:
  void Ref() { ++count_; }
  [[gnu::noinline]] void Unref() {
    if (--count_ == 0) delete this;
  }

 private:
  [[maybe_unused]] long pixels_ = 0;
  int count_ = 1;
};

struct Sprite {
  explicit Sprite(Texture* shared) : texture(shared) {}
  ~Sprite() { texture->Unref(); }
  Texture* texture;
};

TEST(Counted, ByRefAndUnref) {
  ExpectLeak(16, "TestBody");
  ExpectNames("Texture::count_,count is still 2");
  ExpectNoMention("Sprite,Last held,unique_ptr");
  auto* texture = new Texture;
  texture->Ref();
  texture->Ref();
  Use(std::make_unique<Sprite>(texture).get());
}

TEST(Counted, BySharedPtr) {
  ExpectLeak(0, "TestBody");
  ExpectNames("count is still 1");
  ExpectNoMention("Last held,raw pointers");
  std::vector<std::shared_ptr<Engine>> engines{std::make_shared<Engine>()};
  alignas(std::shared_ptr<Engine>) std::array<char, sizeof(engines[0])> storage{};
  Use(new (storage.data()) std::shared_ptr<Engine>(engines[0]));
}

// Rings.

struct Session : std::enable_shared_from_this<Session> {
  std::function<void()> on_close;
  std::shared_ptr<Session> peer;
  std::weak_ptr<Session> observer;
};

TEST(Ring, ThroughACallback) {
  ExpectLeak(0, "TestBody");
  ExpectNames("ring of,Session::on_close,weak_ptr");
  ExpectNoMention("weak_this");
  auto session = std::make_shared<Session>();
  session->on_close = [session] {};
}

TEST(Ring, WithSeparateControlBlocks) {
  ExpectLeak(0, "TestBody");
  ExpectNames("Session::peer holds a Session");
  const std::shared_ptr<Session> first(new Session);  // NOLINT(modernize-make-shared)
  first->peer.reset(new Session);                     // NOLINT(modernize-make-shared)
  first->peer->peer = first;
}

TEST(Ring, IsNotMadeByWeakPointers) {
  ExpectLeak(0, "TestBody");
  ExpectNoMention("ring of");
  auto* root = new std::shared_ptr<Session>(std::make_shared<Session>());
  (*root)->peer = std::make_shared<Session>();
  (*root)->peer->observer = *root;
  Use(root);
}

struct Tree;
struct Leaf {
  Tree* tree = nullptr;
};
struct Tree {
  std::shared_ptr<Leaf> leaf = std::make_shared<Leaf>();
  std::list<int> rings{1, 2};
};

TEST(Ring, IsNotMadeByBackPointers) {
  ExpectLeak(0, "TestBody");
  ExpectNoMention("ring of");
  auto* tree = new Tree;
  tree->leaf->tree = tree;
  Use(tree);
}

// Exceptions.

struct Timeout : std::exception {};

[[gnu::noinline]] void Wait(bool times_out) {
  Use(nullptr);
  if (times_out) throw Timeout();
}

[[gnu::noinline]] void WaitPatiently() {
  try {
    Wait(true);
  } catch (const Timeout&) {
    Use(nullptr);
  }
  Use(nullptr);
}

[[gnu::noinline]] void Fetch(bool waits_before, bool waits_after) {
  Wait(waits_before);
  Use(new Engine);
  WaitPatiently();
  Wait(waits_after);
  Use(nullptr);
}

[[gnu::noinline]] void FetchEach(std::initializer_list<std::pair<bool, bool>> requests) {
  for (const auto& [before, after] : requests) {
    try {
      Fetch(before, after);
    } catch (const Timeout&) {
      Use(nullptr);
    }
  }
  Use(nullptr);
}

TEST(Exception, AfterOneThatACalleeCaught) {
  ExpectLeak(8, "Fetch");
  ExpectNames("through Fetch: a Timeout");
  FetchEach({{false, true}});
  Use(nullptr);
}

TEST(Exception, IsNotOneThatACalleeCaught) {
  ExpectLeak(8, "Fetch");
  ExpectNoMention("Timeout");
  FetchEach({{false, false}});
  Use(nullptr);
}

TEST(Exception, IsNotOneFromAnotherCall) {
  ExpectLeak(8, "Fetch");
  ExpectNoMention("Timeout");
  FetchEach({{true, false}, {false, false}, {true, false}});
  Use(nullptr);
}

struct Client {
  explicit Client(int (*connect)()) : engine(new Engine), socket(connect()) {}
  ~Client() { delete engine; }
  Engine* engine;
  int socket;
};

[[gnu::noinline]] int Refuse() { throw Timeout(); }

[[gnu::noinline]] void Call(int (*connect)()) {
  try {
    Use(std::make_unique<Client>(connect).get());
  } catch (const Timeout&) {
    Use(nullptr);
  }
}

TEST(Exception, InAnInitialiserList) {
  ExpectLeak(8, "Client::Client");
  ExpectNames("Timeout,Refuse,constructor throws");
  ExpectNoMention("~Client,Last held");
  int (*volatile connect)() = Refuse;
  Call(connect);
  Use(nullptr);
}

// Text and advice.

TEST(Text, IsEscaped) {
  ExpectLeak(0, "TestBody");
  ExpectNames(R"(red\x1b[31m\nline)");
  Use(strdup("red\x1b[31m\nline"));
}

TEST(Text, IsNotNumbers) {
  ExpectLeak(16, "TestBody");
  ExpectNoMention("Its text");
  Use(new int[4]{65, 66, 67, 68});
}

TEST(Advice, ForADirectory) {
  ExpectHandleLeak("opendir");
  ExpectNames("closedir");
  Use(opendir("/"));
  Use(nullptr);
}

TEST(Advice, ForAStream) {
  ExpectHandleLeak("fopen");
  ExpectNames("fclose");
  ExpectNoMention("unique_ptr");
  Use(std::fopen("/dev/null", "r"));
  Use(nullptr);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): they stand for a library.
extern "C" [[gnu::noinline]] void* widget_malloc(std::size_t size) {
  void* memory = std::calloc(1, size);
  Use(memory);
  return memory;
}
extern "C" [[gnu::noinline]] void* widget_pool_new() {
  void* pool = widget_malloc(24);
  Use(pool);
  return pool;
}
extern "C" [[gnu::used]] void widget_pool_destroy(void* pool) { std::free(pool); }
// NOLINTEND(misc-use-internal-linkage)

TEST(Advice, IsNotGuessedFromTheNameOfAFunction) {
  ExpectLeak(24, "widget_pool_new");
  ExpectNames("leak:^widget_pool_new$");
  ExpectNoMention("unique_ptr,widget_pool_destroy,with free");
  Use(widget_pool_new());
}
