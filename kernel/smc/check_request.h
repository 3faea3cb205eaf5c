#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/simulation/simulator.h"
#include "kernel/smc/methods/tuning.h"
#include "kernel/smc/stats/sampling_plan.h"

namespace assay::smc {

inline constexpr const char* check_kind = "check";

/// The input of a check job: a request to sample or solve properties, at every point of a grid of constants.
struct CheckRequest {
  frontends::Input input;
  simulation::RunRules rules;
  stats::SamplingGoal goal;
  double reward_bound = ir::infinity;  ///< The user's promise that no run earns more reward.
  bool keep_verdicts = false;
  /// The number of SIMD lanes, or 0 for the interpreter. It changes no result.
  std::optional<unsigned> lanes;
  /// The maximum number of queries that share runs. Beyond it, one more monitor costs more than simulating
  /// the runs again.
  unsigned max_queries_per_stream = 128;
  std::vector<std::uint32_t> horizons;  ///< Each property is checked at each of these horizons.
  methods::MethodOptions methods;
  std::optional<std::uint64_t> memory;    ///< The most bytes that the numerical engine may use in a worker.
  std::optional<Source> scheduler_table;  ///< It makes the model's choices. See numeric/scheduler_table.h.
  bool saves_scheduler = false;           ///< The only query is an optimum, whose scheduler is wanted.
};

}  // namespace assay::smc
