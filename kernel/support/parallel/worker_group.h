#pragma once

#include <functional>

#include "kernel/support/parallel/checkpoint_store.h"

/// A unit that outgrows one worker is leased to a group of workers. All members run the same code on it, and
/// exchange messages directly (the SPMD model).
namespace assay {

/// A search has this many shards, so a larger group would have members without work.
inline constexpr unsigned max_group_size = 256;

/// The group's lease has been cancelled.
struct GroupCancelled : std::exception {};

/// Connects one member to the others. Only one thread may use it at a time.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual unsigned member() const = 0;
  virtual unsigned size() const = 0;
  /// Sends `outgoing[i]` to member i, and replaces `incoming[i]` by what member i sends. All members must
  /// make the call. The member's own entries are not used, and `outgoing` is unspecified afterwards. Throws
  /// GroupCancelled if the lease is cancelled and some member does not answer.
  virtual void all_to_all(std::span<WordBuffer> outgoing, std::span<WordBuffer> incoming) = 0;
};

struct WorkerGroup {
  Communicator* communicator = nullptr;  ///< Null if the worker is alone.
  CheckpointStore* checkpoints = nullptr;
  bool has_other_workers = false;  ///< In the campaign, whether or not they are members.
  /// Says that the unit would finish sooner with more workers. If some are idle, the coordinator cancels the
  /// lease and grants it to a larger group.
  std::function<void()> request_workers = [] {};
};

}  // namespace assay
