#include "kernel/verify/argument/stratified_sampling.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::argument {
namespace {

constexpr std::uint64_t first_round_runs = 256;
constexpr std::uint64_t min_runs_per_leaf = 1U << 16U;
constexpr std::uint64_t max_leaves_per_round = 256;
/// This exceeds the relative rounding error in a sum of two million probabilities.
constexpr double rounding_margin = 1e-9;

/// Requests the runs in [first, end) and merges their results into `all`.
void extend(const Stratum& stratum, std::uint64_t first, std::uint64_t end, std::size_t strata,
            verify::ObligationCache& cache, verify::VerificationResult& all) {
  const std::uint64_t size = std::max(min_runs_per_leaf, (end - first) * strata / max_leaves_per_round);
  for (verify::ProofLeaf leaf = stratum.leaf; first < end; first += size) {
    leaf.part.first_run = first;
    leaf.part.run_count = std::min(size, end - first);
    const verify::VerificationResult more = cache.request(
        leaf, fmt::format("{}{}runs from {}", stratum.name, stratum.name.empty() ? "" : ", ", first));
    // Counts after a pending leaf are ignored until it has finished. Otherwise the fast leaves would bias the
    // sample.
    const stats::OutcomeCounts added = all.is_pending() ? stats::OutcomeCounts{} : more.counts;
    const stats::OutcomeCounts counts{all.counts.runs + added.runs, all.counts.successes + added.successes,
                                      all.counts.undecided + added.undecided};
    all = merge(all, more);
    all.counts = counts;
  }
}

/// Whether the undecided runs alone keep the statement undecided, however many more runs are made.
bool is_blocked_by_undecided(const StratifiedSample& found, const std::vector<double>& weights,
                             const ClaimStatement& probability_query,
                             const StratumSamplingOptions& sampling) {
  std::vector<stats::Interval> if_false;
  std::vector<stats::Interval> if_true;
  for (const verify::VerificationResult& stratum : found.strata) {
    const auto [runs, successes, undecided] = stratum.counts;
    if_false.push_back(stats::beta_binomial_sequence({runs, successes}, sampling.alpha));
    if_true.push_back(stats::beta_binomial_sequence({runs, successes + undecided}, sampling.alpha));
  }
  const stats::Interval narrowest{combine(if_false, weights).upper, combine(if_true, weights).lower};
  return narrowest.lower < narrowest.upper &&
         !decide(probability_query, narrowest, sampling.half_width).has_value();
}

}  // namespace

std::vector<Stratum> strata_of(const ProofStep& step, std::size_t probability_query) {
  std::vector<Stratum> strata;
  const auto add = [&](const SplitCase& one, double weight) {
    const std::vector<ProbabilityTasks>& tasks = step.case_tasks[one.tasks_index].probabilities;
    if (weight > 0 && probability_query < tasks.size() && tasks[probability_query].sample)
      strata.push_back({{*tasks[probability_query].sample, {{one.fixed_values}}}, one.name, weight});
  };
  if (step.unsplit) add(*step.unsplit, 1);
  for (std::size_t i = 0; i < step.cases.size() && step.weights && !step.unsplit; ++i)
    add(step.cases[i], (*step.weights)[i]);
  return strata;
}

StratifiedSample sample_strata(const std::vector<Stratum>& strata, const ClaimStatement& probability_query,
                               const StratumSamplingOptions& sampling, verify::ObligationCache& cache) {
  StratifiedSample found;
  found.strata.assign(
      strata.size(),
      {.verdict = verify::VerificationVerdict::Holds, .engine = verify::EngineKind::Simulation, .parts = 0});
  std::vector<double> weights;
  weights.reserve(strata.size());
  for (const Stratum& stratum : strata) weights.push_back(stratum.weight);
  // Each stratum simulates every run and keeps those in its case, so it gets runs in proportion to its
  // weight.
  const std::uint64_t max_runs = std::max<std::uint64_t>(sampling.runs / strata.size(), 1);
  for (std::uint64_t runs_so_far = 0; runs_so_far < max_runs;) {
    const std::uint64_t end = std::min(std::max(4 * runs_so_far, first_round_runs), max_runs);
    found.stratum_bounds.clear();
    for (std::size_t i = 0; i < strata.size(); ++i) {
      extend(strata[i], runs_so_far, end, strata.size(), cache, found.strata[i]);
      found.stratum_bounds.push_back(stats::beta_binomial_sequence(found.strata[i].counts, sampling.alpha));
    }
    runs_so_far = end;
    found.bounds = combine(found.stratum_bounds, weights);
    found.is_pending = std::ranges::any_of(found.strata, &verify::VerificationResult::is_pending);
    const bool has_error = std::ranges::count(found.strata, verify::UnknownReason::Error,
                                              &verify::VerificationResult::unknown_reason) > 0;
    if (has_error) found.bounds = {0, 1};
    if (found.is_pending || has_error ||
        decide(probability_query, found.bounds, sampling.half_width).has_value() ||
        is_blocked_by_undecided(found, weights, probability_query, sampling))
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
  return {std::max(hull.lower, sum.lower / total * (1 - rounding_margin)),
          std::min(hull.upper, sum.upper / total * (1 + rounding_margin))};
}

std::optional<bool> decide(const ClaimStatement& probability_query, const stats::Interval& bounds,
                           double half_width) {
  if (!probability_query.threshold)
    return bounds.upper - bounds.lower <= 2 * half_width ? std::optional(true) : std::nullopt;
  const bool at_lower = probability_query.threshold->is_satisfied_by(bounds.lower);
  return at_lower == probability_query.threshold->is_satisfied_by(bounds.upper) ? std::optional(at_lower)
                                                                                : std::nullopt;
}

}  // namespace assay::argument
