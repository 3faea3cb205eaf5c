#pragma once

#include "kernel/front/document.h"
#include "kernel/methods/tuning.h"
#include "kernel/sim/run.h"
#include "kernel/stats/plan.h"

namespace assay::jobs {

inline constexpr const char* check_kind = "check";

/// A request to estimate properties by simulation, at every point of a grid of constants.
struct CheckRequest {
  front::Input input;
  sim::RunRules rules;
  stats::Goal goal;
  double reward_bound = ir::infinity;  ///< The user's word that no run earns more.
  bool keep_verdicts = false;
  std::optional<unsigned> lanes;  ///< 0 for the interpreter. It changes no result.
  /// The most questions that share runs. Past it, one more monitor costs more than making the runs again.
  unsigned strand_width = 128;
  std::vector<std::uint32_t> horizons;  ///< Each property is asked for each of them.
  methods::Options methods;
};

}  // namespace assay::jobs
