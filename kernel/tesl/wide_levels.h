#pragma once

#include "kernel/statespace/distributed/shard_log.h"
#include "kernel/tesl/prefix_level.h"

/// Computes *wide* levels of the TESL solver in a group of workers. A level is the set of states after some
/// number of steps, and is wide if it has many. It is partitioned into *shards* by their hash. Each worker
/// (*member*) expands the shards that it owns, sends the successors straight to the owners of their shards,
/// and merges its own shards of the next level. The edges go to the job in the coordinator, but the states
/// normally stay with the members.
namespace assay::tesl {

/// The payload of a lease. It lists all expansions since the last level whose states the job has, so any
/// group can compute the result. A group normally still holds the level before the last, or finds it in a
/// checkpoint.
struct WideLevelRequest {
  ConstraintSet constraint_set;
  std::vector<std::string> base_states;  ///< Indexed by shard.
  std::vector<ExpansionRequest> expansions;
  std::uint64_t memory = 0;       ///< For each member.
  std::uint32_t first_shard = 0;  ///< The job already has the shards before this one.
  bool needs_states = false;
};

class WideLevelMaker {
 public:
  /// `job` identifies the script (the parsed TESL file), which must outlive this object.
  WideLevelMaker(const TeslScript& script, std::string job) : script_(script), job_(std::move(job)) {}

  /// All members must make the call. Member 0 gets the last level, serialized, with as many shards from the
  /// first wanted one on as fit into a message. They have states only if those are needed or few. Throws
  /// GroupOutOfMemory or GroupCancelled.
  std::string make(const WideLevelRequest& request, statespace::ShardExchange& exchange,
                   CheckpointStore* checkpoints, const std::atomic<bool>& cancelled);

 private:
  /// The last level that was made. Only the shards of this member are filled in.
  struct HeldLevel {
    std::string name;  // It includes the member's place in its group.
    PrefixLevel level;
  };

  void set_constraints(const ConstraintSet& constraints, unsigned threads);
  std::string gather(const WideLevelRequest& request, statespace::ShardExchange& exchange) const;

  const TeslScript& script_;
  std::string job_;
  std::string encoded_constraints_;
  std::vector<std::unique_ptr<ShardExpander>> expanders_;  // One for each thread.
  HeldLevel held_;
  Stopwatch since_checkpoint_;
  std::string last_checkpointed_;
};

}  // namespace assay::tesl
