#pragma once

#include "kernel/jobs/check_request.h"
#include "kernel/jobs/inquiry.h"

/// Converts the types of the check job to the Cap'n Proto messages of proto/check.capnp, and back.
namespace assay::jobs {

Bytes encode(const CheckRequest& request);
/// Throws InputError if the request was written with a newer draw protocol than this release has.
CheckRequest decode_request(ByteView bytes);

Bytes encode(const CheckBatch& batch);
CheckBatch decode_batch(ByteView bytes);

Bytes encode(const std::vector<Yield>& yields);
std::vector<Yield> decode_yields(ByteView bytes);

/// The state of a check job. A result file stores it in encoded form, beside the tables that users read.
struct CheckState {
  CheckRequest request;
  std::optional<stats::Precision> extension;
  std::vector<std::uint64_t> positions;  ///< Indexed by stream.
  std::vector<Inquiry> inquiries;        ///< Indexed by query.

  /// The scheduler under which the query's runs are simulated, if one has been chosen.
  std::optional<methods::SchedulerId> scheduler_of(std::size_t question) const {
    const std::optional<methods::Tuning>& tuning = inquiries[question].tuning;
    return tuning && tuning->is_settled() ? tuning->scheduler : request.methods.scheduler;
  }
};

Bytes encode(const CheckState& state);
/// Restores only the quantity, fixed runs and fixed bounds of each plan. The history, verdicts and rewards
/// are not encoded: `read_check_tables` takes them from their tables.
CheckState decode_state(ByteView bytes);

}  // namespace assay::jobs
