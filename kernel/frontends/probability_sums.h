#pragma once

#include <optional>
#include <span>

#include "kernel/ir/model.h"

/// Probabilities that add up to nearly 1 because their decimals were rounded, as in three times 0.33333333.
/// They are divided by their sum, so that every engine gives the model the same meaning.
namespace assay::frontends {

/// A sum that is further from 1 is an error in the model.
inline constexpr double rounded_sum_tolerance = 1e-5;

/// Returns the factor that makes the probabilities add up to 1. It is exactly 1 wherever the simulators
/// accept their sum as it is, and wherever the sum is an error. If no factor is needed, this adds no
/// expression to the model, because pilots count those as work, and so seeded results depend on their number.
std::optional<ir::ExprId> normalizing_factor(ir::Model& model, std::span<const ir::ExprId> probabilities);

/// Like `normalizing_factor`, but NaN where the sum is an error. This is for continuous time, in which the
/// simulators check no sum, but reject a weight that is NaN. Throws InputError if a constant sum is an error.
ir::ExprId checked_normalizing_factor(ir::Model& model, std::span<const ir::ExprId> probabilities,
                                      const Span& span);

}  // namespace assay::frontends
