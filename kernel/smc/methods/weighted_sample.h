#pragma once

#include <algorithm>

#include "kernel/ir/program.h"
#include "kernel/simulation/simulator.h"
#include "kernel/smc/stats/sample_statistics.h"

/// The types that importance splitting and failure biasing share: the transformed program and its weighted
/// samples.
namespace assay::methods {

/// A program that has been transformed to reach a rare event more often. It has one monitor.
struct RareEventProgram {
  ir::Program program;
  ir::VarId method_parameter;  ///< The level threshold for splitting, or the bias for failure biasing.
};

/// One sample of an estimator of a rare event's probability.
struct WeightedSample {
  double value = 0;
  /// The amount by which `value` would grow if all undecided runs reached the rare event.
  double undecided = 0;
  std::uint64_t runs = 0, steps = 0;
  bool faulted = false;

  void add_to(stats::SampleStatistics& statistics) const {
    (undecided > 0 ? statistics.undecided_lower : statistics.decided).add(value);
    if (undecided > 0) statistics.undecided_upper.add(value + undecided);
    statistics.max_sample = std::max(statistics.max_sample, value);
  }
};

/// The verdict of a run that reaches the rare event. `is_complement` says that this event is the violation of
/// the property.
constexpr simulation::RunVerdict hit_verdict(bool is_complement) {
  return is_complement ? simulation::RunVerdict::Violated : simulation::RunVerdict::Satisfied;
}

}  // namespace assay::methods
