#include "kernel/numeric/algorithms/poisson_weights.h"

#include <numeric>

namespace assay::numeric {

PoissonWeights::PoissonWeights(double mean, double cutoff, Budget& budget)
    : first_(static_cast<std::uint64_t>(mean)),
      masses_(budget.vector<Bounds>()),
      sums_(budget.vector<Bounds>()) {
  Vector<double> weights = budget.vector<double>(1, 1);
  for (; first_ > 0 && weights.back() >= cutoff; --first_)
    weights.push_back(weights.back() * static_cast<double>(first_) / mean);
  std::ranges::reverse(weights);
  const auto next_count = [&] { return static_cast<double>(first_ + weights.size()); };
  while (weights.back() >= cutoff || next_count() < mean + 2)
    weights.push_back(weights.back() * mean / next_count());

  // The weights fall towards 0, and beyond the end they fall at least by the factor mean / (mean + 2).
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double tails = static_cast<double>(first_) * weights.front() + next_count() * weights.back();
  omitted_mass_ = std::max(2 * tails / sum, mean > 0 ? min_value : 0);
  const OutwardRounding round(8 * unit_roundoff * static_cast<double>(weights.size()) + omitted_mass_);
  for (const double weight : weights) masses_.push_back(round(Bounds::exactly(weight / sum)));
  sums_.resize(masses_.size());
  std::partial_sum(masses_.rbegin(), masses_.rend(), sums_.rbegin());
  std::ranges::transform(sums_, sums_.begin(), round);
}

Bounds PoissonWeights::at_least(std::uint64_t count) const {
  if (count == 0) return Bounds::exactly(1);
  const Bounds sum = count < end() ? sums_[count - std::min(count, first_)] : Bounds{};
  return {sum.lower, std::min(sum.upper + omitted_mass_, 1.0)};
}

}  // namespace assay::numeric
