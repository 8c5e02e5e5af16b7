// The adapter's way to libleakgate.so. Not for direct use.
#pragma once

#include <leakgate/abi.h>

#include <cstdio>
#include <cstdlib>
#include <leakgate/flags.hpp>
#include <leakgate/options.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// With LEAKGATE_NO_HOOKS there is no library, and the call is not even linked.
#ifdef LEAKGATE_NO_HOOKS
#define LEAKGATE_CALL(call) static_cast<decltype(call)>(::leakgate::internal::Nothing{})
#else
#define LEAKGATE_CALL(call) call
#endif

namespace leakgate::internal {

struct Nothing {
  template <typename T>
  explicit operator T() const {
    return T{};
  }
};

struct FreeFailures {
  void operator()([[maybe_unused]] leakgate_failure* failures) const {
    LEAKGATE_CALL(leakgate_free_failures(failures));
  }
};
using Failures = std::unique_ptr<leakgate_failure, FreeFailures>;

inline void ExitIfError(const char* error) {
  if (error == nullptr) return;
  std::fprintf(stderr, "leakgate: %s\n", error);
  std::exit(2);
}

inline void Configure(const Options& options, int* argc, char** argv) {
#ifdef LEAKGATE_NO_HOOKS
  DropFlags(argc, argv);  // The library does this itself, where there is one.
#endif
  std::vector<std::pair<const char*, std::string>> values{
      {"threshold", std::to_string(options.threshold)},
      {"stack_threshold", std::to_string(options.stack_threshold)},
      {"fail_on", options.fail_on},
      {"baseline", options.baseline},
      {"output", options.output},
      {"depth", std::to_string(options.depth)},
      {"unwinder", options.unwinder},
      {"zero_fill", options.zero_fill ? "1" : "0"},
      {"enabled", options.enabled ? "1" : "0"},
      {"timeout", std::to_string(options.timeout)},
      {"quarantine", options.quarantine ? "1" : "0"},
      {"show_held", options.show_held ? "1" : "0"},
  };
  for (const std::string& path : options.suppressions) values.emplace_back("suppressions", path);
  std::vector<leakgate_setting> settings;
  settings.reserve(values.size());
  for (const auto& value : values) settings.push_back({value.first, value.second.c_str()});
  ExitIfError(LEAKGATE_CALL(leakgate_configure(settings.data(), settings.size(), argc, argv)));
}

}  // namespace leakgate::internal
