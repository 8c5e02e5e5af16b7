// How the C++ headers call libleakgate.so. Not for direct use.
#pragma once

#include <leakgate/abi.h>

#include <cstdio>
#include <cstdlib>
#include <leakgate/build.hpp>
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

// Converts to zero or null, as the result of a call that was left out.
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
  TakeFlags(argc, argv);  // Otherwise leakgate_configure does it.
#endif
  std::vector<std::pair<const char*, std::string>> values;
  ForEachOption(options, [&values](const OptionInfo& option, const auto& field) {
    for (const std::string& text : TextsOf(field)) values.emplace_back(option.name, text);
  });
  std::vector<leakgate_setting> settings;
  settings.reserve(values.size());
  for (const auto& value : values) settings.push_back({value.first, value.second.c_str()});
  ExitIfError(LEAKGATE_CALL(leakgate_configure(settings.data(), settings.size(), argc, argv)));
}

}  // namespace leakgate::internal
