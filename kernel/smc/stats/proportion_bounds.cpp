#include "kernel/smc/stats/proportion_bounds.h"

#include <boost/math/special_functions/beta.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace assay::stats {
namespace {

using std::numbers::pi;

/// Bisects between `outside` and `inside`, and returns the last double at which `excludes` still holds.
template <class Predicate>
double bisect_boundary(double outside, double inside, Predicate excludes) {
  for (double middle = (outside + inside) / 2; middle != outside && middle != inside;
       middle = (outside + inside) / 2) {
    (excludes(middle) ? outside : inside) = middle;
  }
  return outside;
}

double x_log_x(double x) { return x == 0 ? 0 : x * std::log(x); }

// Differences of lgamma cancel badly for large n. So these two functions return lgamma without the leading
// terms x ln x - x of Stirling's series, and the caller handles those terms analytically.
double half_gamma_remainder(double x) {
  return x < 1000 ? boost::math::lgamma(x + 0.5) - x_log_x(x) + x : std::log(2 * pi) / 2 - 1 / (24 * x);
}

double factorial_remainder(double n) {
  return n < 1000 ? boost::math::lgamma(n + 1) - x_log_x(n) + n : std::log(2 * pi * n) / 2 + 1 / (12 * n);
}

/// Returns the endpoint of the confidence sequence on the side of `edge`, which is 0 or 1.
double sequence_endpoint(double k, double n, double alpha, double edge) {
  const double q = k / n;
  const double limit =
      std::log(pi / alpha) + factorial_remainder(n) - half_gamma_remainder(k) - half_gamma_remainder(n - k);
  return bisect_boundary(edge, q, [&](double p) {
    const double of_successes = k == 0 ? 0 : -k * std::log1p((p - q) / q);
    const double of_failures = k == n ? 0 : -(n - k) * std::log1p((q - p) / ((n - k) / n));
    return of_successes + of_failures >= limit;
  });
}

}  // namespace

Interval clopper_pearson(const OutcomeCounts& counts, double alpha) {
  const auto n = static_cast<double>(counts.runs);
  const auto fewest = static_cast<double>(counts.successes);
  const auto most = static_cast<double>(counts.successes + counts.undecided);
  return {fewest == 0 ? 0 : boost::math::ibeta_inv(fewest, n - fewest + 1, alpha / 2),
          most == n ? 1 : boost::math::ibetac_inv(most + 1, n - most, alpha / 2)};
}

Interval okamoto(const OutcomeCounts& counts, double alpha) {
  const auto n = static_cast<double>(counts.runs);
  const double margin = std::sqrt(std::log(2 / alpha) / (2 * n));
  return {std::max(static_cast<double>(counts.successes) / n - margin, 0.0),
          std::min(static_cast<double>(counts.successes + counts.undecided) / n + margin, 1.0)};
}

ThresholdSide sprt(const OutcomeCounts& counts, const Interval& region, double alpha) {
  const auto log_likelihood_ratio = [&](std::uint64_t successes) {
    return static_cast<double>(successes) * std::log(region.lower / region.upper) +
           static_cast<double>(counts.runs - successes) *
               (std::log1p(-region.lower) - std::log1p(-region.upper));
  };
  if (log_likelihood_ratio(counts.successes + counts.undecided) >= -std::log(alpha))
    return ThresholdSide::Below;
  return log_likelihood_ratio(counts.successes) <= std::log(alpha) ? ThresholdSide::Above
                                                                   : ThresholdSide::Unknown;
}

Interval beta_binomial_sequence(const OutcomeCounts& counts, double alpha) {
  if (counts.runs == 0) return {0, 1};
  const auto n = static_cast<double>(counts.runs);
  return {sequence_endpoint(static_cast<double>(counts.successes), n, alpha, 0),
          sequence_endpoint(static_cast<double>(counts.successes + counts.undecided), n, alpha, 1)};
}

std::uint64_t runs_for_half_width(double half_width, double alpha) {
  const auto suffices = [&](std::uint64_t n) {
    return clopper_pearson({n, n / 2}, alpha).width() <= 2 * half_width;
  };
  std::uint64_t too_few = 0;
  std::uint64_t enough = 1;
  while (!suffices(enough)) {
    if (enough == max_runs) return max_runs + 1;
    too_few = enough;
    enough = std::min(2 * enough, max_runs);
  }
  while (enough - too_few > 1) {
    const std::uint64_t middle = too_few + (enough - too_few) / 2;
    (suffices(middle) ? enough : too_few) = middle;
  }
  return enough;
}

}  // namespace assay::stats
