#include "cli/run/other_frameworks.hpp"

#include <array>
#include <memory>

#include "model/values/text.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::cli {

const OtherFramework* FindUnlinkedFramework(const std::string& program) {
  static constexpr std::array<OtherFramework, 3> kFrameworks{{
      {"Catch2", "leakgate::catch2", "{Unknown expression after the reported line}", "_ZN5Catch"},
      {"doctest", "leakgate::doctest", "[doctest] ", "_ZN7doctest"},
      {"Boost.Test", "leakgate::boost_test", "Boost.Test framework internal error",
       "_ZN5boost9unit_test"},
  }};
  const std::unique_ptr<symbols::ElfFile> file = symbols::ElfFile::Open(program);
  if (file == nullptr) return nullptr;
  const std::string_view imports = file->SectionNamed(".dynstr");
  const std::string_view constants = file->SectionNamed(".rodata");
  const bool is_followed = model::Contains(imports, "leakgate_begin_run") ||
                           model::Contains(imports, "_ZN7testing") ||
                           model::Contains(constants, "gtest_streaming_protocol_version");
  if (is_followed) return nullptr;
  for (const OtherFramework& framework : kFrameworks) {
    if (model::Contains(constants, framework.text) || model::Contains(imports, framework.import)) {
      return &framework;
    }
  }
  return nullptr;
}

}  // namespace leakgate::cli
