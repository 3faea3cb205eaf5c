#pragma once

#include <array>

#include "kernel/ir/model.h"
#include "kernel/methods/tuning.h"
#include "kernel/sim/run.h"

/// Lightweight scheduler sampling (Legay, Sedwards and Traonouez). A scheduler is an integer. It resolves
/// each nondeterministic choice by a hash of that integer and of the observed part of the state. So it needs
/// no memory, and its choices do not depend on the run's random stream.
namespace assay::methods {

/// The bit fields of a SchedulerId, from the lowest bits up.
/// A scheduler that observes fewer variables makes the same choice in more states.
struct SchedulerTraits {
  static constexpr unsigned salt_bits = 22, view_bits = 27, pace_bits = 4;

  std::uint32_t salt;
  std::uint32_t
      view;  ///< Bit i mod 27 says whether the i-th changing variable is observed.
  std::uint32_t pace;  ///< If this is r > 0, the scheduler also observes floor(steps / 2^(r - 1)).

  SchedulerId id() const { return (SchedulerId{pace} << view_bits | view) << salt_bits | salt; }
};

/// The parameter variables through which a run selects its scheduler.
struct Dials {
  ir::VarId salt, view, period;

  std::array<sim::Setting, 3> set_to(SchedulerId scheduler) const;
};

bool has_free_choices(const ir::Model& model);

/// Rewrites the model so that a scheduler resolves its nondeterministic choices. `scheduler` is the default,
/// and a run can select another by setting the returned parameters.
Dials schedule(ir::Model& model, SchedulerId scheduler);

}  // namespace assay::methods
