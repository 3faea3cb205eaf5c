#pragma once

#include <gtest/gtest.h>

#include "kernel/numeric/solver.h"
#include "tests/kernel/numeric/exact_oracle.h"
#include "tests/support/seeds.h"

/// Calls the numerical engine on text, and compares its bounds with exact values.
namespace assay::test {

struct SolveSettings {
  std::string file_name = "m.prism";  ///< Its ending selects the language.
  double relative = 1e-6;             ///< The goal for the half-width.
  unsigned threads = 1;
  std::uint64_t memory = 1U << 30U;
  std::optional<std::uint32_t> horizon;
  bool has_uniform_scheduler = false;
  double max_work = 2e9;  ///< A test that would never end fails instead.
};

numeric::Problem problem_of(const std::string& model, const std::string& properties,
                            const SolveSettings& settings = {});
std::vector<numeric::Solution> solve_problem(const numeric::Problem& problem, const SolveSettings& settings);

/// Returns a solution for each property. They share one state space.
std::vector<numeric::Solution> solve_all(const std::string& model, const std::string& properties,
                                         const SolveSettings& settings = {});

/// Whether the bounds contain the value, and have at most that relative half-width.
testing::AssertionResult encloses(const numeric::Bounds& bounds, const Exact& exact, double relative = 1e-6);
/// The same for a solution, which must also be final.
testing::AssertionResult encloses(const numeric::Solution& solution, const Exact& exact,
                                  double relative = 1e-6);

/// Expects the exact value in the first state. The bounds must also be close, unless the model is stiff and
/// has choices: the rounding errors of 1e15 steps may then leave nothing of the precision.
void expect_value(const ExplicitModel& model, const std::string& query, const Exact& exact);
/// Asks the query alone, so that the engine explores no more than it needs, and then in every state by a
/// filter.
void expect_values(const ExplicitModel& model, const std::string& query, const ExactValues& exact);

}  // namespace assay::test
