#pragma once

#include "kernel/base/bytes.h"
#include "kernel/tesl/session.h"
#include "kernel/tesl/wire.h"

namespace assay::jobs {

struct TeslRequest {
  Source file;
  tesl::Settings settings;

  /// Throws InputError.
  tesl::Script parse() const;
  /// The same, and it also refuses a file that says nothing, or whose directives name unknown clocks. A
  /// stored result must open in spite of those.
  tesl::Script parse_strictly() const;
};

/// What the units of a strand do. Stored in files by number.
enum class TeslPhase : std::uint8_t {
  Solve,   ///< One unit, which only tells the memory. The job itself then takes a turn at narrow levels.
  Expand,  ///< One for each shard of a wide level.
  Merge,   ///< One for each shard of the next.
  Done,
};

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string encode(const TeslRequest& request);
/// Throws InputError if a later release wrote it.
TeslRequest decode_tesl_request(std::string_view bytes);

}  // namespace assay::jobs
