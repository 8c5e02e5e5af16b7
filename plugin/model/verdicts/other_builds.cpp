#include "model/verdicts/other_builds.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace leakgate::model {
namespace {

// Calls `visit(part, whole)` for each pair of indexes where the whole has all that the part has.
template <typename Visit>
void ForEachInclusion(const std::vector<Functions>& parts, const std::vector<Functions>& wholes,
                      Visit visit) {
  std::vector<std::size_t> all(wholes.size());
  std::iota(all.begin(), all.end(), 0);
  std::unordered_map<std::string_view, std::vector<std::size_t>> having;
  for (const std::size_t whole : all) {
    for (const std::string& function : wholes[whole]) having[function].push_back(whole);
  }
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const std::vector<std::size_t>* fewest = &all;
    for (const std::string& function : parts[part]) {
      if (having[function].size() < fewest->size()) fewest = &having[function];
    }
    for (const std::size_t whole : *fewest) {
      if (std::includes(wholes[whole].begin(), wholes[whole].end(), parts[part].begin(),
                        parts[part].end()))
        visit(part, whole);
    }
  }
}

}  // namespace

std::vector<Pool> PoolAcrossBuilds(const std::vector<Functions>& causes,
                                   const std::vector<Functions>& entries) {
  // Union-find, over the causes and then the entries.
  std::vector<std::size_t> parent(causes.size() + entries.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&parent](std::size_t item) {
    for (; parent[item] != item; item = parent[item]) parent[item] = parent[parent[item]];
    return item;
  };
  const auto join = [&](std::size_t cause, std::size_t entry) {
    const std::size_t first = root(cause);
    parent[root(causes.size() + entry)] = first;
  };
  ForEachInclusion(causes, entries, join);
  ForEachInclusion(entries, causes,
                   [&](std::size_t entry, std::size_t cause) { join(cause, entry); });

  std::map<std::size_t, Pool> by_root;
  for (std::size_t cause = 0; cause < causes.size(); ++cause)
    by_root[root(cause)].causes.push_back(cause);
  for (std::size_t entry = 0; entry < entries.size(); ++entry)
    by_root[root(causes.size() + entry)].entries.push_back(entry);
  std::vector<Pool> pools;
  for (auto& [first, pool] : by_root) {
    if (!pool.causes.empty() && !pool.entries.empty()) pools.push_back(std::move(pool));
  }
  return pools;
}

}  // namespace leakgate::model
