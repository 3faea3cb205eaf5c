#pragma once

#include "kernel/support/bytes.h"
#include "kernel/tesl/tesl_job_state.h"
#include "kernel/tesl/tesl_request.h"

/// Encodes and decodes the request and the state of a TESL job. This job uses the varint encoding of its
/// solver's states, and not Cap'n Proto.
namespace assay::tesl {

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string encode(const TeslRequest& request);
/// Throws InputError if a later release wrote the request.
TeslRequest decode_tesl_request(std::string_view bytes);

struct StoredTeslJob {
  TeslRequest request;
  TeslJobState state;
};

Bytes encode(const TeslRequest& request, const TeslJobState& state);
StoredTeslJob decode_tesl_job(ByteView bytes);

}  // namespace assay::tesl
