#include "kernel/smc/stats/mean_bounds.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace assay::stats {
namespace {

/// Computes -ln(1 - stake) - stake by its power series, because the subtraction would cancel all digits.
double psi(double stake) {
  double sum = 0;
  for (int k = 60; k >= 2; --k) sum = sum * stake + 1.0 / k;
  return sum * stake * stake;
}

/// Returns a lower confidence bound on the expectation of non-negative values with the sample mean `mean`.
///
/// A gambler bets a fixed fraction s of their wealth that each value exceeds mu. If mu is the expectation,
/// the wealth is a martingale and is unlikely to grow large (Waudby-Smith and Ramdas). With the inequality
/// ln(1 + s z) >= s z - psi(s) z^2, the largest mu that is rejected in this way is the root of a quadratic.
/// Bet number j uses s = 2^-j and the error probability alpha / (2 j (j+1)).
double betting_lower_bound(const SampleSummary& sample, double mean, double alpha) {
  if (mean <= 0) return 0;
  const double n = sample.size;
  const double variation = sample.standard_deviation / mean;  // Work in units of the mean, to avoid overflow.
  const double spread = n * variation * variation;
  double best = 0;
  for (int j = 1; j <= 30; ++j) {
    const double stake = std::ldexp(1, -j);
    const double cost = psi(stake);
    const double log_wealth_limit = std::log(2.0 * j * (j + 1) / alpha);
    const double leading = (stake + cost) * n + log_wealth_limit;
    const double discriminant = stake * n * stake * n - 4 * cost * (spread * leading + log_wealth_limit * n);
    if (discriminant >= 0)
      best = std::max(best, ((stake + 2 * cost) * n + std::sqrt(discriminant)) / (2 * leading));
  }
  return best * mean;
}

/// Returns the mean if the first `kept` values are unchanged and all others are replaced by `edge`.
double mean_moved_to(double edge, std::span<const Histogram::Bin> bins, double Histogram::Bin::* value,
                     double kept, double size) {
  double shift = 0;
  for (const Histogram::Bin& bin : bins) {
    const double count = std::clamp(kept, 0.0, static_cast<double>(bin.count));
    shift += count * (bin.*value - edge);
    kept -= count;
  }
  return edge + shift / size;
}

}  // namespace

Interval empirical_bernstein(const SampleSummary& sample, const Interval& range, double alpha) {
  if (sample.size < 2) return range;
  const double log_term = std::log(4 / alpha);
  const double margin = sample.standard_error() * std::sqrt(2 * log_term) +
                        7 * range.width() * log_term / (3 * (sample.size - 1));
  return {std::max(range.lower, sample.mean - margin), std::min(range.upper, sample.mean + margin)};
}

Interval betting_sequence(const SampleSummary& sample, const Interval& range, double alpha) {
  if (sample.size == 0) return range;
  Interval bounds = range;
  if (std::isfinite(range.lower))
    bounds.lower += betting_lower_bound(sample, sample.mean - range.lower, alpha);
  if (std::isfinite(range.upper))
    bounds.upper -= betting_lower_bound(sample, range.upper - sample.mean, alpha);
  return bounds;
}

Interval dkw(std::span<const Histogram::Bin> bins, std::uint64_t unknown, const Interval& range,
             double alpha) {
  double known = 0;
  for (const Histogram::Bin& bin : bins) known += static_cast<double>(bin.count);
  if (known == 0) return range;
  const double size = known + static_cast<double>(unknown);
  const double kept = known - size * std::sqrt(std::log(2 / alpha) / (2 * size));
  const std::vector<Histogram::Bin> descending(bins.rbegin(), bins.rend());
  return {mean_moved_to(range.lower, bins, &Histogram::Bin::least, kept, size),
          mean_moved_to(range.upper, descending, &Histogram::Bin::greatest, kept, size)};
}

Interval student(const SampleSummary& sample, double alpha) {
  double margin = sample.standard_error();
  if (sample.size >= 2) margin *= quantile(complement(boost::math::students_t(sample.size - 1), alpha / 2));
  return {sample.mean - margin, sample.mean + margin};
}

}  // namespace assay::stats
