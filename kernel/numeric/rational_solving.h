#pragma once

#include "kernel/numeric/rational_matrix.h"

/// Computes the optimal expectation, from state 0, of the rewards plus the payoff of the state in which a run
/// ends. The functions throw GivesUp.
namespace assay::numeric::rational {

/// Backward induction.
Rational optimum_within(double steps, Matrix matrix, Values payoffs, bool is_maximum, WorkLimit& work);

/// Policy iteration. A run that never ends has the probability 0 or an infinite reward. A policy with an
/// infinite reward is given up on, since rows cannot be compared under it.
Rational unbounded_optimum(bool is_probability, Matrix matrix, Values payoffs, bool is_maximum,
                           WorkLimit& work);

}  // namespace assay::numeric::rational
