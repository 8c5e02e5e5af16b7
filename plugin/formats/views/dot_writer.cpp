#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "formats/views/writers.hpp"
#include "model/profiles/top.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

using model::Magnitude;

constexpr std::size_t kDefaultNodes = 80;
constexpr std::size_t kLongestLabel = 200;

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char letter : Abbreviate(Printable(text), kLongestLabel)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";  // Graphviz reads entities even in plain labels.
  }
  return escaped;
}

struct Edge {
  std::int64_t value = 0;
  bool direct = false;  // Some stack has no hidden function between the two.
  const model::Sample* last_counted = nullptr;
};

class CallGraph {
 public:
  explicit CallGraph(const View& view)
      : view_(view),
        table_(model::Tabulate(view.profile(), view.measure(), model::Granularity::kFunction)) {
    ChooseNodes();
    for (const model::Sample* stack : model::SamplesOf(view.profile())) AddEdges(*stack);
  }

  void Write(std::ostream& out) const {
    out << "digraph leakgate {\n  labelloc=t; fontname=\"sans-serif\";\n  label=\""
        << Escape(Headline(view_));
    if (hidden_ > 0) out << "\\nNot shown: " << model::FormatCount(hidden_, "smaller function");
    if (!view_.problems().empty()) out << "\\nNot trusted: " << Escape(view_.problems()[0]);
    out << "\";\n  node [shape=box, style=\"filled,rounded\", fontname=\"sans-serif\"];\n"
           "  edge [fontname=\"sans-serif\", fontsize=10];\n";
    for (const std::uint32_t node : nodes_) {
      const model::TopRow& row = table_.rows[node];
      out << fmt::format(
                 R"dot(  n{} [label="{}\nflat {} ({})\ncum {} ({})", fontsize={:.0f}, fillcolor="{} {:.2f} 1"];)dot",
                 node, Escape(row.name), Figure(row.flat), Percentage(row.flat, table_.whole),
                 Figure(row.cumulative), Percentage(row.cumulative, table_.whole),
                 10 + 14 * std::sqrt(Share(row.flat)), row.cumulative < 0 ? 0.58 : 0.04,
                 0.04 + 0.4 * Share(row.cumulative))
          << '\n';
    }
    for (const auto& [ends, edge] : edges_) {
      if (edge.value == 0) continue;
      out << fmt::format("  n{} -> n{} [label=\" {}\", penwidth={:.1f}{}];\n", ends.first,
                         ends.second, Figure(edge.value), 1 + 4 * Share(edge.value),
                         edge.direct ? "" : ", style=dashed");
    }
    out << "}\n";
  }

 private:
  void ChooseNodes() {
    const auto weight = [this](std::uint32_t node) {
      return Magnitude(table_.rows[node].cumulative) + Magnitude(table_.rows[node].flat);
    };
    for (std::uint32_t node = 0; node < table_.rows.size(); ++node) {
      if (weight(node) != 0) nodes_.push_back(node);
    }
    std::stable_sort(nodes_.begin(), nodes_.end(), [&](std::uint32_t left, std::uint32_t right) {
      return weight(left) > weight(right);
    });
    const std::size_t limit = view_.options().limit.value_or(kDefaultNodes);
    if (limit != 0 && nodes_.size() > limit) hidden_ = nodes_.size() - limit;
    nodes_.resize(nodes_.size() - hidden_);
    shown_.resize(table_.rows.size());
    for (const std::uint32_t node : nodes_) shown_[node] = true;
  }

  void AddEdges(const model::Sample& stack) {
    std::optional<std::uint32_t> callee;
    bool direct = true;
    for (const std::uint32_t frame : stack.frames) {
      const std::uint32_t caller = table_.row_of_frame[frame];
      if (!shown_[caller]) {
        direct = false;
        continue;
      }
      if (callee && *callee != caller) {
        Edge& edge = edges_[{caller, *callee}];
        if (edge.last_counted != &stack) {
          edge.value = model::WrappingSum(edge.value, view_.measure().ValueOf(stack));
        }
        edge.last_counted = &stack;
        edge.direct = edge.direct || direct;
      }
      callee = caller;
      direct = true;
    }
  }

  [[nodiscard]] double Share(std::int64_t value) const {
    return std::min(1.0, static_cast<double>(Magnitude(value)) / std::max(1.0, table_.whole));
  }

  [[nodiscard]] std::string Figure(std::int64_t value) const {
    return (view_.profile().is_difference && value > 0 ? "+" : "") +
           (view_.measure().objects ? std::to_string(value) : RoundedBytes(value));
  }

  const View& view_;
  model::TopTable table_;
  std::vector<std::uint32_t> nodes_;
  std::vector<bool> shown_;
  std::size_t hidden_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Edge> edges_;  // By caller and callee.
};

}  // namespace

void WriteDot(const View& view, std::ostream& out) { CallGraph(view).Write(out); }

}  // namespace leakgate::formats
