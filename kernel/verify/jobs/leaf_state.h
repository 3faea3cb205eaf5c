#pragma once

#include "kernel/support/bytes.h"
#include "kernel/verify/obligation_cache.h"

/// The limits, batches and stored state that the verify and argue jobs share. Their units of work are
/// *leaves*: single searches, or batches of simulation runs. A *task* is one question about a model, and has
/// one or more leaves.
namespace assay::verify {

/// The budgets of a job. They are not part of its identity: with larger limits, the same job gets further.
struct ResourceLimits {
  std::optional<std::uint64_t> memory, depth;  ///< These apply to each leaf.
  std::optional<std::uint64_t> runs;           ///< This applies to each sampled probability.
};

/// The payload of a lease.
struct LeafBatch {
  TaskId task;
  ResourceLimits limits;
  std::vector<std::pair<LeafKey, TaskPart>> leaves;
  bool needs_all_workers = false;
};

/// A work stream, whose units are leaves of one task.
struct LeafStream {
  std::vector<LeafKey> keys;       ///< Cleared when the stream is finished.
  std::uint64_t position = 0;      ///< The number of leaves whose results have been merged.
  bool needs_all_workers = false;  ///< All workers search each of its leaves together, one after another.
};

/// All that a result file needs to continue the job.
struct LeafJobState {
  Bytes request;
  ResourceLimits limits;
  LeafResults results;
  std::vector<LeafStream> streams;
};

}  // namespace assay::verify
