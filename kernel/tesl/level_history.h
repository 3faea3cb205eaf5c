#pragma once

#include <deque>

#include "kernel/tesl/prefix_level.h"

/// Stores the layered graph that the TESL solver has explored, so that its runs can be listed. Each *level*
/// has the states after one more *instant* (step of a run), and is split into *shards* by the hash of the
/// states. A *pending tick* is one that a constraint requires, usually at a given time, and that has not
/// happened yet.
namespace assay::tesl {

/// The edges of all levels so far. Each path from the root is a run.
class LevelHistory {
 public:
  /// One edge. `cube` says which clocks (events) tick, and `tick_outcomes` says what happens to each pending
  /// tick (see successor_generator.h).
  struct Step {
    std::string_view cube, tick_outcomes;
    std::uint64_t node = 0;  ///< Only for the last step: the index of its node in the level.
  };
  using Path = std::vector<Step>;

  struct LevelSummary {
    std::uint64_t states, edges;
    double runs;
  };

  void add(const PrefixLevel& level, const LevelStatistics& statistics);

  std::uint64_t length() const { return levels_.size(); }
  const LevelSummary& summary(std::uint64_t level) const { return levels_[level].summary; }
  std::uint64_t bytes() const { return bytes_; }
  bool has_all_edges() const { return has_all_edges_; }

  /// Visits each path to a node of the last level that has all of the NodeFlag bits in `flags`, until `visit`
  /// returns false.
  void for_each_path(std::uint64_t flags, const std::function<bool(const Path&)>& visit) const;

 private:
  struct LevelRecord {
    std::uint64_t first_shard;
    LevelSummary summary;
  };
  class EdgeIndex;

  std::deque<LevelRecord> levels_;
  std::deque<std::string> shards_;
  std::uint64_t bytes_ = 0;
  bool has_all_edges_ = true;
};

}  // namespace assay::tesl
