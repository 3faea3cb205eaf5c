#pragma once

#include <map>
#include <optional>

#include "kernel/simulation/trace/recorded_signals.h"

/// Compares a run with recorded reference signals, within absolute and relative tolerances.
namespace assay::trace {

/// A value may differ from its reference by max(absolute, relative * |reference|).
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Tolerances {
  Tolerance default_tolerance;
  std::map<ir::VarId, Tolerance> per_variable;  ///< These override the default.
};

struct Divergence {
  SignalSample expected;
  ir::Value actual;
  double allowed;  ///< The largest difference that would have been accepted.
};

/// The result of comparing a run with the samples of a reference.
struct TraceComparison {
  std::size_t compared = 0;
  /// How many of the compared samples differ. A sample that holds for several steps counts once.
  std::size_t differing = 0;
  std::size_t unreached = 0;  ///< The number of samples after the end of the run.
  std::optional<Divergence> first;

  bool agrees() const { return differing == 0 && unreached == 0; }
};

/// For a sample between two states, a real is interpolated linearly, and any other type takes the value of
/// the earlier state. Booleans and enumerators must be equal.
TraceComparison compare(const RunTrace& trace, const RecordedSignals& reference,
                        const Tolerances& tolerances);

}  // namespace assay::trace
