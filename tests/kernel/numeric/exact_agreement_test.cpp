// Compares the numerical engine with rational arithmetic on random models.

#include <fmt/format.h>

#include <algorithm>

#include "kernel/numeric/exact_verdict.h"
#include "tests/kernel/numeric/solving.h"

namespace assay::test {
namespace {

/// A random model, and the direction in which to optimise.
struct Trial {
  const ExplicitModel& model;
  const std::vector<ExactChain>& chains;
  bool is_maximum;

  /// Replaces each # in the query by "min", "max" or nothing.
  std::string text(std::string query) const {
    const char* const direction = is_maximum ? "max" : "min";
    for (std::size_t at = query.find('#'); at != std::string::npos; at = query.find('#'))
      query.replace(at, 1, model.is_nondeterministic() ? direction : "");
    return query;
  }
  ExactValues best(const std::function<ExactValues(const ExactChain&)>& query) const {
    return optimum(chains, is_maximum, query);
  }
  ExactValues until(const StateSet& stay, const StateSet& goal) const {
    return best([&](const ExactChain& chain) { return chain.until(stay, goal); });
  }
  StateSet all() const { return !StateSet(model.size()); }
  Trial opposite() const { return {model, chains, !is_maximum}; }
  void expect(const std::string& query, const ExactValues& exact) const {
    expect_values(model, text(query), exact);
  }
  void expect_at_start(const std::string& query, const Exact& exact) const {
    expect_value(model, text(query), exact);
  }
};

StateSet where(const ExactValues& values, const std::function<bool(const Exact&)>& holds) {
  StateSet set;
  for (const Exact& value : values) set.push_back(holds(value));
  return set;
}

/// Returns a number with a bit for each reachable state of the set.
unsigned bits_of(const ExplicitModel& model, const StateSet& set) {
  const StateSet is_reachable = reachable_from(model, 0);
  unsigned bits = 0;
  for (unsigned state = 0; state < model.size(); ++state)
    bits |= set[state] && is_reachable[state] ? 1U << state : 0;
  return bits;
}

class RandomModels : public testing::TestWithParam<ModelType> {
 protected:
  /// Stops at the first model that fails, so that the report stays short.
  static void try_models(unsigned count, const std::function<ModelShape(unsigned)>& shape_for,
                         const std::function<void(const Trial&)>& check) {
    for (unsigned seed = 0; seed < seeds(count); ++seed) {
      const ExplicitModel model = random_explicit_model(seed, shape_for(seed));
      const std::vector<ExactChain> chains = all_chains(model);
      check({model, chains, true});
      if (model.is_nondeterministic()) check({model, chains, false});
      ASSERT_FALSE(HasFailure()) << "seed " << seed << '\n' << model.prism;
    }
  }

