#pragma once

#include "kernel/verify/jobs/argue_request.h"
#include "kernel/verify/jobs/leaf_state.h"
#include "kernel/verify/jobs/verify_request.h"

/// Converts the types of the verify and argue jobs to the Cap'n Proto messages of proto/leaves.capnp, and
/// back. A *task* is one search or one probability to sample, and a *leaf* is the part of a task that a
/// worker computes as one unit.
namespace assay::verify {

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
