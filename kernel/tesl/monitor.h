#pragma once

#include "kernel/tesl/frontier.h"
#include "kernel/tesl/observations.h"

/// Runtime monitoring: checks a recorded or streamed trace against a TESL specification.
namespace assay::tesl {

struct Watch {
  std::uint64_t instants = 0;  ///< The number of instants that some run agrees with.
  std::optional<Conflict> violation;
  bool is_certain = true;
  bool is_cut_short = false;  ///< Monitoring was interrupted, or ran out of memory.
};

/// Follows the observations under all constraints of the script, and ignores its directives. Only the current
/// states are kept in memory. The observations are copied to a temporary file, which is replayed to explain a
/// violation.
Watch monitor(const Script& script, ObservationReader& observations, std::uint64_t memory,
              const std::function<bool()>& is_interrupted);

}  // namespace assay::tesl
