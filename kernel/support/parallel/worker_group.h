#pragma once

#include <functional>

#include "kernel/support/parallel/checkpoint_store.h"

/// A unit of work that is too large for one worker, such as a state-space search, is leased to a group of
/// workers. The workers of a group are its *members*, and are numbered from 0. All members run the same code
/// on the unit, and exchange messages directly (the SPMD model). See docs/internals/distributed-search.md.
namespace assay {

/// A distributed search partitions its states by their hash into this many sets, called *shards*. Each member
/// owns whole shards, so a larger group would have members without work.
inline constexpr unsigned max_group_size = 256;

/// Thrown when the coordinator has cancelled the group's lease.
struct GroupCancelled : std::exception {};

/// Connects one member to the others. Only one thread may use it at a time.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// The number of this worker within the group.
  virtual unsigned member() const = 0;
  virtual unsigned size() const = 0;
  /// Sends `outgoing[i]` to member i, and replaces `incoming[i]` by what member i sends. All members must
  /// make the call. The member's own entries are not used, and `outgoing` is unspecified afterwards. Throws
  /// GroupCancelled if the lease is cancelled and some member does not answer.
  virtual void all_to_all(std::span<WordBuffer> outgoing, std::span<WordBuffer> incoming) = 0;
};

/// What the code that computes a unit knows about its group.
struct WorkerGroup {
  Communicator* communicator = nullptr;  ///< Null if the worker is alone.
  CheckpointStore* checkpoints = nullptr;
  bool has_other_workers = false;  ///< Whether the campaign has other workers, inside or outside this group.
  /// Says that the unit would finish sooner with more workers. If some are idle, the coordinator cancels the
  /// lease and grants it to a larger group.
  std::function<void()> request_workers = [] {};
};

}  // namespace assay
