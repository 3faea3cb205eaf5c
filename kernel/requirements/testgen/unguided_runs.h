#pragma once

#include "kernel/requirements/reachability/guided_search.h"

/// Looks for a test goal by ordinary Monte Carlo simulation, with the compiled simulators. These runs are
/// *unguided*: they follow the model's own distributions, unlike those of GuidedSearch.
namespace assay::testgen {

/// An unguided random run, identified by its number among the runs of a seed.
struct UnguidedRun {
  std::uint64_t number;
  std::uint32_t steps;
};

/// Simulates about that many steps in total with the simulators of `check`, and returns the first run in
/// which the condition holds. The result is reproducible from the seed. `space.drivers` must be empty,
/// because these runs cannot follow prescribed inputs.
std::optional<UnguidedRun> find_unguided_run(const ir::Model& model, const reachability::SearchSpace& space,
                                             ir::ExprId condition, std::uint64_t seed, double steps,
                                             const smt::SolverBudget& solver_budget);

}  // namespace assay::testgen
