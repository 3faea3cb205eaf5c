// Tests each method for the equations of a component by itself, because the engine chooses between them.

#include "kernel/numeric/algorithms/optimistic_value_iteration.h"
#include "kernel/numeric/algorithms/policy_iteration.h"
#include "tests/kernel/numeric/solving.h"

namespace assay::test {
namespace {

using numeric::BellmanSystem;
using numeric::Bounds;

/// Adds a goal state. Each choice gets the chance `leak` to go there, and its self-loop leads there too.
ExplicitModel with_exit(ExplicitModel model, const Rational& leak) {
  const unsigned exit = model.size();
  for (unsigned state = 0; state < exit; ++state) {
    for (auto& choice : model.states[state].choices) {
      for (auto& [target, probability] : choice.successors) probability *= 1 - leak;
      choice.successors[exit] = leak + choice.successors[state];
      choice.successors.erase(state);
    }
  }
  model.states.push_back({{{{{exit, 1}}}}});
  return model;
}

BellmanSystem equations_of(const ExplicitModel& model, bool is_maximum, numeric::Budget& budget) {
  BellmanSystem system{numeric::SparseMatrix(budget, 32 * numeric::unit_roundoff), budget.vector<Bounds>(),
                       budget.vector<double>(), is_maximum};
  const unsigned exit = model.size() - 1;
  for (unsigned state = 0; state < exit; ++state) {
    for (const auto& choice : model.states[state].choices) {
      for (const auto& [target, probability] : choice.successors) {
        if (target != exit) system.matrix.add_entry(target, probability.get_d());
      }
      system.matrix.end_row();
      system.constants.push_back(
          Bounds::exactly(Rational(model.states[state].reward + choice.reward).get_d()));
      system.exits.push_back(choice.successors.at(exit).get_d());
    }
    system.matrix.end_group(state);
  }
  return system;
}

using Method = std::function<std::optional<numeric::Vector<Bounds>>(const BellmanSystem&, numeric::Budget&)>;

void expect_exact_solutions(unsigned states_with_choices, const Rational& leak, const Method& method) {
  for (unsigned seed = 0; seed < seeds(4); ++seed) {
    const ModelShape shape{ModelType::Mdp, 36, states_with_choices, seed % 2 == 1, true};
    const ExplicitModel model = with_exit(random_explicit_model(seed, shape), leak);
    StateSet is_exit(model.size());
    is_exit.back() = true;
    for (const bool is_maximum : {false, true}) {
      const ExactValues exact = optimum(all_chains(model), is_maximum,
                                        [&](const ExactChain& chain) { return chain.reward_until(is_exit); });
      ThreadTeam team(1);
      const std::atomic<bool> cancelled = false;
      numeric::Budget budget(team, cancelled, 1U << 28U);
      const auto values = method(equations_of(model, is_maximum, budget), budget);
      ASSERT_TRUE(values.has_value()) << "seed " << seed;
      for (std::size_t state = 0; state < values->size(); ++state)
        ASSERT_TRUE(encloses((*values)[state], exact[state])) << "seed " << seed << ", state " << state;
    }
  }
}

std::optional<numeric::Vector<Bounds>> by_policy_iteration(const BellmanSystem& system,
                                                           numeric::Budget& budget) {
  return solve_by_policy_iteration(system, std::vector<Bounds>(system.matrix.state_count()), 1e9, budget);
}

TEST(BellmanEquations, AreSolvedByOptimisticValueIteration) {
  expect_exact_solutions(2, Rational(1, 500), [](const BellmanSystem& system, numeric::Budget& budget) {
    numeric::OptimisticValueIteration iteration(system, budget);
    const bool is_proved = iteration.run(1e9);
    return is_proved ? std::optional(std::move(iteration).result()) : std::nullopt;
  });
}

TEST(BellmanEquations, AreSolvedByStateEliminationHoweverSlowlyTheChainLeaves) {
  expect_exact_solutions(0, Rational("1/1000000000000000000000000000000"), by_policy_iteration);
}

TEST(BellmanEquations, AreSolvedByPolicyIteration) {
  expect_exact_solutions(3, Rational(1, 100'000), by_policy_iteration);
}

}  // namespace
}  // namespace assay::test
