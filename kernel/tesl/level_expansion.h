#pragma once

#include "kernel/statespace/distributed/shard_log.h"
#include "kernel/tesl/prefix_level.h"

/// One member's part in making a wide level from the one before it.
namespace assay::tesl {

/// A level has a power of two of shards, up to as many as the exchange has. They are spread evenly over
/// those.
inline statespace::ShardId exchange_shard_of(std::size_t shard, std::size_t shard_count) {
  return static_cast<statespace::ShardId>(shard * statespace::max_shard_count / shard_count);
}

/// The order of a level's nodes is that of the shards that they come from. So a member keeps the successors
/// that it receives apart by their sources, and merges them only when all have arrived. The sources can then
/// be expanded in any order, and a round can end by the clock. All functions but the constructor are
/// collective.
class LevelExpansion {
 public:
  /// `name` identifies the new level.
  LevelExpansion(const ExpansionRequest& request, std::size_t source_count,
                 statespace::ShardExchange& exchange, CheckpointStore* checkpoints, const std::string& name);

  /// Returns whether there was a checkpoint. It has the states of the sources too.
  bool restore();
  /// Takes the states of the own sources, if there was no checkpoint.
  void set_sources(PrefixLevel level);

  std::size_t expanded_count() const { return expanded_.size(); }
  bool is_expanded() const { return expanded_.size() == sources_.size(); }
  /// Expands some sources, with one expander for each thread, and exchanges their successors. Together with
  /// those it may keep `memory` bytes.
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
  std::optional<std::size_t>
      checkpointed_count_;  // Of `expanded_`. It is unset until the sources are in the log.
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace assay::tesl
