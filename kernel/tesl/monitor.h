#pragma once

#include "kernel/tesl/observation_reader.h"
#include "kernel/tesl/state_frontier.h"

/// Runtime monitoring: checks a recorded or streamed trace against a TESL specification. For each *instant*
/// (step), the trace says which clocks (events) *tick*, and may give their numeric values, called *tags*. The
/// *script* is the parsed TESL file, and the *model* is the compiled form of its constraints. Its
/// *directives*, such as `@step`, are commands to the solver.
namespace assay::tesl {

struct TeslMonitorResult {
  std::uint64_t instants = 0;  ///< The number of instants that some run agrees with.
  std::optional<TeslUnsatCore> violation;
  /// False if the equations on tags could not be decided, so a violation may have been missed.
  bool is_certain = true;
  bool stopped_early = false;  ///< Monitoring was interrupted, or ran out of memory.

  bool conforms() const { return !violation && is_certain && !stopped_early; }
};

/// Follows the observations under all constraints of the script, and ignores its directives. Only the current
/// states are kept in memory. The observations are copied to a temporary file, which is replayed to explain a
/// violation.
TeslMonitorResult monitor_trace(const TeslScript& script, ObservationReader& observations,
                                std::uint64_t memory, const std::function<bool()>& is_interrupted);

}  // namespace assay::tesl
