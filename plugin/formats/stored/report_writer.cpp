#include "formats/stored/report_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "formats/io/descriptor.hpp"
#include "formats/stored/report_json.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/baseline.hpp"

namespace leakgate::formats {
namespace {

namespace fs = std::filesystem;

// Process ids repeat across containers and machines, whose reports end up in one folder.
std::string UniqueName(const model::ProcessInfo& process) {
  std::uint64_t random = 0;
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) != sizeof random) {
    random = std::chrono::system_clock::now().time_since_epoch().count();
  }
  std::string program(model::BaseName(process.program).substr(0, 100));
  // Artifact stores refuse many characters, and skip hidden files.
  constexpr std::string_view kSafe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
  for (char& letter : program) {
    if (kSafe.find(letter) == std::string_view::npos) letter = '_';
  }
  return fmt::format("{}-{}-{:016x}.json", program, process.pid, random);
}

[[noreturn]] void Fail(const std::string& path, const std::error_code& error) {
  throw model::InputError(fmt::format("cannot write the report {}: {}", path, error.message()));
}

[[noreturn]] void FailWithErrno(const std::string& path) {
  Fail(path, {errno, std::generic_category()});
}

}  // namespace

ReportWriter::ReportWriter(const std::string& folder, const model::ProcessInfo& process)
    : owner_(getpid()) {
  std::error_code error;
  // Absolute, because tests change the working directory.
  const fs::path absolute = fs::absolute(folder, error);
  if (!error) fs::create_directories(absolute, error);
  if (error) Fail("folder " + folder, error);
  path_ = (absolute / UniqueName(process)).string();
  if (!Descriptor(path_, O_WRONLY | O_CREAT | O_EXCL).is_open()) FailWithErrno(path_);
  Append(fmt::format(R"({{"format":"leakgate-report","version":1,"leakgate":"{}",)"
                     "\n\"process\":{},\n\"scopes\":[",
                     LEAKGATE_VERSION, ProcessJson(process)));
}

void ReportWriter::ScopeStarted(model::ScopeKind kind, const std::string& name) {
  open_scopes_.push_back(model::ScopeLabel(kind, name));
  Append("");
}

void ReportWriter::ScopeFinished(const model::ScopeResult& scope) {
  const auto open = std::find(open_scopes_.rbegin(), open_scopes_.rend(), model::ScopeLabel(scope));
  if (open != open_scopes_.rend()) open_scopes_.erase(std::next(open).base());
  constexpr std::size_t kBytesAtOnce = 1 << 20;
  std::string text = has_scopes_ ? ",\n" : "\n";
  WriteScopeJson(scope, [&](const std::string& piece) {
    if (text.size() >= kBytesAtOnce) Append(std::exchange(text, {}));
    text += piece;
  });
  Append(text);
  has_scopes_ = true;
}

void ReportWriter::Finish(const std::string& error) {
  finished_ = true;
  if (!error.empty()) error_ = error;
  Append("");
}

// Overwrites the file's closing brackets with the text and new ones, so that the file is valid JSON
// after each complete write.
void ReportWriter::Append(const std::string& text) {
  if (getpid() != owner_) return;
  std::string bytes = text + Ending();
  bytes.resize(std::max(bytes.size(), file_size_ - body_size_), ' ');
  bytes.back() = '\n';
  file_size_ = body_size_ + bytes.size();
  const Descriptor file(path_, O_WRONLY);
  if (!file.is_open() || lseek(file.get(), static_cast<off_t>(body_size_), SEEK_SET) < 0 ||
      !file.Write(bytes)) {
    // If a later write succeeds, the report must still say that it has a gap.
    const int cause = errno;
    error_ = "a part of the report could not be written";
    Fail(path_, {cause, std::generic_category()});
  }
  body_size_ += text.size();
}

std::string ReportWriter::Ending() const {
  std::string ending = finished_ ? "\n],\"state\":\"finished\"" : "\n],\"state\":\"running\"";
  if (!finished_ && !open_scopes_.empty())
    ending += ",\"running\":" + TextJson(open_scopes_.back());
  if (!error_.empty()) ending += ",\"error\":" + TextJson(error_);
  return ending + "} ";
}

}  // namespace leakgate::formats
