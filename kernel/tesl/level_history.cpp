#include "kernel/tesl/level_history.h"

#include "kernel/tesl/cancellation.h"

// Each stored shard is a `Shard::history`. For each node it holds the flags, and then the incoming edges as
// one text. An edge is the shard and the index of its source node, its cube, and its tick outcomes.

namespace assay::tesl {

/// Finds the incoming edges of a node. It indexes each shard when that is first needed.
class LevelHistory::EdgeIndex {
 public:
  explicit EdgeIndex(const LevelHistory& history) : history_(history) {}

  std::string_view edges_of(std::uint64_t level, std::uint64_t shard, std::uint64_t node_index) {
    const std::uint64_t number = history_.levels_[level].first_shard + shard;
    VarintReader reader(history_.shards_[number]);
    const auto next = [&] {
      reader.varint();
      return reader.text();
    };
    if (node_index == 0) return next();
    std::vector<std::string_view>& nodes = nodes_[number];
    for (const bool is_new = nodes.empty(); is_new && !reader.at_end();) nodes.push_back(next());
    return nodes.at(node_index);
  }

 private:
  const LevelHistory& history_;
  std::unordered_map<std::uint64_t, std::vector<std::string_view>> nodes_;
};

void LevelHistory::add(const PrefixLevel& level, const LevelStatistics& statistics) {
  levels_.push_back({shards_.size(), {statistics.states, statistics.edges, statistics.runs.to_double()}});
  for (const Shard& shard : level.shards)
    bytes_ += sizeof(LevelRecord) + sizeof(std::string) + shards_.emplace_back(shard.history).size() + 16;
  has_all_edges_ = has_all_edges_ && level.has_all_edges;
}

void LevelHistory::for_each_path(std::uint64_t flags, const std::function<bool(const Path&)>& visit) const {
  Path path(length());
  if (path.empty()) {
    visit(path);
    return;
  }
  EdgeIndex index(*this);
  std::uint64_t node = 0;

  for (std::uint64_t shard = levels_.back().first_shard; shard < shards_.size(); ++shard) {
    for (VarintReader nodes(shards_[shard]); !nodes.at_end(); ++node) {
      const std::uint64_t own_flags = nodes.varint();
      std::vector<VarintReader> untried{
          VarintReader(nodes.text())};  // A stack of edges, from the last level back.
      while (!untried.empty() && (own_flags & flags) == flags) {
        report_work();
        VarintReader& edges = untried.back();
        if (edges.at_end()) {
          untried.pop_back();
          continue;
        }
        const std::uint64_t level = path.size() - untried.size();
        const std::uint64_t parent_shard = edges.varint();
        const std::uint64_t parent = edges.varint();
        path[level] = {edges.text(), edges.text(), node};
        if (level > 0) {
          untried.emplace_back(index.edges_of(level - 1, parent_shard, parent));
        } else if (!visit(path)) {
          return;
        }
      }
    }
  }
}

}  // namespace assay::tesl
