#include "kernel/tesl/history.h"

#include "kernel/tesl/stop.h"

namespace assay::tesl {

/// Finds the incoming edges of a node. It indexes each shard when that is first needed.
class History::Index {
 public:
  explicit Index(const History& history) : history_(history) {}

  std::string_view edges_of(std::uint64_t level, std::uint64_t shard, std::uint64_t place) {
    const std::uint64_t number = history_.levels_[level].first_shard + shard;
    Reader reader(history_.shards_[number]);
    const auto next = [&] {
      reader.count();
      return reader.text();
    };
    if (place == 0) return next();
    std::vector<std::string_view>& nodes = nodes_[number];
    for (const bool is_new = nodes.empty(); is_new && !reader.is_done();) nodes.push_back(next());
    return nodes.at(place);
  }

 private:
  const History& history_;
  std::unordered_map<std::uint64_t, std::vector<std::string_view>> nodes_;
};

void History::add(const Level& level, const Figures& figures) {
  levels_.push_back({shards_.size(), {figures.states, figures.edges, figures.runs.to_double()}});
  for (const Shard& shard : level.shards)
    bytes_ += sizeof(Record) + sizeof(std::string) + shards_.emplace_back(shard.history).size() + 16;
  has_all_edges_ = has_all_edges_ && level.has_all_edges;
}

void History::for_each_path(std::uint64_t flags, const std::function<bool(const Path&)>& visit) const {
  Path path(length());
  if (path.empty()) {
    visit(path);
    return;
  }
  Index index(*this);
  std::uint64_t node = 0;

  for (std::uint64_t shard = levels_.back().first_shard; shard < shards_.size(); ++shard) {
    for (Reader nodes(shards_[shard]); !nodes.is_done(); ++node) {
      const std::uint64_t own_flags = nodes.count();
      std::vector<Reader> untried{Reader(nodes.text())};  // A stack of edges, from the last level back.
      while (!untried.empty() && (own_flags & flags) == flags) {
        report_work();
        Reader& edges = untried.back();
        if (edges.is_done()) {
          untried.pop_back();
          continue;
        }
        const std::uint64_t level = path.size() - untried.size();
        const std::uint64_t parent_shard = edges.count();
        const std::uint64_t parent = edges.count();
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
