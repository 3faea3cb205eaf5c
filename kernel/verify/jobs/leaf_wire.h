#pragma once

#include "kernel/support/bytes.h"
#include "kernel/verify/argument/claim_model.h"
#include "kernel/verify/obligation_cache.h"

/// The requests, batches and stored state of the verify and argue jobs, and their conversion to and from the
/// Cap'n Proto messages of proto/leaves.capnp.
namespace assay::verify {

struct VerifyRequest {
  frontends::Input input;
  std::vector<std::string> assumptions;
  EngineKind engine = EngineKind::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

struct ArgueRequest {
  Source file;
  std::vector<std::string> constants;
  argument::ModelFiles library;
  std::uint64_t seed = 0;
  double confidence = 0.95;
  double half_width = 0.01;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

/// The budgets of a job. They are not part of its identity: with larger limits, the same job gets further.
struct ResourceLimits {
  std::optional<std::uint64_t> memory, depth;  ///< These apply to each leaf.
  std::optional<std::uint64_t> runs;           ///< This applies to each sampled probability.
};

struct LeafBatch {
  TaskId task;
  ResourceLimits limits;
  std::vector<std::pair<LeafKey, TaskPart>> leaves;
};

/// A work stream, whose units are leaves of one task.
struct LeafStream {
  std::vector<LeafKey> keys;  ///< Cleared when the stream is finished.
  std::uint64_t position = 0;
};

struct LeafJobState {
  Bytes request;
  ResourceLimits limits;
  LeafResults results;
  std::vector<LeafStream> streams;
};

Bytes encode(const VerifyRequest& request);
Bytes encode(const ArgueRequest& request);
Bytes encode(const LeafBatch& batch);
Bytes encode(const LeafResults& leaf_results);
Bytes encode(const LeafJobState& state);

VerifyRequest decode_verify_request(ByteView bytes);
ArgueRequest decode_argue_request(ByteView bytes);
LeafBatch decode_leaf_batch(ByteView bytes);
LeafResults decode_leaf_results(ByteView bytes);
LeafJobState decode_leaf_job_state(ByteView bytes);

}  // namespace assay::verify
