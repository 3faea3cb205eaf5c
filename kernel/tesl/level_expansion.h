#pragma once

#include "kernel/statespace/distributed/shard_log.h"
#include "kernel/tesl/prefix_level.h"

/// Computes the next *level* of the TESL solver (all states after one more step of a run) in a group of
/// workers. This is used for *wide* levels, which have many states. wide_levels.h drives it.
///
/// A level is partitioned into *shards* by the hash of its states. The shards of the old level are the
/// *sources*. Expanding a source gives one *piece* for each shard of the new level: the successors that
/// belong there. Each worker (*member*) expands the sources that it owns, and sends each piece to the owner
/// of its new shard. The work proceeds in *rounds*, each of which ends with an exchange of messages. A call
/// is *collective* if all members must make it.
namespace assay::tesl {

/// The number of a level's shards is a power of two, and at most the fixed number that a ShardExchange has.
/// This spreads the level's shards evenly over those of the exchange, which decides who owns them.
inline statespace::ShardId exchange_shard_of(std::size_t shard, std::size_t shard_count) {
  return static_cast<statespace::ShardId>(shard * statespace::max_shard_count / shard_count);
}

/// One member's share of the work on one level. All functions but the constructor are collective.
///
/// The new level's nodes are ordered by the sources that they come from. So a member stores the pieces of
/// each source separately, and merges them only when all have arrived. The sources can then be expanded in
/// any order, and a round can end after a fixed time, without changing the result.
class LevelExpansion {
 public:
  /// `name` identifies the new level.
  LevelExpansion(const ExpansionRequest& request, std::size_t source_count,
                 statespace::ShardExchange& exchange, CheckpointStore* checkpoints, const std::string& name);

  /// Returns whether there was a checkpoint. A checkpoint also restores the states of the sources.
  bool restore();
  /// Takes the states of the own sources, if there was no checkpoint.
  void set_sources(PrefixLevel level);

  std::size_t expanded_count() const { return expanded_.size(); }
  bool is_expanded() const { return expanded_.size() == sources_.size(); }
  /// Expands some sources, with one expander for each thread, and exchanges their successors. The sources and
  /// the received successors may take up to `memory` bytes.
  void run_round(std::span<const std::unique_ptr<ShardExpander>> expanders, std::uint64_t memory,
                 const std::atomic<bool>& cancelled);
  /// Returns whether a checkpoint was due.
  bool checkpoint_if_due(const Stopwatch& since_last, const KeptWork& kept);
  /// Returns the new level, in which only the own shards are filled in.
  PrefixLevel merge() &&;

 private:
  void send(std::uint32_t source, const ShardSuccessors& successors, unsigned thread);
  void take_summaries(WordReader in);
  void take_pieces(statespace::ShardId exchange_shard, WordReader in);
  std::vector<statespace::ShardId> own_exchange_shards(std::size_t shard_count) const;

  const ExpansionRequest& request_;
  statespace::ShardExchange& exchange_;
  statespace::ShardLog log_;
  // These two are indexed by source. The successors have only the pieces for the own new shards.
  std::vector<std::string> sources_;
  std::vector<ShardSuccessors> successors_;
  std::vector<std::uint32_t> expanded_;  // The sources of all members, in the order in which they were done.
  // How many entries of `expanded_` are in a checkpoint. It is unset until the first checkpoint, which
  // also stores the sources.
  std::optional<std::size_t> checkpointed_count_;
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace assay::tesl
