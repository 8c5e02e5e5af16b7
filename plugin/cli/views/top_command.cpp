#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "cli/views/profile_loader.hpp"
#include "formats/views/top_writer.hpp"
#include "formats/views/writers.hpp"

namespace leakgate::cli {
namespace {

model::Granularity GranularityOf(const std::string& name) {
  if (name == "module") return model::Granularity::kModule;
  if (name == "file") return model::Granularity::kFile;
  return name == "line" ? model::Granularity::kLine : model::Granularity::kFunction;
}

class TopCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    parameters.Positional("INPUT", &inputs_,
                          "A heap dump, a report, a folder of reports, or - for standard input");
    parameters.Option("--base", "INPUT", &base_, "Subtract this earlier input");
    parameters.Option("--by", "WHAT", &table_.by, "What a row stands for")
        .OneOf({"function", "module", "file", "line"});
    parameters.Flag("--cum", &table_.by_cumulative, "Sort by the cumulative column");
    parameters.Option("-n,--limit", "N", &limit_, "Show only the first N rows");
    parameters.Option("--unit", "U", &unit_, "By default rounded on a terminal, else bytes")
        .OneOf({"bytes", "rounded"});
    parameters.Option("-f,--format", "F", &format_, "By default json for a FILE named so, or text")
        .OneOf({"text", "json"});
    DeclareOutput(parameters, &path_);
    loader_.Declare(parameters);
    parameters.details =
        "flat is what a function allocated itself, sum% is the running total of that column, and "
        "cum adds what the functions that it called allocated.";
    parameters.AddExample("leakgate top app.0042.heap -n 20", "What holds the memory");
    parameters.AddExample("leakgate top new.heap --base old.heap --by module",
                          "Which library is leaking");
    parameters.AddExample(
        "leakgate top app.0042.heap --alloc_objects --focus Parser --hide '^std::'",
        "Who allocates most often under Parser");
  }

  int Run() override {
    if (format_.empty()) format_ = formats::FormatForFile(path_);
    RefuseToOverwrite(inputs_, path_);
    RefuseToOverwrite({base_}, path_);
    const model::Profile profile =
        base_.empty() ? loader_.Load(inputs_) : loader_.LoadDifference(base_, inputs_);
    table_.measure = loader_.measure();
    table_.is_difference = profile.is_difference;
    table_.rounded = unit_.empty() ? IsTerminal(path_) : unit_ == "rounded";
    table_.limit = limit_;
    table_.counts_objects = profile.counts_objects();
    table_.palette = PaletteFor(path_);
    const model::TopTable table = Tabulate(profile, table_.measure, GranularityOf(table_.by));
    WriteOutput(path_, [&](std::ostream& out) {
      (format_ == "json" ? formats::WriteTopJson : formats::WriteTopText)(table, table_, out);
    });
    for (const std::string& note : profile.notes) PrintNote(note);
    return ExitStatusFor(profile);
  }

 private:
  std::vector<std::string> inputs_;
  std::string base_;
  std::string unit_;
  std::string format_;
  std::string path_;
  std::uint64_t limit_ = 0;
  formats::TopOptions table_;
  ProfileLoader loader_;
};

}  // namespace

std::unique_ptr<Command> MakeTopCommand() { return std::make_unique<TopCommand>(); }

}  // namespace leakgate::cli
