#pragma once

#include <span>

#include "kernel/smt/real_encoder.h"

/// Bounds the state of a stable linear system, such as a filter or a plant, from the terms of one step.
namespace assay::smt {

/// A real variable of the model's state.
struct LinearStateVariable {
  z3::expr before, after;        ///< Its values before and after a step.
  double max_initial_magnitude;  ///< An upper bound on its initial absolute value.
};

/// Returns for each variable a bound on its absolute value, or infinity. The bound is finite if the variable
/// and those on which it depends form a stable linear system with bounded inputs. That includes oscillating
/// systems, which have no invariant box. The bounds are loose: they serve to show that nothing overflows.
std::vector<double> bound_linear_system(std::span<const LinearStateVariable> variables, RealEncoder& reals);

}  // namespace assay::smt
