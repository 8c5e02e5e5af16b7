#include "cli/commands.hpp"

namespace leakgate::cli {

std::vector<CommandEntry> Commands() {
  return {
      // Name, summary, factory.
      {"gate", "Merge test reports and give the verdict", MakeGateCommand},
      {"baseline", "Accept today's findings, so that only new ones fail", MakeBaselineCommand},
      {"report", "Show findings or a heap dump, for people or for other tools", MakeReportCommand},
      {"top", "Rank functions or modules by the memory they hold", MakeTopCommand},
      {"diff", "Show what is new, grown, shrunk or fixed between two inputs", MakeDiffCommand},
      {"test", "Check each test of a program or CTest run that was not built with leakgate",
       MakeTestCommand},
      {"run", "Check a program that was not built with leakgate", MakeRunCommand},
      {"attach", "Record a running process, and show what it lost and what grew",
       MakeAttachCommand},
      {"watch", "Follow processes over time and say whether they grow", MakeWatchCommand},
  };
}

}  // namespace leakgate::cli
