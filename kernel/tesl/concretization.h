#pragma once

#include "kernel/tesl/prefix_solver.h"

/// Implements `@event-concretize`, which picks values for the ticks and tags that a run leaves open.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *scenario* gives some ticks and tags of one instant.
namespace assay::tesl {

/// Returns scenarios that make the run concrete for `clocks`, at `instant` or else at every instant. A clock
/// that may or may not tick becomes absent. An unknown tag is drawn at random between the known tags before
/// and after it, or within 10 of the only known one. The tag stays unknown if all of several draws contradict
/// the specification.
ScenariosByInstant concretize_run(const PrefixSolver& solver, const TeslRun& run, const ClockIds& clocks,
                                  std::optional<std::uint64_t> instant, std::uint64_t seed);

}  // namespace assay::tesl
