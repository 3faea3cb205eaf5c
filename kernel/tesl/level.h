#pragma once

#include "kernel/tesl/stepper.h"

/// One level of a breadth-first exploration: all prefixes of one length. Prefixes with equal states have
/// equal futures, so they share a node. A level is split into shards by the hash of the states. To make the
/// next level, each shard is expanded independently, and then each new shard is merged independently, so both
/// phases can run in parallel.
namespace assay::tesl {

struct Figures {
  std::uint64_t states = 0, edges = 0;
  Rational runs, finished_runs;  ///< When patterns are counted, these are numbers of patterns.
  std::uint64_t certain_states = 0, certain_finished_states = 0;

  void add(const Figures& other);
  /// If this is false, the equations of some runs are undecided, and the counts are upper bounds.
  bool is_exact() const { return certain_states == states; }
};

struct Shard {
  std::string states;   ///< For each node: its state, its flags and the number of runs that reach it.
  std::string history;  ///< For each node: its flags and its incoming edges.
  Figures figures;
};
enum NodeFlag : std::uint8_t { IsFinished = 1, IsDoubtful = 2 };

struct Level {
  std::vector<Shard> shards;
  bool ticks_until = false;   ///< In some prefix, a clock of `@run until` has just ticked.
  bool has_all_edges = true;  ///< If false, each node has only its first incoming edge.
};

/// Says how to make the next level.
struct Order {
  Rules rules;
  std::uint32_t shards = 1;
  bool keeps_all_edges = true;
  bool takes_only_finished = false;
  /// The clocks whose tick patterns are counted. If there are any, a node is the set of states that one
  /// pattern can lead to.
  Clocks counted;
  bool is_last = false;  ///< This is the last level of a count, so only the flags of its states matter.
};

/// The successors of one shard that have the best score under the policies.
struct Harvest {
  std::optional<Score> score;
  bool ticks_until = false;
  std::vector<std::string> pieces;  ///< The successors, split by the new shard that they belong to.
};

/// Computes the successors of shards. Each thread needs its own.
class Expander {
 public:
  explicit Expander(std::shared_ptr<const Model> model);
  ~Expander();

  /// Returns the level before the first instant.
  Level root(bool is_counting) const;
  /// Throws std::bad_alloc if the successors take more than `memory` bytes.
  Harvest expand(const Order& order, std::uint32_t shard, std::string_view states, std::uint64_t memory);

 private:
  class Counter;

  Stepper stepper_;
  std::unique_ptr<Counter> counter_;
};

/// Drops the results whose score is not the best. Returns whether a clock of `@run until` ticks in those that
/// remain.
bool keep_best(std::vector<Harvest>& harvests);
/// Builds a new shard from the piece that each old shard made for it.
Shard merge(std::span<const std::string_view> pieces, bool keeps_all_edges);
/// Returns the same states one level later, after an instant to which no constraint applies.
Level stuttered(const Level& level, bool takes_only_finished);
/// Returns a shard with one node, whose only edge comes from the first node of the previous level.
Shard shard_of_one(std::string_view state, std::uint64_t flags, std::string_view cube,
                   std::string_view fates);
/// Like `single_node_shard`, with the state and flags of the node that has this index in `level`.
Shard shard_of_node(const Level& level, std::uint64_t place, std::string_view cube, std::string_view fates);
/// Returns the cube on the first edge of the level's first node.
std::string_view first_cube_of(const Level& level);
/// The tick outcomes that mark an edge as an instant of `@stutter`.
inline constexpr std::string_view stutter_fates = "s";

}  // namespace assay::tesl
