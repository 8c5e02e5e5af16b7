#include "check/program/run_log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

// The path is copied because programs overwrite their environment. The log is reopened for each
// event because programs close descriptors that they do not know.
const char* log_path = nullptr;
bool was_empty = false;

iovec Piece(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

}  // namespace

bool FindRunLog() {
  if (log_path != nullptr) return true;
  const char* path = secure_getenv(formats::kRunLogVariable);
  if (path == nullptr || path[0] != '/') return false;
  static const char* volatile copy = nullptr;  // Outlives SwitchRunLog, or a sanitizer reports it.
  log_path = copy = strdup(path);
  struct stat status {};
  was_empty = stat(path, &status) == 0 && status.st_size == 0;
  return log_path != nullptr;
}

std::string_view RunLogPath() { return log_path == nullptr ? "" : log_path; }

void SwitchRunLog(const char* path) { log_path = path; }

bool IsFirstInRun() { return was_empty; }

void LogRunEvent(formats::RunEvent event, pid_t process, std::string_view text,
                 std::string_view more_text) {
  if (log_path == nullptr) return;
  const long log = runtime::kernel::Open(log_path, O_WRONLY | O_APPEND);
  if (log < 0) return;
  std::array<char, 16> head{static_cast<char>(event)};
  char* end = std::to_chars(head.data() + 1, &head.back(), process).ptr;
  *end++ = ' ';
  const std::array pieces{Piece({head.data(), static_cast<std::size_t>(end - head.data())}),
                          Piece(text), Piece(more_text), Piece({"\0", 1})};
  runtime::kernel::Write(log, pieces.data(), pieces.size());
  runtime::kernel::Close(log);
}

}  // namespace leakgate::check
