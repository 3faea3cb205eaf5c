#pragma once

#include <functional>

#include "tests/kernel/numeric/explicit_model.h"

/// Computes the values of queries in rational arithmetic, by the methods of a textbook: Gaussian elimination
/// for a chain, and trying every memoryless scheduler for an optimum. It shares no code with assay.
namespace assay::test {

/// A rational number that is not negative, or infinity.
struct Exact {
  Rational value;
  bool is_infinite = false;

  bool operator<(const Exact& other) const {
    return !is_infinite && (other.is_infinite || value < other.value);
  }
};
/// Indexed by state.
using ExactValues = std::vector<Exact>;

ExactValues indicator(const StateSet& set);
ExactValues one_minus(ExactValues probabilities);
ExactValues state_rewards(const ExplicitModel& model);
StateSet reachable_from(const ExplicitModel& model, unsigned start);

/// A model under a memoryless scheduler. Each query returns its value in each state.
class ExactChain {
 public:
  ExactChain(const ExplicitModel& model, const std::vector<unsigned>& choices);

  const ExplicitModel& model() const { return chain_; }
  ExactValues until(const StateSet& stay, const StateSet& goal) const;
  /// The probability of visiting `often` again and again, and of staying in `finally` from some time on.
  ExactValues recurrence(const StateSet& often, const StateSet& finally) const;
  /// The reward up to a goal state, plus the payoff of that state if there are payoffs.
  ExactValues reward_until(const StateSet& goal, const ExactValues& payoffs = {}) const;
  ExactValues total_reward() const;
  ExactValues long_run_reward() const;
  ExactValues long_run_share(const StateSet& set) const;

 private:
  using Rationals = std::vector<Rational>;

  bool may_reach(unsigned state, const StateSet& set) const;
  Rationals step_rewards() const;
  ExactValues solve(const StateSet& is_unknown, Rationals constants) const;
  ExactValues long_run_average(const Rationals& incomes) const;

  ExplicitModel chain_;
  std::vector<StateSet> reachable_;  // Indexed by the state of departure.
  StateSet is_recurrent_;
};

/// Returns the model under each of its memoryless schedulers.
std::vector<ExactChain> all_chains(const ExplicitModel& model);

/// This is the true optimum only for a query that has a memoryless optimal scheduler.
ExactValues optimum(const std::vector<ExactChain>& chains, bool is_maximum,
                    const std::function<ExactValues(const ExactChain&)>& query);

/// Backward induction in discrete time.
struct StepBack {
  unsigned steps = 1;
  bool is_maximum = false;
  StateSet stay, goal;  ///< If given, a goal state gets the value 1, and any other outside `stay` gets 0.
  bool earns_rewards = false;
};
ExactValues step_back(const ExplicitModel& model, ExactValues values, const StepBack& rule);

}  // namespace assay::test
