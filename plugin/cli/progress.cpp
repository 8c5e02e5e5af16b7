#include "cli/progress.hpp"

#include <chrono>
#include <cstdio>
#include <mutex>

#include "cli/terminal.hpp"
#include "formats/io/printable.hpp"

namespace leakgate::cli {
namespace {

struct Screen {
  std::mutex mutex;
  int pauses = 0;
  bool line_shown = false;

  void Show(const std::string& line) {
    // Wrapping is off meanwhile, because a carriage return cannot go back up a row.
    static_cast<void>(std::fputs(("\r\x1b[K\x1b[?7l" + line + "\x1b[?7h").c_str(), stderr));
    line_shown = true;
  }
  void Erase() {
    if (line_shown) static_cast<void>(std::fputs("\r\x1b[K", stderr));
    line_shown = false;
  }
};

Screen& TheScreen() {
  static Screen screen;
  return screen;
}

}  // namespace

Progress::Pause::Pause() {
  const std::scoped_lock lock(TheScreen().mutex);
  ++TheScreen().pauses;
  TheScreen().Erase();
}

Progress::Pause::~Pause() {
  const std::scoped_lock lock(TheScreen().mutex);
  --TheScreen().pauses;
}

Progress::Progress(const std::string& activity, std::uint64_t total)
    : activity_(formats::Printable(activity)), total_(total) {
  if (UnderstandsEscapes(STDERR_FILENO)) painter_ = std::thread([this] { DrawUntilFinished(); });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  {
    const std::scoped_lock lock(TheScreen().mutex);
    finished_ = true;
    TheScreen().Erase();
  }
  wake_.notify_one();
  painter_.join();
}

void Progress::DrawUntilFinished() {
  using std::chrono::steady_clock;
  const steady_clock::time_point start = steady_clock::now();
  std::unique_lock lock(TheScreen().mutex);
  while (!wake_.wait_for(lock, std::chrono::milliseconds(500), [this] { return finished_; })) {
    if (TheScreen().pauses > 0) continue;
    const auto spent = std::chrono::round<std::chrono::seconds>(steady_clock::now() - start);
    std::string line = activity_;
    if (total_ > 1) line += ": " + std::to_string(done_) + " of " + std::to_string(total_);
    TheScreen().Show(line + " (" + std::to_string(spent.count()) + " s)");
  }
}

}  // namespace leakgate::cli
