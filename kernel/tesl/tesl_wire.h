#pragma once

#include "kernel/support/bytes.h"
#include "kernel/tesl/serialization.h"
#include "kernel/tesl/session.h"

/// The request and the phases of a TESL job, and the encoding of the request. This job encodes its data with
/// VarintWriter, and not with Cap'n Proto.
namespace assay::tesl {

struct TeslRequest {
  Source file;
  TeslSettings settings;

  /// Throws InputError on a syntax error.
  TeslScript parse() const;
  /// Like `parse`, but it also rejects a file with no constraint and no declared clock, and directives that
  /// name unknown clocks. A stored job uses `parse`, because it must open despite those errors.
  TeslScript parse_strictly() const;
};

/// What the units of the open stream do. Files store these values by number.
enum class TeslPhase : std::uint8_t {
  Solve,   ///< One unit, which only reports the worker's memory. The job itself then solves narrow levels.
  Expand,  ///< Each unit expands one shard of a wide level.
  Merge,   ///< Each unit merges one shard of the next level.
  Done,
};

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string encode(const TeslRequest& request);
/// Throws InputError if a later release wrote the request.
TeslRequest decode_tesl_request(std::string_view bytes);

}  // namespace assay::tesl
