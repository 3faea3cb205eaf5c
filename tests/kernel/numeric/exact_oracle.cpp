#include "tests/kernel/numeric/exact_oracle.h"

#include <algorithm>

namespace assay::test {

ExactValues indicator(const StateSet& set) {
  ExactValues values;
  for (const bool is_member : set) values.push_back({is_member ? 1 : 0});
  return values;
}

ExactValues one_minus(ExactValues probabilities) {
  for (Exact& probability : probabilities) probability.value = 1 - probability.value;
  return probabilities;
}

ExactValues state_rewards(const ExplicitModel& model) {
  ExactValues values;
  for (const auto& state : model.states) values.push_back({state.reward});
  return values;
}

namespace {

StateSet reachable_through(const ExplicitModel& model, unsigned start, const StateSet& passable) {
  StateSet reached(model.size());
  for (std::vector pending{start}; !pending.empty();) {
    const unsigned state = pending.back();
    pending.pop_back();
    if (reached[state]) continue;
    reached[state] = true;
    if (!passable[state]) continue;
    for (const auto& choice : model.states[state].choices) {
      for (const auto& [target, probability] : choice.successors) pending.push_back(target);
    }
  }
  return reached;
}

bool intersect(const StateSet& one, const StateSet& other) {
  for (std::size_t state = 0; state < one.size(); ++state) {
    if (one[state] && other[state]) return true;
  }
  return false;
}

StateSet where(unsigned size, const std::function<bool(unsigned)>& holds) {
  StateSet set;
  for (unsigned state = 0; state < size; ++state) set.push_back(holds(state));
  return set;
}

}  // namespace

StateSet reachable_from(const ExplicitModel& model, unsigned start) {
  return reachable_through(model, start, StateSet(model.size(), true));
}

ExactChain::ExactChain(const ExplicitModel& model, const std::vector<unsigned>& choices) : chain_(model) {
  for (unsigned state = 0; state < model.size(); ++state)
    chain_.states[state].choices = {model.states[state].choices[choices[state]]};
  for (unsigned state = 0; state < model.size(); ++state) reachable_.push_back(reachable_from(chain_, state));
  is_recurrent_ = where(model.size(), [&](unsigned state) {
    return !may_reach(state, where(model.size(), [&](unsigned other) { return !reachable_[other][state]; }));
  });
}

bool ExactChain::may_reach(unsigned state, const StateSet& set) const {
  return intersect(reachable_[state], set);
}

ExactChain::Rationals ExactChain::step_rewards() const {
  Rationals rewards;
  for (const auto& state : chain_.states)
    rewards.emplace_back(state.reward * state.duration + state.choices[0].reward);
  return rewards;
}

/// Solves x = constants + P x in the unknown states, where each of the others has its constant as its value.
/// A run must leave the unknown states with probability 1, and then no pivot is 0.
ExactValues ExactChain::solve(const StateSet& is_unknown, Rationals constants) const {
  const unsigned size = chain_.size();
  std::vector<Distribution> rows(size);
  for (unsigned state = 0; state < size; ++state) {
    if (is_unknown[state]) rows[state] = chain_.states[state].choices[0].successors;
  }
  for (unsigned pivot = 0; pivot < size; ++pivot) {
    if (const auto loop = rows[pivot].extract(pivot)) {
      for (auto& [target, factor] : rows[pivot]) factor /= 1 - loop.mapped();
      constants[pivot] /= 1 - loop.mapped();
    }
    for (unsigned later = pivot + 1; later < size; ++later) {
      const auto entry = rows[later].extract(pivot);
      if (!entry) continue;
      for (const auto& [target, factor] : rows[pivot]) rows[later][target] += entry.mapped() * factor;
      constants[later] += entry.mapped() * constants[pivot];
    }
  }
  ExactValues values(size);
  for (unsigned state = size; state-- > 0;) {
    values[state].value = constants[state];
    for (const auto& [target, factor] : rows[state]) values[state].value += factor * values[target].value;
  }
  return values;
}

ExactValues ExactChain::until(const StateSet& stay, const StateSet& goal) const {
  const auto is_open = [&](unsigned state) {
    return !goal[state] && intersect(reachable_through(chain_, state, stay), goal);
  };
  Rationals constants;
  for (const bool is_goal : goal) constants.emplace_back(is_goal ? 1 : 0);
  return solve(where(chain_.size(), is_open), constants);
}

ExactValues ExactChain::recurrence(const StateSet& often, const StateSet& finally) const {
  const auto accepts = [&](unsigned state) {
    return is_recurrent_[state] && may_reach(state, often) && !may_reach(state, !finally);
  };
  return until(StateSet(chain_.size(), true), where(chain_.size(), accepts));
}

ExactValues ExactChain::reward_until(const StateSet& goal, const ExactValues& payoffs) const {
  const unsigned size = chain_.size();
  const StateSet is_lost = where(size, [&](unsigned state) {
    return goal[state] ? !payoffs.empty() && payoffs[state].is_infinite : !may_reach(state, goal);
  });
  const StateSet is_infinite = where(
      size, [&](unsigned state) { return intersect(reachable_through(chain_, state, !goal), is_lost); });
  Rationals constants = step_rewards();
  for (unsigned state = 0; state < size; ++state) {
    if (goal[state]) constants[state] = payoffs.empty() ? 0 : payoffs[state].value;
  }
  ExactValues values =
      solve(where(size, [&](unsigned state) { return !goal[state] && !is_infinite[state]; }), constants);
  for (unsigned state = 0; state < size; ++state) values[state].is_infinite = is_infinite[state];
  return values;
}

ExactValues ExactChain::total_reward() const {
  const Rationals rewards = step_rewards();
  const StateSet earns = where(chain_.size(), [&](unsigned state) { return rewards[state] > 0; });
  ExactValues payoffs;
  for (unsigned state = 0; state < chain_.size(); ++state) payoffs.push_back({0, may_reach(state, earns)});
  return reward_until(is_recurrent_, payoffs);
}

/// The average in a bottom component is the income between two visits to its first state, divided by the
/// time.
ExactValues ExactChain::long_run_average(const Rationals& incomes) const {
  const unsigned size = chain_.size();
  Rationals durations;
  for (const auto& state : chain_.states) durations.push_back(state.duration);
  Rationals averages(size);
  for (unsigned state = 0; state < size; ++state) {
    if (!is_recurrent_[state]) continue;
    StateSet others = reachable_[state];
    unsigned first = 0;
    while (!others[first]) ++first;
    others[first] = false;
    const auto per_cycle = [&](Rationals amounts) {
      Rational sum = std::exchange(amounts[first], 0);
      const ExactValues rest = solve(others, amounts);
      for (const auto& [target, probability] : chain_.states[first].choices[0].successors)
        sum += probability * rest[target].value;
      return sum;
    };
    averages[state] = state == first ? per_cycle(incomes) / per_cycle(durations) : averages[first];
  }
  return solve(!is_recurrent_, averages);
}

ExactValues ExactChain::long_run_reward() const { return long_run_average(step_rewards()); }

ExactValues ExactChain::long_run_share(const StateSet& set) const {
  Rationals times;
  for (unsigned state = 0; state < chain_.size(); ++state)
    times.push_back(set[state] ? chain_.states[state].duration : 0);
  return long_run_average(times);
}

std::vector<ExactChain> all_chains(const ExplicitModel& model) {
  std::vector<ExactChain> chains;
  for (std::vector<unsigned> choices(model.size());;) {
    chains.emplace_back(model, choices);
    unsigned state = 0;
    for (; state < model.size() && ++choices[state] == model.states[state].choices.size(); ++state)
      choices[state] = 0;
    if (state == model.size()) return chains;
  }
}

ExactValues optimum(const std::vector<ExactChain>& chains, bool is_maximum,
                    const std::function<ExactValues(const ExactChain&)>& query) {
  ExactValues best;
  for (const ExactChain& chain : chains) {
    const ExactValues values = query(chain);
    if (best.empty()) best = values;
    for (std::size_t state = 0; state < best.size(); ++state)
      best[state] = is_maximum ? std::max(best[state], values[state]) : std::min(best[state], values[state]);
  }
  return best;
}

ExactValues step_back(const ExplicitModel& model, ExactValues values, const StepBack& rule) {
  for (unsigned step = 0; step < rule.steps; ++step) {
    ExactValues earlier;
    for (const auto& state : model.states) {
      std::vector<Rational> sums;
      for (const auto& choice : state.choices) {
        Rational& sum = sums.emplace_back(rule.earns_rewards ? state.reward + choice.reward : Rational());
        for (const auto& [target, probability] : choice.successors) sum += probability * values[target].value;
      }
      Rational best = rule.is_maximum ? *std::ranges::max_element(sums) : *std::ranges::min_element(sums);
      if (!rule.stay.empty() && !rule.stay[earlier.size()]) best = 0;
      if (!rule.goal.empty() && rule.goal[earlier.size()]) best = 1;
      earlier.push_back({best});
    }
    values = std::move(earlier);
  }
  return values;
}

}  // namespace assay::test
