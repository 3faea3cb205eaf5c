#pragma once

#include <random>
#include <span>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::smc {

/// Draws random values for variables, near the constants that the given expressions compare them with
/// (boundary value analysis). Such values are likely to change the truth of those expressions.
class StateSampler {
 public:
  StateSampler(const ir::Model& model, std::span<const ir::VarId> variables,
               std::vector<ir::ExprId> expressions);

  /// Draws a new value within its range for one random variable. The new value may equal the old one. `state`
  /// is parallel to the constructor's `variables`.
  void mutate(ir::State& state, std::mt19937_64& random) const;

 private:
  const ir::Model& model_;
  std::span<const ir::VarId> variables_;
  std::vector<std::vector<ir::Value>> boundary_values_;  // Parallel to `variables_`.
};

/// Returns an index below `count`. Unlike the standard distributions, it gives the same sequence on every
/// platform.
inline std::size_t random_index(std::size_t count, std::mt19937_64& random) { return random() % count; }

}  // namespace assay::smc