  static void try_small_models(bool may_stop_time, const std::function<void(const Trial&)>& check) {
    const auto shape_for = [&](unsigned seed) {
      return ModelShape{.type = GetParam(),
                        .states = 4 + seed % 3 * 2,
                        .is_stiff = seed % 4 == 3,
                        .may_stop_time = may_stop_time && seed % 5 < 2};
    };
    try_models(24, shape_for, check);
  }
};

void expect_reachability(const Trial& trial) {
  const ExplicitModel& model = trial.model;
  trial.expect("P#=? [ a U b ]", trial.until(model.a, model.b));
  trial.expect("P#=? [ G a ]", one_minus(trial.opposite().until(trial.all(), !model.a)));
}

void expect_rewards(const Trial& trial) {
  trial.expect("R#=? [ F b ]",
               trial.best([&](const ExactChain& chain) { return chain.reward_until(trial.model.b); }));
  trial.expect("R#=? [ C ]", trial.best(&ExactChain::total_reward));
}

void expect_long_run(const Trial& trial) {
  trial.expect("R#=? [ S ]", trial.best(&ExactChain::long_run_reward));
  trial.expect("S#=? [ c ]",
               trial.best([&](const ExactChain& chain) { return chain.long_run_share(trial.model.c); }));
}

TEST_P(RandomModels, HaveTheExactProbabilitiesOfReaching) { try_small_models(true, expect_reachability); }
TEST_P(RandomModels, HaveTheExactRewards) { try_small_models(true, expect_rewards); }
TEST_P(RandomModels, HaveTheExactLongRunAverages) { try_small_models(false, expect_long_run); }

// Iteration solves the mild ones, and elimination takes over for the stiff ones.
TEST_P(RandomModels, WithLargeComponentsHaveTheExactValues) {
  const auto shape_for = [](unsigned seed) {
    return ModelShape{.type = GetParam(),
                      .states = 40,
                      .states_with_choices = 2,
                      .is_stiff = seed % 2 == 1,
                      .is_ring = true};
  };
  try_models(4, shape_for, [](const Trial& trial) {
    expect_reachability(trial);
    expect_rewards(trial);
    expect_long_run(trial);
  });
}

// These are parity conditions, so a memoryless scheduler is optimal.
TEST_P(RandomModels, HaveTheExactProbabilitiesOfRecurrence) {
  try_small_models(true, [](const Trial& trial) {
    const auto recurrence = [&](const StateSet& often, const StateSet& finally) {
      return trial.best([&](const ExactChain& chain) { return chain.recurrence(often, finally); });
    };
    trial.expect("P#=? [ G F b ]", recurrence(trial.model.b, trial.all()));
    trial.expect("P#=? [ F G a ]", recurrence(trial.all(), trial.model.a));
    trial.expect("P#=? [ (G F c) & (F G a) ]", recurrence(trial.model.c, trial.model.a));
  });
}

TEST_P(RandomModels, HaveTheExactRewardsUntilOneGoalFollowsAnother) {
  try_small_models(true, [](const Trial& trial) {
    const ExactValues rest =
        trial.best([&](const ExactChain& chain) { return chain.reward_until(trial.model.c); });
    trial.expect("R#=? [ F (b & (F c)) ]", trial.best([&](const ExactChain& chain) {
      return chain.reward_until(trial.model.b, rest);
    }));
  });
}

// A threshold must hold under every scheduler, so a lower one is about the minimum.
TEST_P(RandomModels, HaveTheExactVerdictsOnZeroAndOne) {
  try_small_models(true, [](const Trial& trial) {
    const auto expect_verdicts = [&](const char* path, const ExactValues& least, const ExactValues& most) {
      const auto expect = [&](const char* threshold, const StateSet& holds) {
        const std::string query = fmt::format("P{} [ {} ]", threshold, path);
        EXPECT_EQ(solve_all(trial.model.prism, query).at(0).holds, std::optional<bool>(holds[0])) << query;
        trial.expect_at_start(fmt::format("filter(sum, pow(2, state), {})", query),
                              {bits_of(trial.model, holds)});
      };
      expect(">0", where(least, [](const Exact& p) { return p.value > 0; }));
      expect(">=1", where(least, [](const Exact& p) { return p.value == 1; }));
      expect("<=0", where(most, [](const Exact& p) { return p.value == 0; }));
      expect("<1", where(most, [](const Exact& p) { return p.value < 1; }));
    };
    if (!trial.is_maximum) return;
    const ExplicitModel& model = trial.model;
    expect_verdicts("a U b", trial.opposite().until(model.a, model.b), trial.until(model.a, model.b));
    const auto often = [&](const ExactChain& chain) { return chain.recurrence(model.c, trial.all()); };
    expect_verdicts("G F c", trial.opposite().best(often), trial.best(often));
  });
}

// The threshold is the value itself if that is a short fraction, and otherwise the next one on either side.
TEST_P(RandomModels, HaveTheExactVerdictsInRationalArithmetic) {
  unsigned asked = 0;
  unsigned decided = 0;
  unsigned ties = 0;
  const auto check = [&](const Trial& trial) {
    const auto expect = [&](const std::string& query, const Exact& exact) {
      if (exact.is_infinite || exact.value > 1000) return;
      numeric::Problem problem = problem_of(trial.model.prism, trial.text(query));
      const bool is_short = exact.value.get_num() <= 10'000 && exact.value.get_den() <= 10'000;
      const mpz_class denominator = is_short ? exact.value.get_den() : mpz_class(9000 / (exact.value + 1));
      const mpz_class below(exact.value * denominator);
      for (const bool is_strict : {false, true}) {
        for (const mpz_class& numerator : {below, mpz_class(below + 1)}) {
          problem.questions[0].query.threshold = {numerator.get_d() / denominator.get_d(), true, is_strict};
          const auto verdict = exact_verdict(problem.model, problem.questions[0]);
          const int order = cmp(Rational(exact.value * denominator), Rational(numerator));
          ++asked;
          if (!verdict) continue;
          ++decided;
          ties += order == 0 && exact.value.get_den() > 1 ? 1 : 0;
          EXPECT_EQ(verdict->holds, is_strict ? order > 0 : order >= 0) << trial.text(query);
          EXPECT_TRUE(encloses(verdict->value, exact)) << trial.text(query);
        }
      }
    };
    const ExplicitModel& model = trial.model;
    expect("P#=? [ a U b ]", trial.until(model.a, model.b)[0]);
    expect("P#=? [ G a ]", one_minus(trial.opposite().until(trial.all(), !model.a))[0]);
    expect("R#=? [ F b ]",
           trial.best([&](const ExactChain& chain) { return chain.reward_until(model.b); })[0]);
    if (model.is_continuous()) return;
    const bool is_maximum = trial.is_maximum;
    expect("P#=? [ X b ]", step_back(model, indicator(model.b), {1, is_maximum})[0]);
    expect("P#=? [ a U<=3 b ]", step_back(model, indicator(model.b), {3, is_maximum, model.a, model.b})[0]);
    expect("R#=? [ C<=2 ]", step_back(model, ExactValues(model.size()), {2, is_maximum, {}, {}, true})[0]);
  };
  // The oracle reads a reward of 0.1 as a double.
  const auto shape_for = [](unsigned seed) {
    return ModelShape{.type = GetParam(), .states = 4 + seed % 3 * 2, .has_whole_rewards = true};
  };
  try_models(100, shape_for, check);
  if (GetParam() == ModelType::Ma) return;  // Only those without immediate moves get a verdict.
  EXPECT_GE(decided, asked / 4 * 3);
  EXPECT_GE(ties, 10U);
}

TEST_P(RandomModels, HaveTheExactValuesOfNestedQueriesAndFilters) {
  try_small_models(true, [](const Trial& trial) {
    const ExplicitModel& model = trial.model;
    const ExactValues inner = trial.until(model.a, model.b);
    const StateSet is_likely = where(inner, [](const Exact& p) { return p.value > 0.43217; });
    trial.expect("P#=? [ c U (P#=? [ a U b ]) > 0.43217 ]", trial.until(model.c, is_likely));

    const StateSet is_reachable = reachable_from(model, 0);
    ExactValues selected;
    Rational sum;
    int likely_count = 0;
    for (unsigned state = 0; state < model.size(); ++state) {
      if (!is_reachable[state] || (state > 0 && !model.c[state])) continue;
      selected.push_back(inner[state]);
      sum += inner[state].value;
      likely_count += is_likely[state] ? 1 : 0;
    }
    const auto expect = [&](const char* filter, const Exact& exact) {
      trial.expect_at_start(fmt::format("filter({}, c | state=0)", filter), exact);
    };
    expect("min, P#=? [ a U b ]", *std::ranges::min_element(selected, {}, &Exact::value));
    expect("max, P#=? [ a U b ]", *std::ranges::max_element(selected, {}, &Exact::value));
    expect("sum, P#=? [ a U b ]", {sum});
    expect("avg, P#=? [ a U b ]", {sum / selected.size()});
    expect("count, (P#=? [ a U b ]) > 0.43217", {likely_count});
  });
}

/// Expects that a part of the state space gives true bounds, however wide. Returns how many are narrow.
unsigned expect_bounds_from_part(const Trial& trial,
                                 const std::vector<std::pair<std::string, ExactValues>>& cases,
                                 double max_work) {
  std::string properties;
  for (const auto& [query, exact] : cases) properties += trial.text(query) + ";\n";
  const auto solutions = solve_all(with_memory_of_coins(trial.model), properties, {.max_work = max_work});
  unsigned narrow = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const numeric::Solution& solution = solutions[i];
    EXPECT_EQ(solution.error, "");
    EXPECT_TRUE(encloses(solution.bounds, cases[i].second[0], numeric::infinity))
        << trial.text(cases[i].first);
    narrow += solution.exploration != numeric::Exploration::Complete && solution.bounds.width() < 0.5 ? 1 : 0;
  }
  return narrow;
}

TEST_P(RandomModels, ThatAreTooLargeHaveTrueBounds) {
  const auto shape_for = [](unsigned) { return ModelShape{.type = GetParam(), .states = 8}; };
  try_models(1, shape_for, [](const Trial& trial) {
    const ExplicitModel& model = trial.model;
    const auto often = [&](const ExactChain& chain) { return chain.recurrence(model.c, trial.all()); };
    expect_bounds_from_part(trial,
                            {{"P#=? [ F b ]", trial.until(trial.all(), model.b)},
                             {"P#=? [ G a ]", one_minus(trial.opposite().until(trial.all(), !model.a))},
                             {"P#=? [ G F c ]", trial.best(often)},
                             {"R#=? [ C ]", trial.best(&ExactChain::total_reward)}},
                            2e8);
  });
}

INSTANTIATE_TEST_SUITE_P(Solved, RandomModels,
                         testing::Values(ModelType::Dtmc, ModelType::Ctmc, ModelType::Mdp, ModelType::Ma),
                         testing::PrintToStringParamName());

using RandomModelsWithSteps = RandomModels;

TEST_P(RandomModelsWithSteps, HaveTheExactValuesWithinStepBounds) {
  unsigned count = 0;
  try_small_models(false, [&](const Trial& trial) {
    const ExplicitModel& model = trial.model;
    const unsigned early = ++count % 3;
    const unsigned steps = count % 7;
    const bool is_maximum = trial.is_maximum;
    const ExactValues within = step_back(model, indicator(model.b), {steps, is_maximum, model.a, model.b});
    trial.expect(fmt::format("P#=? [ a U[{},{}] b ]", early, early + steps),
                 step_back(model, within, {early, is_maximum, model.a}));
    trial.expect(fmt::format("P#=? [ a U>={} b ]", steps),
                 step_back(model, trial.until(model.a, model.b), {steps, is_maximum, model.a}));
    const ExactValues always = step_back(model, indicator(model.a), {steps, is_maximum, model.a});
    trial.expect(fmt::format("P#=? [ G[{},{}] a ]", early, early + steps),
                 step_back(model, always, {early, is_maximum}));
    trial.expect(fmt::format("P#=? [ X (a U<={} b) ]", steps), step_back(model, within, {1, is_maximum}));
    trial.expect(fmt::format("R#=? [ I={} ]", steps),
                 step_back(model, state_rewards(model), {steps, is_maximum}));
    trial.expect(fmt::format("R#=? [ C<={} ]", steps),
                 step_back(model, ExactValues(model.size()),
                           {.steps = steps, .is_maximum = is_maximum, .earns_rewards = true}));
  });
}

TEST_P(RandomModelsWithSteps, ThatAreTooLargeHaveTrueBounds) {
  unsigned narrow = 0;
  const auto shape_for = [](unsigned) { return ModelShape{.type = GetParam()}; };
  try_models(8, shape_for, [&](const Trial& trial) {
    const ExplicitModel& model = trial.model;
    const bool is_maximum = trial.is_maximum;
    const ExactValues within = step_back(model, indicator(model.b), {11, is_maximum, model.a, model.b});
    const StepBack earning{.steps = 14, .is_maximum = is_maximum, .earns_rewards = true};
    narrow += expect_bounds_from_part(
        trial,
        {{"P#=? [ a U[3,14] b ]", step_back(model, within, {3, is_maximum, model.a})},
         {"P#=? [ X X (a U<=11 b) ]", step_back(model, within, {2, is_maximum})},
         {"P#=? [ G<=14 a ]", step_back(model, indicator(model.a), {14, is_maximum, model.a})},
         {"R#=? [ I=14 ]", step_back(model, state_rewards(model), {14, is_maximum})},
         {"R#=? [ C<=14 ]", step_back(model, ExactValues(model.size()), earning)}},
        5e6);
  });
  EXPECT_GT(narrow, 3);
}

/// Solves `a U goal` for one level of a bound on the cost. A choice that costs something leaves the level,
/// and then succeeds with the values that `after_paying` gives.
ExactValues until_on_level(const Trial& trial, StateSet goal,
                           const std::function<ExactValues(int)>& after_paying) {
  ExplicitModel level = trial.model;
  const unsigned won = level.size();
  for (auto& state : level.states) {
    for (auto& choice : state.choices) {
      const Rational cost = state.reward + choice.reward;
      if (cost == 0) continue;
      const ExactValues values = after_paying(static_cast<int>(cost.get_d()));
      Rational chance;
      for (const auto& [target, probability] : choice.successors)
        chance += probability * values[target].value;
      choice.successors = {{won, chance}, {won + 1, 1 - chance}};
      std::erase_if(choice.successors, [](const auto& entry) { return entry.second == 0; });
    }
  }
  for (const unsigned end : {won, won + 1}) {
    level.states.push_back({{{{{end, 1}}}}});
    level.a.push_back(false);
    goal.push_back(end == won);
  }
  return Trial{level, all_chains(level), trial.is_maximum}.until(level.a, goal);
}

using RandomModelsWithCosts = RandomModels;

TEST_P(RandomModelsWithCosts, HaveTheExactValuesWithinRewardBounds) {
  const auto shape_for = [](unsigned seed) {
    return ModelShape{.type = GetParam(), .states_with_choices = seed % 4, .has_whole_rewards = true};
  };
  try_models(24, shape_for, [](const Trial& trial) {
    const ExplicitModel& model = trial.model;
    std::vector<ExactValues> at_most;
    std::vector<ExactValues> at_least{trial.until(model.a, model.b)};
    for (int bound = 0; bound < 5; ++bound) {
      at_most.push_back(until_on_level(trial, model.b, [&](int cost) {
        return cost > bound ? ExactValues(model.size()) : at_most.at(static_cast<std::size_t>(bound - cost));
      }));
      at_least.push_back(until_on_level(trial, !trial.all(), [&](int cost) {
        return at_least.at(static_cast<std::size_t>(std::max(0, bound + 1 - cost)));
      }));
      trial.expect_at_start(fmt::format(R"(P#=? [ a U{{"r"}}<={} b ])", bound), at_most.back()[0]);
      trial.expect_at_start(fmt::format(R"(P#=? [ a U{{"r"}}<{} b ])", bound + 1), at_most.back()[0]);
      trial.expect_at_start(fmt::format(R"(P#=? [ a U{{"r"}}>{} b ])", bound), at_least.back()[0]);
    }
  });
}

// In a chain, the commands of a state may differ in cost, of which the oracle knows only the mean.
INSTANTIATE_TEST_SUITE_P(Solved, RandomModelsWithCosts, testing::Values(ModelType::Mdp),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Solved, RandomModelsWithSteps, testing::Values(ModelType::Dtmc, ModelType::Mdp),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace assay::test
