#pragma once

#include <span>

#include "kernel/smt/reals.h"

namespace assay::smt {

/// A real of the state.
struct StateVariable {
  z3::expr before, after;  ///< A step.
  double initial_size;     ///< At most.
};

/// For each variable, a size that it never passes, or infinity. It finds one where the variable and those
/// that it depends on make a stable linear system with bounded inputs, also if that oscillates and so keeps
/// no box. The bounds are generous: they are for showing that nothing overflows.
std::vector<double> bound_linear_system(std::span<const StateVariable> variables, Reals& reals);

}  // namespace assay::smt
