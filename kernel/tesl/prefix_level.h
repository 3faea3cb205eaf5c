#pragma once

#include <algorithm>

#include "kernel/tesl/successor_generator.h"

/// One *level* of the TESL solver's breadth-first exploration: all *prefixes* (beginnings of runs) with the
/// same number of instants. Prefixes with equal states have equal futures, so they share a node. An edge is
/// one *instant* (step). It is labelled with a *cube*, which says which clocks (events) tick, and with the
/// *tick outcomes*, which say what happens to each *pending tick*: one that a constraint requires, and that
/// has not happened yet.
///
/// A level is split into *shards* by the hash of the states. To make the next level, each shard is expanded
/// independently, and then each new shard is merged independently, so both phases can run in parallel.
///
/// With `assay tesl --count`, the solver counts *patterns* instead of runs. A pattern says at which instants
/// each of the counted clocks ticks.
///
/// The *model* is the compiled form of the constraints in force. They include *equations* between the numeric
/// values of clocks. A *policy* scores the possible next instants, and only the best are kept. The directive
/// `@run until` names clocks whose tick ends the exploration.
namespace assay::tesl {

struct LevelStatistics {
  std::uint64_t states = 0, edges = 0;
  Rational runs, finished_runs;  ///< When patterns are counted, these are numbers of patterns.
  std::uint64_t certain_states = 0, certain_finished_states = 0;

  void add(const LevelStatistics& other);
  /// If this is false, the equations of some runs are undecided, and the counts are upper bounds.
  bool is_exact() const { return certain_states == states; }
};

struct Shard {
  std::string states;   ///< For each node: its state, its flags and the number of runs that reach it.
  std::string history;  ///< For each node: its flags and its incoming edges.
  LevelStatistics statistics;
};
/// A node is *finished* if its runs have no pending tick that must still happen. It is *uncertain* if its
/// equations could not be decided, so it may have no run at all.
enum NodeFlag : std::uint8_t { IsFinished = 1, IsUncertain = 2 };

struct PrefixLevel {
  std::vector<Shard> shards;
  bool until_clock_ticked = false;  ///< In some prefix, a clock of `@run until` has just ticked.
  bool has_all_edges = true;        ///< If false, each node has only its first incoming edge.

  /// False if the workers that computed this level have returned only its edges, and kept its states.
  bool has_states() const {
    return std::ranges::all_of(
        shards, [](const Shard& shard) { return shard.statistics.states == 0 || !shard.states.empty(); });
  }
};

/// A level with more states than this is wide, and is worth sending to the workers.
inline constexpr std::uint64_t max_local_level_states = 400;

/// Says how to make the next level.
struct ExpansionRequest {
  InstantRules rules;
  std::uint32_t shard_count = 1;
  bool keeps_all_edges = true;
  bool expands_only_finished = false;
  /// The clocks whose tick patterns are counted. If there are any, a node is the set of states that one
  /// pattern can lead to.
  ClockIds counted_clocks;
  bool is_last = false;  ///< This is the last level of a count, so only the flags of its states matter.
};

/// The successors of one shard that have the best score under the policies.
struct ShardSuccessors {
  std::optional<PolicyScore> score;
  bool until_clock_ticked = false;
  std::vector<std::string> pieces;  ///< The successors, split by the new shard that they belong to.
};

/// Computes the successors of shards. Each thread needs its own.
class ShardExpander {
 public:
  explicit ShardExpander(std::shared_ptr<const TeslModel> model);
  ~ShardExpander();

  /// Returns the level before the first instant.
  PrefixLevel root(bool is_counting) const;
  /// Throws std::bad_alloc if the successors take more than `memory` bytes.
  ShardSuccessors expand(const ExpansionRequest& request, std::uint32_t shard, std::string_view states,
                         std::uint64_t memory);

 private:
  class PatternCounter;

  TeslSuccessorGenerator generator_;
  std::unique_ptr<PatternCounter> counter_;
};

/// Drops the results whose score is not the best. Returns whether a clock of `@run until` ticks in those that
/// remain.
bool keep_best_scores(std::vector<ShardSuccessors>& all_successors);
/// Builds a new shard from the piece that each old shard made for it.
Shard merge_shard(std::span<const ShardSuccessors> all_successors, std::size_t number, bool keeps_all_edges);
/// Returns the same states one level later, after an instant of `@stutter`, to which no constraint applies.
PrefixLevel stutter_level(const PrefixLevel& level, bool expands_only_finished);
/// Returns a shard with one node, whose only edge comes from the first node of the previous level.
Shard single_node_shard(std::string_view state, std::uint64_t flags, std::string_view cube,
                        std::string_view tick_outcomes);
/// Like `single_node_shard`, with the state and flags of the node that has this index in `level`.
Shard copy_node_to_shard(const PrefixLevel& level, std::uint64_t node_index, std::string_view cube,
                         std::string_view tick_outcomes);
/// Returns the cube on the first edge of the level's first node.
std::string_view first_cube_of(const PrefixLevel& level);
/// The tick outcomes that mark an edge as an instant of `@stutter`.
inline constexpr std::string_view stutter_outcomes = "s";

}  // namespace assay::tesl
