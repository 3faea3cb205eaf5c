#pragma once

#include "kernel/statespace/distributed/shard_log.h"
#include "kernel/statespace/ltl/product_expander.h"
#include "kernel/statespace/ltl/reverse_graph.h"
#include "kernel/statespace/successors/finiteness.h"

/// The state of the product search (product_search.h) between two rounds, and its checkpoints. A *level* is
/// the set of nodes at one depth of the breadth-first search.
///
/// The *product* is the graph whose nodes pair a model state with a state of the property's automaton. The
/// search looks in it for a *witness*: a run that the automaton accepts. The nodes are partitioned by a hash
/// into *shards*, and each worker (*member*) holds only its own. In each *round*, the members expand some
/// nodes and exchange the successors. A call is *collective* if all members must make it.
namespace assay::statespace {

/// The last step of a witness. Its target is not stored.
struct FinalStep {
  GlobalNode source;
  ir::DrawValues choices;
};

/// Counters for the whole search. They are the same in all members.
struct SearchProgress {
  logic::SearchStatistics statistics;
  std::uint64_t expanded = 0;  ///< The nodes of the earlier levels.
  std::uint64_t level_size = 0,
                unexpanded = 0;  ///< The nodes of the current level, and those of them that are left.
  std::uint64_t branching = 1;   ///< The mean number of steps from a node of the earlier levels, rounded up.
  /// The numbers of nodes at which the next checks are due.
  std::uint64_t next_lasso_check = 512, next_unbounded_check = 2 * max_distinct_values;
  std::uint64_t unchecked = 0;  ///< In a check for a lasso, the nodes whose edges are still to be generated.
  std::uint64_t checked_steps = 0;  ///< The steps that all those checks have generated.
  bool is_checking_for_lasso = false;
};

struct SearchState {
  explicit SearchState(ShardId shard_count) : level(shard_count), unchecked(shard_count) {}

  SearchProgress progress;
  std::optional<FinalStep> fault;
  Frontier level, unchecked;
  ReverseGraph graph;  ///< It has no shards outside a check for a lasso.
};

/// Writes and restores checkpoints. Each holds the SearchState, and the nodes, edges and automaton
/// transitions that are new since the last one.
class SearchCheckpoints {
 public:
  /// `name` distinguishes this search from the others of the same unit of work.
  SearchCheckpoints(ShardedProduct& product, SearchState& state, CheckpointStore* store,
                    const std::string& unit, const std::string& name);

  /// Collective. Returns whether there was a checkpoint within that depth.
  bool restore(std::uint64_t max_depth);
  bool is_due() const { return log_.is_due(since_last_); }
  /// All members must call this, between two rounds.
  void append();
  /// Call this when the state's graph is dropped.
  void forget_graph() { std::ranges::fill(written_edges_, 0); }

 private:
  struct ShardHeader {
    Frontier::Range level, unchecked;
    std::uint64_t first_edge, edge_count;
  };

  void restore_shard(ShardId shard, WordReader& in, std::span<const NodeId> automaton_states);

  ShardedProduct& product_;
  SearchState& state_;
  ShardLog log_;
  std::string work_name_;
  Stopwatch since_last_;
  NodeId written_transitions_ = 0;
  // These are indexed by shard.
  std::vector<NodeId> written_nodes_;
  std::vector<std::uint64_t> written_edges_;
  std::vector<ShardHeader> restored_headers_;
};

}  // namespace assay::statespace
