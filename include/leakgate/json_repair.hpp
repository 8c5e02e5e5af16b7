// Not for direct use.
#pragma once

#include <fstream>
#include <iterator>
#include <string>

namespace leakgate::internal {

// GoogleTest 1.12 writes a failure outside tests into its JSON without the comma before it. Our
// findings must not make that file unreadable. `output` is the value of --gtest_output, which
// is relative to `first_folder`.
inline void RepairJsonOutput(const std::string& output, const std::string& first_folder) {
  if (output != "json" && output.rfind("json:", 0) != 0) return;
  std::string path = output == "json" ? "test_detail.json" : output.substr(output.find(':') + 1);
  if (path.empty() || path.back() == '/') return;  // GoogleTest chooses the file's name.
  if (path.front() != '/') path = first_folder + "/" + path;
  if (path.rfind("/dev/", 0) == 0) return;
  std::ifstream written(path);
  std::string json{std::istreambuf_iterator<char>(written), {}};
  const std::string joined = "\n    }    {\n";
  const std::size_t at = json.find(joined);
  if (at != std::string::npos)
    std::ofstream(path) << json.replace(at, joined.size(), "\n    },\n    {\n");
}

}  // namespace leakgate::internal
