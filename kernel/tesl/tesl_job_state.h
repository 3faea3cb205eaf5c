#pragma once

#include "kernel/tesl/prefix_level.h"

/// The state of a TESL job that a result file stores. The job computes all else again from it.
///
/// A *level* is the set of the solver's states after some number of steps, and is partitioned into *shards*.
/// The job expands a *narrow* level, which has few states, by itself. Workers expand a *wide* one.
namespace assay::tesl {

/// What the one unit of the open stream does. Files store these values by number.
enum class TeslPhase : std::uint8_t {
  Solve,   ///< It only reports the worker's memory. The job itself then solves narrow levels.
  Expand,  ///< It makes the next level from a wide one, and returns some or all of its shards.
  Fetch,   ///< It returns shards of the last wide level again, with their states.
  Done,
};

struct TeslJobState {
  std::optional<std::uint64_t> memory;       ///< The user's limit, in bytes.
  std::uint64_t worker_memory = UINT64_MAX;  ///< The available memory that a worker last reported, in bytes.
  TeslPhase phase = TeslPhase::Solve;
  bool is_over_budget = false;
  std::uint64_t advance_count = 0;          ///< The number of completed calls of TeslSession::advance.
  std::vector<std::uint64_t> positions{0};  ///< Indexed by stream.
  /// The levels that workers have computed. They stay serialized, because that compresses them. A level has
  /// its states only if the session has read them, or if the workers' next level is made from them.
  std::vector<std::string> wide_levels;
  PrefixLevel next_level;  ///< The shards that have been returned so far.
};

}  // namespace assay::tesl
