#include "formats/io/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "model/values/input_error.hpp"

namespace leakgate::formats {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailToWrite(const std::string& path) {
  throw model::InputError(
      path + ": cannot write: " + std::generic_category().message(errno != 0 ? errno : EIO));
}

// Unlike fs::canonical, this also follows a link whose target does not exist yet.
fs::path FollowLinks(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

bool Fill(const std::string& path, std::ios::openmode mode,
          const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path, mode | std::ios::binary);
  if (!file) return false;
  // Stop at the first failure, while errno still holds its cause.
  file.exceptions(std::ios::badbit | std::ios::failbit);
  try {
    write(file);
    file.close();
  } catch (const std::ios::failure&) {
    return false;
  }
  return true;
}

// A new file beside its target, removed again unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& target) {
    const std::string stem = ".leakgate-" + std::to_string(getpid()) + "-";
    for (int attempt = 0; descriptor_ < 0; ++attempt) {
      path_ = target.parent_path() / (stem + std::to_string(attempt) + ".tmp");
      descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor_ < 0 && errno != EEXIST) FailToWrite(target);
    }
  }
  ~Draft() {
    close(descriptor_);
    if (!path_.empty()) unlink(path_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

  bool Replace(const fs::path& target) {
    struct stat old {};
    if (stat(target.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode & 07777U);
    if (fsync(descriptor_) != 0 && errno != EINVAL) return false;
    if (std::rename(path_.c_str(), target.c_str()) != 0) return false;
    path_.clear();
    return true;
  }

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace

void ReplaceFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::error_code reported_by_open;
  const fs::file_status status = fs::status(path, reported_by_open);
  // /dev/stdout may lead to a regular file, which the shell has open and may have written to.
  const bool open_stream = path.rfind("/dev/std", 0) == 0 || path.rfind("/dev/fd/", 0) == 0;
  if (open_stream || (fs::exists(status) && !fs::is_regular_file(status))) {
    if (!Fill(path, std::ios::app, write)) FailToWrite(path);
    return;
  }
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) FailToWrite(path);
  const fs::path target = FollowLinks(path);
  fs::create_directories(target.parent_path(), reported_by_open);
  Draft draft(target);
  if (!Fill(draft.path(), std::ios::out, write) || !draft.Replace(target)) FailToWrite(path);
}

void ReplaceFile(const std::string& path, std::string_view content) {
  ReplaceFile(path, [content](std::ostream& out) { out << content; });
}

}  // namespace leakgate::formats
