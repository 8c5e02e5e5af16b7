// A test whose name starts with Leaks does. Every other is clean.
#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>
#include <absl/strings/cord.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <google/protobuf/arena.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <QCoreApplication>
#include <QRegularExpression>
#include <QThread>
#include <QThreadPool>
#include <QTimer>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <memory>
#include <string>
#include <thread>

#include "product/conformance/expect.hpp"

namespace {

class QtCore : public testing::Test {
  int argc_ = 1;
  std::string name_ = "zoo";
  std::array<char*, 2> argv_{name_.data()};
  QCoreApplication application_{argc_, argv_.data()};
};

TEST_F(QtCore, ParentOwnsChild) {
  QObject parent;
  EXPECT_EQ((new QTimer(&parent))->parent(), &parent);
}

TEST_F(QtCore, EventLoopDeletesLater) {
  (new QObject)->deleteLater();
  QTimer::singleShot(1, QCoreApplication::quit);
  EXPECT_EQ(QCoreApplication::exec(), 0);
}

TEST_F(QtCore, PatternOnAPool) {
  QThreadPool::globalInstance()->start(
      [] { EXPECT_TRUE(QRegularExpression("a+b").match("aab").hasMatch()); });
  QThreadPool::globalInstance()->waitForDone();
}

TEST_F(QtCore, LeaksAnOrphan) { Use(new QTimer); }
TEST_F(QtCore, LeaksAString) { Use(new QString(QString::number(1.5))); }

TEST_F(QtCore, LeaksWhatIsNeverDeletedLater) {
  QThread never_started;
  auto* worker = new QObject;
  worker->moveToThread(&never_started);
  worker->deleteLater();
}

TEST_F(QtCore, LeaksAJob) {
  QRunnable* job = QRunnable::create([] {});
  job->setAutoDelete(false);
  QThreadPool::globalInstance()->start(job);
  QThreadPool::globalInstance()->waitForDone();
}

namespace protobuf = google::protobuf;

TEST(Protobuf, Json) {
  protobuf::Struct message;
  EXPECT_TRUE(protobuf::util::JsonStringToMessage(R"({"a": [1, "b"]})", &message).ok());
}

TEST(Protobuf, Arena) {
  protobuf::Arena arena;
  auto* list = protobuf::Arena::CreateMessage<protobuf::ListValue>(&arena);
  list->add_values()->set_string_value(std::string(100, 'x'));
  EXPECT_FALSE(list->DebugString().empty());
}

TEST(Protobuf, KeptMessage) {
  static auto* const kept = new protobuf::Value;
  kept->set_string_value(std::string(100, 'x'));
}

TEST(Protobuf, LeaksAMessage) { Use(protobuf::Value::default_instance().New()); }

TEST(Protobuf, LeaksAReleasedField) {
  protobuf::Value value;
  value.mutable_list_value()->add_values();
  Use(value.release_list_value());
}

TEST(Protobuf, LeaksAnArena) {
  Use(protobuf::Arena::CreateMessage<protobuf::ListValue>(new protobuf::Arena));
}

TEST(Abseil, MutexBetweenThreads) {
  absl::Mutex mutex;
  bool is_ready = false;
  std::thread other([&] {
    const absl::MutexLock lock(&mutex);
    is_ready = true;
  });
  mutex.LockWhen(absl::Condition(&is_ready));
  mutex.Unlock();
  other.join();
}

TEST(Abseil, KeptStatusAndCord) {
  static absl::Status status = absl::NotFoundError("nowhere");
  status.SetPayload("detail", absl::Cord(std::string(5000, 'x')));
}

TEST(Abseil, TimeZone) {
  absl::TimeZone zone;
  EXPECT_TRUE(absl::LoadTimeZone("Fixed/UTC+02:00:00", &zone));
}

TEST(Abseil, LeaksACord) { Use(new absl::Cord(std::string(5000, 'x'))); }

TEST(Abseil, LeaksAnErasedValue) {
  static absl::flat_hash_map<int, std::string*> table;
  table[1] = new std::string(100, 'x');
  table.erase(1);
}

TEST(Abseil, LeaksTheValuesOfAMap) {
  absl::flat_hash_map<int, std::string*> table;
  for (int key = 0; key < 10; ++key) table[key] = new std::string(100, 'x');
}

namespace asio = boost::asio;

// An operation that owns itself until it is done.
struct Session : std::enable_shared_from_this<Session> {
  explicit Session(asio::io_context& context) : timer(context) {}
  void Wait(int milliseconds) {
    timer.expires_after(std::chrono::milliseconds(milliseconds));
    timer.async_wait([self = shared_from_this()](boost::system::error_code) {});
  }

  asio::steady_timer timer;
  std::shared_ptr<Session> peer;
};

TEST(Asio, Timer) {
  asio::io_context context;
  std::make_shared<Session>(context)->Wait(1);
  EXPECT_EQ(context.run(), 1U);
}

TEST(Asio, TimerStillPending) {
  static asio::io_context context;
  std::make_shared<Session>(context)->Wait(100'000);
  EXPECT_EQ(context.poll(), 0U);
}

TEST(Asio, Pool) {
  asio::thread_pool pool(2);
  for (int job = 0; job < 10; ++job)
    asio::post(pool, [text = std::string(100, 'x')] { Use(text.data()); });
  pool.join();
}

TEST(Asio, LeaksACycle) {
  asio::io_context context;
  const auto session = std::make_shared<Session>(context);
  session->peer = session;
  session->Wait(1);
  context.run();
}

TEST(Asio, LeaksInAHandler) {
  asio::thread_pool pool(2);
  asio::post(pool, [] { Use(new int[10]); });
  pool.join();
}

TEST(Asio, LeaksAContext) {
  auto* context = new asio::io_context;
  std::make_shared<Session>(*context)->Wait(1);
  context->run();
}

}  // namespace
