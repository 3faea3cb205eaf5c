#include "tests/calibration/trials.h"

#include <algorithm>
#include <cmath>

#include "kernel/smc/stats/distribution.h"
#include "tests/support/checking.h"

namespace assay::test {
namespace {

using smc::CheckJob;
using stats::Precision;
using Promise = Trial::Promise;

// Successes end sooner than failures, which would bias a tool that took runs as they finish.
constexpr const char* coin = R"(dtmc const double p = 0.3;
  module m s : [0..2]; [] s=0 -> p : (s'=1) + 1-p : (s'=2); [] s=2 -> 0.5 : true + 0.5 : (s'=2); endmodule
  rewards s=1 : 10; endrewards)";
constexpr const char* decay = R"(ctmc
  module m gone : bool; [] !gone -> 1 : (gone'=true); endmodule rewards !gone : 1; endrewards)";
constexpr const char* bet = R"(mdp
  module m s : [0..2]; [] s=0 -> 0.3 : (s'=1) + 0.7 : (s'=2); [] s=0 -> 0.1 : (s'=1) + 0.9 : (s'=2); endmodule)";
constexpr const char* queue = R"(ctmc const int N; const double load;
  module m n : [0..N] init 1; [] n<N -> load : (n'=n+1); [] n>0 -> 1 : (n'=n-1); endmodule)";

/// That the queue fills before it is empty.
double ruin(int places, double load) { return (1 / load - 1) / (std::pow(load, -places) - 1); }

bool lacks(const stats::Interval& interval, double truth) {
  return truth < interval.lower || truth > interval.upper;
}

auto misses(double truth) {
  return [truth](const smc::CheckJob& job) { return lacks(job.results().front().estimate.bounds, truth); };
}

bool is_refuted(const smc::CheckJob& job) { return job.results().front().holds == false; }

bool misses_approximately(const smc::CheckJob& job) {
  const std::optional<stats::Interval> interval = job.results().front().estimate.approximate;
  return interval && lacks(*interval, 1);
}

bool misses_a_point(const smc::CheckJob& job) {
  double time = 0;
  return std::ranges::any_of(job.results(), [&](const smc::QueryResult& finding) {
    return lacks(finding.estimate.bounds, 1 - std::exp(-(time += 0.25)));
  });
}

bool misses_the_distribution(const smc::CheckJob& job) {
  const smc::QueryState& query_state = job.query_states().front();
  const stats::EmpiricalDistribution found =
      estimate_distribution(query_state.plan, query_state.tally.statistics);
  const auto is_off_curve = [](const auto& step) {
    return lacks(step.bounds, 1 - std::exp(-step.values.upper));
  };
  const auto is_off = [](const auto& quantile) {
    return lacks(quantile.bounds, -std::log(1 - quantile.level));
  };
  return misses(1 - std::exp(-5))(job) || std::ranges::any_of(found.steps, is_off_curve) ||
         std::ranges::any_of(found.quantiles, is_off);
}

smc::CheckRequest ask(const char* model, const char* property, const stats::SamplingGoal& goal,
                      const std::string& constants = {}, methods::MethodOptions options = {}) {
  smc::CheckRequest request = request_for(model, property, constants);
  request.goal = goal;
  options.effort = 1e-3;
  request.methods = options;
  return request;
}

}  // namespace

std::vector<Trial> calibration_trials() {
  using enum stats::IntervalMethod;
  constexpr const char* heads = "P=? [ F s=1 ]";
  constexpr const char* overflow = "P=? [ n>0 U n=N ]";
  const Precision fixed{.runs = 2000};
  const Precision longer{.runs = 20'000};
  const Precision tenth{0.1, true};
  const Precision twentieth{0.05, true};
  const auto rare = [](stats::SamplingMethod sampling) { return methods::MethodOptions{true, sampling}; };
  return {
      {"A probability, fixed plan", ask(coin, heads, {fixed}), longer, misses(0.3)},
      {"A probability, relative goal", ask(coin, heads, {tenth}), twentieth, misses(0.3)},
      {"`--method okamoto`", ask(coin, heads, {.precision = fixed, .method = Okamoto}), longer, misses(0.3),
       Promise::EachStop},
      {"`--method clopper-pearson`", ask(coin, heads, {.precision = fixed, .method = ClopperPearson}), longer,
       misses(0.3), Promise::EachStop},
      {"A threshold that is just met", ask(coin, "P>=0.3 [ F s=1 ]", {fixed}), longer, is_refuted},
      {"SPRT, at the edge of indifference",
       ask(coin, "P>=0.29 [ F s=1 ]", {.precision = {.runs = 8000}, .indifference = 0.01}), longer,
       is_refuted},
      {"A quotient of queries", ask(coin, "P=? [ F s=1 ] / P=? [ F s=2 ]", {fixed}), longer, misses(3.0 / 7)},
      {"Eight points, family-wise",
       ask(decay, "const double T; P=? [ F<=T gone ]", {.precision = fixed, .family_size = 8},
           "T=0.25:0.25:2"),
       longer, misses_a_point},
      {"A curve and its quantiles",
       ask(decay, "P=? [ F<=5 gone ]", {.precision = fixed, .quantiles = {0.1, 0.5, 0.9}}), longer,
       misses_the_distribution},
      {"A reward, Bernstein", ask(coin, "R=? [ I=1 ]", {fixed}), longer, misses(3)},
      {"A reward, DKW", ask(coin, "R=? [ I=1 ]", {.precision = fixed, .method = Dkw}), longer, misses(3)},
      {"A reward, betting", ask(coin, "R=? [ I=1 ]", {tenth}), twentieth, misses(3)},
      {"A reward with no ceiling, lower bound", ask(decay, "R=? [ F gone ]", {fixed}), longer, misses(1)},
      {"An optimum", ask(bet, "Pmax=? [ F s=1 ]", {fixed}), longer, misses(0.3)},
      {"A reward with no ceiling, Student", ask(decay, "R=? [ F gone ]", {fixed}), longer,
       misses_approximately, Promise::None},
      {"Splitting, at 1e-6",
       ask(queue, overflow, {tenth}, "N=13,load=1/3", rare(stats::SamplingMethod::Splitting)), twentieth,
       misses(ruin(13, 1.0 / 3)), Promise::None},
      {"Failure biasing, at 1e-9",
       ask(queue, overflow, {tenth}, "N=4,load=0.001", rare(stats::SamplingMethod::FailureBiasing)),
       Precision{0.02, true}, misses(ruin(4, 0.001)), Promise::None},
      {"Batch means", ask(queue, "S=? [ n=0 ]", {Precision{0.01, true}}, "N=5,load=0.8"),
       Precision{0.005, true}, misses(0.2 / (1 - std::pow(0.8, 6))), Promise::None}};
}

}  // namespace assay::test
