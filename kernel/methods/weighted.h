#pragma once

#include <algorithm>

#include "kernel/ir/program.h"
#include "kernel/sim/run.h"
#include "kernel/stats/evidence.h"

/// The types that importance splitting and failure biasing share: the transformed program and its weighted
/// samples.
namespace assay::methods {

/// A program that has been transformed to reach a rare event more often. It has one monitor.
struct RareProgram {
  ir::Program program;
  ir::VarId knob;  ///< The level threshold for splitting, or the bias for failure biasing.
};

/// One sample of an estimator of a rare event's probability.
struct Weighted {
  double value = 0;
  double undecided = 0;  ///< The amount by which `value` would grow if all undecided runs were hits.
  std::uint64_t runs = 0, steps = 0;
  bool faulted = false;

  void add_to(stats::Evidence& evidence) const {
    (undecided > 0 ? evidence.unfinished : evidence.finished).add(value);
    if (undecided > 0) evidence.at_most.add(value + undecided);
    evidence.greatest = std::max(evidence.greatest, value);
  }
};

constexpr sim::Verdict hit_verdict(bool is_complement) {
  return is_complement ? sim::Verdict::Violated : sim::Verdict::Satisfied;
}

}  // namespace assay::methods
