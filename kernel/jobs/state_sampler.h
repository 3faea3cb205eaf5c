#pragma once

#include <random>
#include <span>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::jobs {

/// Makes up values for variables, near those at which some expressions change their minds.
class StateSampler {
 public:
  StateSampler(const ir::Model& model, std::span<const ir::VarId> variables,
               std::vector<ir::ExprId> expressions);

  /// Gives one of the variables another value within its range, or by chance the same.
  /// `state` has a value for each, in their order.
  void change(ir::State& state, std::mt19937_64& random) const;

 private:
  const ir::Model& model_;
  std::span<const ir::VarId> variables_;
  std::vector<std::vector<ir::Value>> landmarks_;  // By variable.
};

/// Unlike the standard distributions, it picks the same on every machine.
inline std::size_t pick_below(std::size_t count, std::mt19937_64& random) { return random() % count; }

}  // namespace assay::jobs
