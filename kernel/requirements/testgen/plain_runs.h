#pragma once

#include "kernel/requirements/reachability/guided_search.h"

/// Looks for a goal by ordinary Monte Carlo simulation, with the compiled simulators.
namespace assay::testgen {

/// An unguided random run, identified by its number among the runs of a seed.
struct PlainRun {
  std::uint64_t number;
  std::uint32_t steps;
};

/// Simulates about that many steps in total with the simulators of `check`, and returns the first run in
/// which the condition holds. The result is reproducible from the seed. The search space must have no
/// drivers.
std::optional<PlainRun> find_plain_run(const ir::Model& model, const reachability::SearchSpace& space,
                                       ir::ExprId condition, std::uint64_t seed, double steps,
                                       const smt::SolverBudget& solver_budget);

}  // namespace assay::testgen
