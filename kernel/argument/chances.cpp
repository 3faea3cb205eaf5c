#include "kernel/argument/chances.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::argument {
namespace {

constexpr std::uint64_t runs_of_first_round = 256;
constexpr std::uint64_t fewest_runs_of_a_leaf = 1U << 16U;
constexpr std::uint64_t most_leaves_of_a_round = 256;
/// This exceeds the relative rounding error in a sum of two million probabilities.
constexpr double rounding = 1e-9;

/// Requests the runs in [first, end) and merges their results into `all`.
void extend(const Stratum& stratum, std::uint64_t first, std::uint64_t end, std::size_t strata,
            verify::Docket& docket, verify::Outcome& all) {
  const std::uint64_t size = std::max(fewest_runs_of_a_leaf, (end - first) * strata / most_leaves_of_a_round);
  for (verify::Leaf leaf = stratum.leaf; first < end; first += size) {
    leaf.part.first_run = first;
    leaf.part.run_count = std::min(size, end - first);
    const verify::Outcome more = docket.ask(
        leaf, fmt::format("{}{}runs from {}", stratum.name, stratum.name.empty() ? "" : ", ", first));
    // Counts after a pending leaf are ignored for now. Otherwise the fast leaves would bias the sample.
    const stats::Counts added = all.is_pending() ? stats::Counts{} : more.counts;
    const stats::Counts counts{all.counts.runs + added.runs, all.counts.successes + added.successes,
                               all.counts.undecided + added.undecided};
    all = merge(all, more);
    all.counts = counts;
  }
}

/// Whether the undecided runs alone keep the statement undecided, however many more runs are made.
bool is_hopeless(const Sample& found, const std::vector<double>& weights, const Statement& chance,
                 const Sampling& sampling) {
  std::vector<stats::Interval> if_false;
  std::vector<stats::Interval> if_true;
  for (const verify::Outcome& stratum : found.strata) {
    const auto [runs, successes, undecided] = stratum.counts;
    if_false.push_back(stats::beta_binomial_sequence({runs, successes}, sampling.alpha));
    if_true.push_back(stats::beta_binomial_sequence({runs, successes + undecided}, sampling.alpha));
  }
  const stats::Interval least{combine(if_false, weights).upper, combine(if_true, weights).lower};
  return least.lower < least.upper && !decide(chance, least, sampling.half_width).has_value();
}

}  // namespace

std::vector<Stratum> strata_of(const Step& step, std::size_t chance) {
  std::vector<Stratum> strata;
  const auto add = [&](const Case& one, double weight) {
    const std::vector<ChanceTasks>& tasks = step.checks[one.checks].chances;
    if (weight > 0 && chance < tasks.size() && tasks[chance].sample)
      strata.push_back({{*tasks[chance].sample, {{one.pins}}}, one.name, weight});
  };
  if (step.unsplit) add(*step.unsplit, 1);
  for (std::size_t i = 0; i < step.cases.size() && step.weights && !step.unsplit; ++i)
    add(step.cases[i], (*step.weights)[i]);
  return strata;
}

Sample sample(const std::vector<Stratum>& strata, const Statement& chance, const Sampling& sampling,
              verify::Docket& docket) {
  Sample found;
  found.strata.assign(strata.size(),
                      {.verdict = verify::Verdict::Holds, .engine = verify::Engine::Simulation, .parts = 0});
  std::vector<double> weights;
  weights.reserve(strata.size());
  for (const Stratum& stratum : strata) weights.push_back(stratum.weight);
  // Each stratum simulates every run and keeps those in its case, so it gets runs in proportion to its
  // weight.
  const std::uint64_t most = std::max<std::uint64_t>(sampling.runs / strata.size(), 1);
  for (std::uint64_t made = 0; made < most;) {
    const std::uint64_t end = std::min(std::max(4 * made, runs_of_first_round), most);
    found.stratum_bounds.clear();
    for (std::size_t i = 0; i < strata.size(); ++i) {
      extend(strata[i], made, end, strata.size(), docket, found.strata[i]);
      found.stratum_bounds.push_back(stats::beta_binomial_sequence(found.strata[i].counts, sampling.alpha));
    }
    made = end;
    found.bounds = combine(found.stratum_bounds, weights);
    found.is_pending = std::ranges::any_of(found.strata, &verify::Outcome::is_pending);
    const bool has_error =
        std::ranges::count(found.strata, verify::Hitch::Error, &verify::Outcome::hitch) > 0;
    if (has_error) found.bounds = {0, 1};
    if (found.is_pending || has_error || decide(chance, found.bounds, sampling.half_width).has_value() ||
        is_hopeless(found, weights, chance, sampling))
      return found;
  }
  found.is_out_of_runs = true;
  return found;
}

stats::Interval combine(const std::vector<stats::Interval>& bounds,
                        const std::optional<std::vector<double>>& weights) {
  stats::Interval hull{1, 0};
  stats::Interval sum{0, 0};
  double total = 0;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const double weight = weights ? (*weights)[i] : 1;
    if (weight == 0) continue;
    hull = {std::min(hull.lower, bounds[i].lower), std::max(hull.upper, bounds[i].upper)};
    sum = {sum.lower + weight * bounds[i].lower, sum.upper + weight * bounds[i].upper};
    total += weight;
  }
  if (total == 0) return {0, 1};
  if (!weights) return hull;
  return {std::max(hull.lower, sum.lower / total * (1 - rounding)),
          std::min(hull.upper, sum.upper / total * (1 + rounding))};
}

std::optional<bool> decide(const Statement& chance, const stats::Interval& bounds, double half_width) {
  if (!chance.threshold)
    return bounds.upper - bounds.lower <= 2 * half_width ? std::optional(true) : std::nullopt;
  const bool at_lower = chance.threshold->admits(bounds.lower);
  return at_lower == chance.threshold->admits(bounds.upper) ? std::optional(at_lower) : std::nullopt;
}

}  // namespace assay::argument
