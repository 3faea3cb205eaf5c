#pragma once

#include "kernel/front/document.h"
#include "kernel/methods/tuning.h"
#include "kernel/sim/run.h"
#include "kernel/stats/plan.h"

namespace assay::jobs {

inline constexpr const char* check_kind = "check";

/// The input of a check job: a request to estimate properties by simulation, at every point of a grid of
/// constants.
struct CheckRequest {
  front::Input input;
  sim::RunRules rules;
  stats::Goal goal;
  double reward_bound = ir::infinity;  ///< The user's promise that no run earns more reward.
  bool keep_verdicts = false;
  /// The number of SIMD lanes, or 0 for the interpreter. It changes no result.
  std::optional<unsigned> lanes;
  /// The maximum number of queries that share runs. Beyond it, one more monitor costs more than simulating
  /// the runs again.
  unsigned strand_width = 128;
  std::vector<std::uint32_t> horizons;  ///< Each property is checked at each of these horizons.
  methods::Options methods;
};

}  // namespace assay::jobs
