// Compares time bounds in continuous time with a matrix exponential of 512 bits, and with closed forms.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/kernel/numeric/solving.h"

namespace assay::test {
namespace {

constexpr mp_bitcnt_t precision = 512;
using Matrix = std::vector<std::vector<mpf_class>>;

Matrix zeros(std::size_t size) { return {size, std::vector(size, mpf_class(0, precision))}; }

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result = zeros(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < a.size(); ++k) {
      for (std::size_t j = 0; j < a.size() && a[i][k] != 0; ++j) result[i][j] += a[i][k] * b[k][j];
    }
  }
  return result;
}

/// Scaling and squaring, with a Taylor polynomial in Horner's form.
Matrix exponential(Matrix matrix, double time) {
  constexpr int squarings = 40;
  for (auto& row : matrix) {
    for (mpf_class& entry : row) entry *= std::ldexp(time, -squarings);
  }
  Matrix result = zeros(matrix.size());
  for (int order = 20; order > 0; --order) {
    result = product(matrix, result);
    for (std::size_t i = 0; i < result.size(); ++i) {
      for (mpf_class& entry : result[i]) entry /= order;
      result[i][i] += 1;
    }
  }
  for (int i = 0; i < squarings; ++i) result = product(result, result);
  return result;
}

/// The transient behaviour of a chain, in which runs stop in some states. It may have immediate states.
class Transient {
 public:
  Transient(const ExactChain& chain, const StateSet& stops)
      : size_(chain.model().size()), generator_(zeros(size_ + 1)) {
    const auto& states = chain.model().states;
    StateSet is_passed;
    for (unsigned state = 0; state < size_; ++state)
      is_passed.push_back(states[state].duration == 0 && !stops[state]);
    for (unsigned state = 0; state < size_; ++state) {
      StateSet only(size_);
      only[state] = !is_passed[state];
      arrivals_.push_back(chain.until(is_passed, only));
    }
    instant_rewards_ = chain.reward_until(!is_passed);
    for (unsigned state = 0; state < size_; ++state) {
      if (is_passed[state] || stops[state]) continue;
      const Rational rate = 1 / states[state].duration;
      std::vector<Rational> row(size_ + 1);
      row[state] = -rate;
      // The last column holds the rate of the reward, so that of the exponential holds its integral.
      row[size_] = states[state].reward + rate * states[state].choices[0].reward;
      for (const auto& [target, probability] : states[state].choices[0].successors) {
        for (unsigned end = 0; end < size_; ++end)
          row[end] += rate * probability * arrivals_[end][target].value;
        row[size_] += rate * probability * instant_rewards_[target].value;
      }
      std::ranges::copy(row, generator_[state].begin());
    }
  }

  /// The expected payoff of the state at that time, and if `earns_rewards` the rewards until then.
  ExactValues value_at(double time, const ExactValues& payoffs, bool earns_rewards = false) const {
    const Matrix flow = exponential(generator_, time);
    ExactValues values = earns_rewards ? instant_rewards_ : ExactValues(size_);
    for (unsigned from = 0; from < size_; ++from) {
      mpf_class sum(earns_rewards ? flow[from][size_] : mpf_class(0), precision);
      for (unsigned to = 0; to < size_; ++to) sum += flow[from][to] * mpf_class(payoffs[to].value, precision);
      // Rounding to fewer bits than are correct restores a value such as exactly 1.
      const mpf_class scale(0x1p300, precision);
      const Rational rounded = Rational(mpf_class(floor(sum * scale + 0.5), precision)) / Rational(scale);
      for (unsigned start = 0; start < size_; ++start)
        values[start].value += arrivals_[from][start].value * rounded;
    }
    return values;
  }

 private:
  unsigned size_;
  Matrix generator_;
  std::vector<ExactValues>
      arrivals_;  // For each state, the probability that it is the first not to be passed.
  ExactValues instant_rewards_;
};

ExactValues until_within(const ExactChain& chain, double time) {
  const ExplicitModel& model = chain.model();
  StateSet stops;
  for (unsigned state = 0; state < model.size(); ++state) stops.push_back(model.b[state] || !model.a[state]);
  return Transient(chain, stops).value_at(time, indicator(model.b));
}

