#pragma once

#include "kernel/jobs/check_request.h"
#include "kernel/jobs/inquiry.h"

/// The check job's types as the messages of proto/check.capnp, and back.
namespace assay::jobs {

Bytes encode(const CheckRequest& request);
/// Throws InputError if it was made under a newer draw protocol.
CheckRequest decode_request(ByteView bytes);

Bytes encode(const CheckBatch& batch);
CheckBatch decode_batch(ByteView bytes);

Bytes encode(const std::vector<Yield>& yields);
std::vector<Yield> decode_yields(ByteView bytes);

/// All of a job that its readable tables do not hold.
struct CheckState {
  CheckRequest request;
  std::optional<stats::Precision> extension;
  std::vector<std::uint64_t> positions;  ///< By strand.
  std::vector<Inquiry> inquiries;        ///< By question.

  /// The one that the question's runs are made under, if that is settled.
  std::optional<methods::SchedulerId> scheduler_of(std::size_t question) const {
    const std::optional<methods::Tuning>& tuning = inquiries[question].tuning;
    return tuning && tuning->is_settled() ? tuning->scheduler : request.methods.scheduler;
  }
};

Bytes encode(const CheckState& state);
/// Of each plan, only the quantity and what is fixed. No history, verdicts or rewards.
CheckState decode_state(ByteView bytes);

}  // namespace assay::jobs
