#include "kernel/smc/stats/distribution.h"

#include <algorithm>
#include <cmath>

namespace assay::stats {
namespace {

using Bins = std::vector<Histogram::Bin>;

/// At an unplanned number of runs n, the band uses alpha / (n (n + 1)). Over all n, these sum to alpha.
double dkw_band_half_width(const SamplingPlan& plan, std::uint64_t runs) {
  const auto n = static_cast<double>(runs);
  const double alpha = plan.fixed_runs == runs ? plan.fixed_alpha() : plan.sequence_alpha() / (n * (n + 1));
  return std::min(std::sqrt(std::log(2 / alpha) / (2 * n)), 1.0);
}

/// Merges adjacent bins for display. Each merged bin still covers only a small part of the range of the
/// values, and a small part of the runs.
Bins merge_bins(const Bins& bins, double runs) {
  if (bins.size() <= EmpiricalDistribution::max_steps) return bins;
  constexpr double parts = EmpiricalDistribution::max_steps / 2.0 - 1;
  const double width = bins.back().greatest / parts - bins.front().least / parts;
  Bins joined;
  for (const Histogram::Bin& bin : bins) {
    if (joined.empty() || bin.least - joined.back().least >= width ||
        static_cast<double>(joined.back().count) >= runs / parts)
      joined.push_back({bin.least, bin.greatest, 0});
    joined.back().greatest = bin.greatest;
    joined.back().count += bin.count;
  }
  return joined;
}

/// Returns the bin that contains the value of the given rank. The smallest value has rank 1.
Histogram::Bin bin_of_rank(const Bins& bins, double rank) {
  for (const Histogram::Bin& bin : bins) {
    rank -= static_cast<double>(bin.count);
    if (rank <= 0) return bin;
  }
  return {INFINITY, INFINITY, 0};
}

}  // namespace

EmpiricalDistribution estimate_distribution(const SamplingPlan& plan, const SampleStatistics& statistics,
                                            std::optional<double> cut_at) {
  if (statistics.counts.runs == 0) return {};
  const auto runs = static_cast<double>(statistics.counts.runs);
  const auto undecided = static_cast<double>(statistics.counts.undecided);
  const double margin = dkw_band_half_width(plan, statistics.counts.runs);
  const Bins bins = statistics.histogram.bins();
  EmpiricalDistribution result{margin};

  double so_far = 0;
  for (const Histogram::Bin& bin : merge_bins(bins, runs)) {
    so_far += static_cast<double>(bin.count);
    result.steps.push_back(
        {{bin.least, bin.greatest},
         bin.count,
         so_far / runs,
         {std::max(so_far / runs - margin, 0.0), std::min((so_far + undecided) / runs + margin, 1.0)}});
  }
  for (const double level : plan.goal.quantiles) {
    const double lowest_rank = runs * (level - margin) - undecided;
    const double value = bin_of_rank(bins, runs * level).greatest;
    const double lower = lowest_rank > 0 ? bin_of_rank(bins, lowest_rank).least : plan.quantity.floor;
    const bool is_unknown = std::isinf(value) && (cut_at || runs * level <= so_far + undecided);
    result.quantiles.push_back({level,
                                is_unknown ? NAN : value,
                                {std::min<double>(lower, cut_at.value_or(INFINITY)),
                                 bin_of_rank(bins, runs * (level + margin)).greatest}});
  }
  return result;
}

}  // namespace assay::stats
