#pragma once

#include "kernel/logic/query.h"
#include "kernel/numeric/rational_matrix.h"

/// The matrix of the engine has only rounded products of the model's numbers, so this explores the model
/// again. The functions throw GivesUp or ir::EvaluationError.
namespace assay::numeric::rational {

/// Each transition takes at least this much work.
inline constexpr double work_per_transition = 2000;

/// Returns the short fraction that the double stands for (see short_numbers.h).
Rational recover(double value);

/// Whether `explore` knows the meaning of the model's steps.
bool can_explore(const ir::Model& model);

/// What a run earns, and where it ends.
struct Objective {
  std::span<const logic::RewardItem> rewards;
  ir::ExprId is_terminal;
  ir::ExprId has_payoff;  ///< A run that ends in a state where this holds earns 1 more.
  double max_steps;
};

struct Explored {
  Matrix matrix;
  Values payoffs;
};

/// Takes a model that passes `can_explore`.
Explored explore(const ir::Model& model, const Objective& objective, WorkLimit& work);

}  // namespace assay::numeric::rational