TEST(ContinuousTime, RandomChainsHaveTheValuesOfTheMatrixExponential) {
  for (unsigned seed = 0; seed < seeds(30); ++seed) {
    const bool is_automaton = seed % 3 == 2;
    const ExplicitModel model =
        random_explicit_model(seed, {.type = is_automaton ? ModelType::Ma : ModelType::Ctmc,
                                     .states_with_choices = 0,
                                     .is_stiff = seed % 4 == 3});
    const ExactChain chain = all_chains(model).front();
    const double time = std::array{0.5, 2.0, 0.0, 0.0009765625, 6.0}.at(seed % 5);
    const char* const optimum = is_automaton ? "max" : "";
    const ExactValues within = until_within(chain, time);
    expect_values(model, fmt::format("P{}=? [ a U<={} b ]", optimum, time), within);
    const Transient free(chain, StateSet(model.size()));
    expect_values(model, fmt::format("R{}=? [ C<={} ]", optimum, time),
                  free.value_at(time, ExactValues(model.size()), true));
    expect_values(model, fmt::format("R{}=? [ I={} ]", optimum, time),
                  free.value_at(time, state_rewards(model)));
    const Transient staying(chain, !model.a);
    expect_values(model, fmt::format("P{}=? [ G<={} a ]", optimum, time),
                  staying.value_at(time, indicator(model.a)));
    const auto after_staying = [&](ExactValues values) {
      for (unsigned state = 0; state < model.size(); ++state) values[state].value *= model.a[state] ? 1 : 0;
      return staying.value_at(0.75, values);
    };
    expect_values(model, fmt::format("P{}=? [ a U[0.75,{}] b ]", optimum, 0.75 + time),
                  after_staying(within));
    expect_values(model, fmt::format("P{}=? [ a U>=0.75 b ]", optimum),
                  after_staying(chain.until(model.a, model.b)));
    ASSERT_FALSE(HasFailure()) << "seed " << seed << '\n' << model.prism;
  }
}

TEST(ContinuousTime, NoMemorylessSchedulerBeatsAnOptimum) {
  for (unsigned seed = 0; seed < seeds(12); ++seed) {
    const ExplicitModel model = random_explicit_model(seed, {.type = ModelType::Ma});
    SCOPED_TRACE(model.prism);
    const auto optima =
        solve_all(model.prism, "Pmin=? [ a U<=1.5 b ]; Pmax=? [ a U<=1.5 b ]", {.relative = 1e-3});
    for (const numeric::Solution& solution : optima) EXPECT_TRUE(solution.is_final) << solution.obstacle;
    for (const ExactChain& chain : all_chains(model)) {
      const Rational value = until_within(chain, 1.5)[0].value;
      EXPECT_LE(optima[0].bounds.lower, value);
      EXPECT_GE(optima[1].bounds.upper, value);
    }
  }
}

// After a delay of rate 1, a scheduler may toss a coin, or wait for a sure success of rate 2. Waiting is
// better while more than ln(2)/2 of the time is left.
TEST(ContinuousTime, AnOptimalSchedulerWatchesTheClock) {
  const std::string model =
      "ma module m s : [0..4]; <> s=0 -> 1 : (s'=1); [] s=1 -> 0.5 : (s'=3) + 0.5 : (s'=4); [] s=1 -> "
      "(s'=2); "
      "<> s=2 -> 2 : (s'=3); endmodule";
  const double turn = 1 - std::numbers::ln2 / 2;
  const auto tossing = [](double from, double to) { return (std::exp(-from) - std::exp(-to)) / 2; };
  const auto waiting = [&](double from, double to) {
    return 2 * tossing(from, to) - std::exp(to - 2) + std::exp(from - 2);
  };
  const auto optima = solve_all(model, "Pmin=? [ F<=1 s=3 ]; Pmax=? [ F<=1 s=3 ]", {.relative = 1e-4});
  EXPECT_TRUE(encloses(optima[0], {tossing(0, turn) + waiting(turn, 1)}, 1e-4));
  EXPECT_TRUE(encloses(optima[1], {waiting(0, turn) + tossing(turn, 1)}, 1e-4));
}

TEST(ContinuousTime, APoissonProcessHasItsTailsAndItsMean) {
  const std::string model = "ctmc module m n : int; [] true -> 4 : (n'=n+1); endmodule";
  for (const auto& [time, count] : {std::pair{1, 3U}, {1, 25U}, {1, 60U}, {500, 2100U}}) {
    mpf_class term(1, 2 * precision);
    mpf_class tail(0, 2 * precision);
    mpf_class all(0, 2 * precision);
    for (unsigned k = 0; k < 5000; term = term * (4 * time) / ++k) {
      all += term;
      if (k >= count) tail += term;
    }
    const std::string query = fmt::format("P=? [ F<={} n>={} ]", time, count);
    EXPECT_TRUE(encloses(solve_all(model, query).at(0), {Rational(tail) / Rational(all)})) << query;
  }
  const std::string capped =
      "ctmc module m n : [0..500]; [] n<500 -> 4 : (n'=n+1); endmodule rewards true : n; endrewards";
  const auto means = solve_all(capped, "R=? [ I=3 ]; R=? [ C<=3 ]");
  EXPECT_TRUE(encloses(means[0], {12}));
  EXPECT_TRUE(encloses(means[1], {18}));
}

}  // namespace
}  // namespace assay::test
