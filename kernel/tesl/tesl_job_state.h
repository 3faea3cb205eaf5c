#pragma once

#include "kernel/tesl/prefix_level.h"

/// The state of a TESL job that a result file stores. The job computes all else again from it.
namespace assay::tesl {

/// What the units of the open stream do. Files store these values by number.
enum class TeslPhase : std::uint8_t {
  Solve,   ///< One unit, which only reports the worker's memory. The job itself then solves narrow levels.
  Expand,  ///< Each unit expands one shard of a wide level.
  Merge,   ///< Each unit merges one shard of the next level.
  Done,
};

struct TeslJobState {
  std::optional<std::uint64_t> memory;       ///< The user's limit, in bytes.
  std::uint64_t worker_memory = UINT64_MAX;  ///< What the last worker reported.
  TeslPhase phase = TeslPhase::Solve;
  bool is_over_budget = false;
  std::uint64_t advance_count = 0;          ///< The number of completed calls of TeslSession::advance.
  std::vector<std::uint64_t> positions{0};  ///< Indexed by stream.
  /// The states of a level are dropped if the session has not read them.
  std::vector<std::shared_ptr<PrefixLevel>> wide_levels;
  std::vector<ShardSuccessors> shard_successors;
  PrefixLevel next_level;
};

}  // namespace assay::tesl
