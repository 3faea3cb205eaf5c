#pragma once

#include "kernel/argument/stage.h"
#include "kernel/base/bytes.h"
#include "kernel/verify/docket.h"

/// The requests, batches and stored state of the verify and argue jobs, and their conversion to and from the
/// Cap'n Proto messages of proto/leaves.capnp.
namespace assay::jobs {

struct VerifyRequest {
  front::Input input;
  std::vector<std::string> assumptions;
  verify::Engine engine = verify::Engine::Auto;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

struct ArgueRequest {
  Source file;
  std::vector<std::string> constants;
  argument::Library library;
  std::uint64_t seed = 0;
  double confidence = 0.95;
  double half_width = 0.01;
  logic::Arithmetic arithmetic = logic::Arithmetic::Float;
};

/// The budgets of a job. They are not part of its identity: with larger limits, the same job gets further.
struct Allowance {
  std::optional<std::uint64_t> memory, depth;  ///< These apply to each leaf.
  std::optional<std::uint64_t> runs;           ///< This applies to each sampled probability.
};

struct LeafBatch {
  verify::TaskId task;
  Allowance allowance;
  std::vector<std::pair<verify::Key, verify::Part>> leaves;
};

/// A work stream, whose units are leaves of one task.
struct LeafStrand {
  std::vector<verify::Key> keys;  ///< Cleared when the stream is finished.
  std::uint64_t position = 0;
};

struct LeafState {
  Bytes request;
  Allowance allowance;
  verify::Outcomes outcomes;
  std::vector<LeafStrand> strands;
};

Bytes encode(const VerifyRequest& request);
Bytes encode(const ArgueRequest& request);
Bytes encode(const LeafBatch& batch);
Bytes encode(const verify::Outcomes& outcomes);
Bytes encode(const LeafState& state);

VerifyRequest decode_verify_request(ByteView bytes);
ArgueRequest decode_argue_request(ByteView bytes);
LeafBatch decode_leaf_batch(ByteView bytes);
verify::Outcomes decode_outcomes(ByteView bytes);
LeafState decode_leaf_state(ByteView bytes);

}  // namespace assay::jobs
