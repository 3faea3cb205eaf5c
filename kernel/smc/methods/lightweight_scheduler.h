#pragma once

#include <array>

#include "kernel/ir/model.h"
#include "kernel/simulation/simulator.h"
#include "kernel/smc/methods/tuning.h"

/// Lightweight scheduler sampling (Legay, Sedwards and Traonouez). A scheduler is an integer. It resolves
/// each nondeterministic choice by a hash of that integer and of the observed part of the state. So it needs
/// no memory, and its choices do not depend on the run's random stream.
namespace assay::methods {

/// The bit fields of a SchedulerId, from the lowest bits up.
/// A scheduler that observes fewer variables makes the same choice in more states.
struct SchedulerFields {
  static constexpr unsigned salt_bits = 22, observation_mask_bits = 27, step_resolution_bits = 4;

  /// Seeds the hash, so that schedulers which observe the same still choose differently.
  std::uint32_t salt;
  std::uint32_t observation_mask;  ///< Bit i mod 27 says whether the i-th changing variable is observed.
  std::uint32_t step_resolution;  ///< If this is r > 0, the scheduler also observes floor(steps / 2^(r - 1)).

  SchedulerId id() const {
    return (SchedulerId{step_resolution} << observation_mask_bits | observation_mask) << salt_bits | salt;
  }
};

/// The parameter variables through which a run selects its scheduler.
struct SchedulerParameters {
  ir::VarId salt, observation_mask, step_mask;

  std::array<simulation::VariableValue, 3> values_for(SchedulerId scheduler) const;
};

bool has_nondeterministic_choices(const ir::Model& model);

/// Rewrites the model so that a scheduler resolves its nondeterministic choices. `scheduler` is the default,
/// and a run can select another by setting the returned parameters.
SchedulerParameters resolve_nondeterminism(ir::Model& model, SchedulerId scheduler);

}  // namespace assay::methods
