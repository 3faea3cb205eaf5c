#pragma once

#include "kernel/smc/check_state.h"
#include "kernel/smc/solver_runner.h"

/// Converts the types of the check job to the Cap'n Proto messages of proto/check.capnp, and back.
namespace assay::smc {

Bytes encode(const CheckRequest& request);
/// Throws InputError if the request was written with a newer draw protocol than this release has.
CheckRequest decode_check_request(ByteView bytes);

Bytes encode(const CheckBatch& batch);
CheckBatch decode_check_batch(ByteView bytes);

Bytes encode(const std::vector<BatchResult>& batch_results);
std::vector<BatchResult> decode_batch_results(ByteView bytes);

Bytes encode(const std::vector<SolvedQuery>& solved);
std::vector<SolvedQuery> decode_solved_queries(ByteView bytes);

Bytes encode(const CheckState& state);
/// Restores only the quantity, fixed runs and fixed bounds of each plan. The history, verdicts and rewards
/// are not encoded: `read_check_tables` takes them from their tables.
CheckState decode_check_state(ByteView bytes);

}  // namespace assay::smc
