#pragma once

#include <array>

#include "kernel/ir/model.h"
#include "kernel/methods/tuning.h"
#include "kernel/sim/run.h"

/// A scheduler makes each free choice by a hash of its own number and of what it sees of the state (Legay,
/// Sedwards and Traonouez). So it takes no memory, and a run's random stream has no part in its choices.
namespace assay::methods {

/// The parts of a scheduler's number, from its lowest bits up.
struct SchedulerTraits {
  static constexpr unsigned salt_bits = 22, view_bits = 27, pace_bits = 4;

  std::uint32_t salt;
  std::uint32_t
      view;  ///< It sees the i-th changing variable if bit i mod 27 is set. Seeing less, it is steadier.
  std::uint32_t pace;  ///< Unless this is 0, it sees the number of steps divided by 2^(pace - 1).

  SchedulerId id() const { return (SchedulerId{pace} << view_bits | view) << salt_bits | salt; }
};

/// The parameters of a scheduled model.
struct Dials {
  ir::VarId salt, view, period;

  std::array<sim::Setting, 3> set_to(SchedulerId scheduler) const;
};

bool has_free_choices(const ir::Model& model);

/// Leaves the free choices to the scheduler, unless a run's start sets the dials to another.
Dials schedule(ir::Model& model, SchedulerId scheduler);

}  // namespace assay::methods
