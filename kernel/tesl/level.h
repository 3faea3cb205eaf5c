#pragma once

#include "kernel/tesl/stepper.h"

/// All prefixes of one length. Those with equal states have equal futures, so they are one node. A level is
/// cut into shards by the hash of its states. Each shard is expanded by itself, and then each new one is
/// merged by itself.
namespace assay::tesl {

struct Figures {
  std::uint64_t states = 0, edges = 0;
  Rational runs, finished_runs;  ///< Or patterns, when those are counted.
  std::uint64_t certain_states = 0, certain_finished_states = 0;

  void add(const Figures& other);
  /// If not, the equations of some runs are undecided, and the counts are upper bounds.
  bool is_exact() const { return certain_states == states; }
};

struct Shard {
  std::string states;   ///< For each node: its state, its flags and how many runs come to it.
  std::string history;  ///< For each node: its flags and its edges.
  Figures figures;
};
enum NodeFlag : std::uint8_t { IsFinished = 1, IsDoubtful = 2 };

struct Level {
  std::vector<Shard> shards;
  bool ticks_until = false;   ///< In some prefix, a clock that ends the run has just ticked.
  bool has_all_edges = true;  ///< If not, a node has only its first.
};

/// How to make the next level.
struct Order {
  Rules rules;
  std::uint32_t shards = 1;
  bool keeps_all_edges = true;
  bool takes_only_finished = false;
  /// If there are any, a node is the set of states that one pattern of their ticks can lead to.
  Clocks counted;
  bool is_last = false;  ///< Of a count, so that only the flags matter.
};

/// The best successors of one shard.
struct Harvest {
  std::optional<Score> score;
  bool ticks_until = false;
  std::vector<std::string> pieces;  ///< By new shard.
};

/// For one thread.
class Expander {
 public:
  explicit Expander(std::shared_ptr<const Model> model);
  ~Expander();

  /// The level before the first instant.
  Level root(bool is_counting) const;
  /// Throws std::bad_alloc past that many bytes.
  Harvest expand(const Order& order, std::uint32_t shard, std::string_view states, std::uint64_t memory);

 private:
  class Counter;

  Stepper stepper_;
  std::unique_ptr<Counter> counter_;
};

/// Drops the harvests that others have beaten. Returns whether the rest tick a clock that ends the run.
bool keep_best(std::vector<Harvest>& harvests);
Shard merge(std::span<const std::string_view> pieces, bool keeps_all_edges);
/// The level again, after an instant to which no constraint applies.
Level stuttered(const Level& level, bool takes_only_finished);
/// With one node, whose one edge is from the first node of the level before.
Shard shard_of_one(std::string_view state, std::uint64_t flags, std::string_view cube,
                   std::string_view fates);
/// The same, with the node that has this place in the level.
Shard shard_of_node(const Level& level, std::uint64_t place, std::string_view cube, std::string_view fates);
/// Of the first edge of its first node.
std::string_view first_cube_of(const Level& level);
inline constexpr std::string_view stutter_fates = "s";

}  // namespace assay::tesl
