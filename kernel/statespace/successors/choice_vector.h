#pragma once

#include <map>

#include "kernel/ir/model.h"

/// Replaces a model's random draws with reads from an array, so that a search can enumerate their outcomes.
namespace assay::statespace {

/// Draw i of a step yields `choices[i]`, and writes its number of possible values to `arities[i]`. Counting
/// through the choices like an odometer then makes every possible step exactly once.
struct ChoiceVector {
  ir::VarId length;
  ir::Array arities, choices;
};

/// For some uniform draws of an int, by their variables, the only outcome that is of interest.
using ForcedDraws = std::map<ir::VarId, ir::ExprId>;

/// Rewrites the draws in all procedures. None may draw a real. The new variables are the model's last.
ChoiceVector replace_draws_with_choices(ir::Model& model, std::uint32_t max_draws, const ForcedDraws& forced);

}  // namespace assay::statespace
