#include "kernel/frontends/req/system_matrix.h"

#include <cmath>

namespace assay::req {
namespace {

void add_multiple(SparseRow& sum, double factor, const SparseRow& row) {
  for (const auto& [column, entry] : row) sum[column] += factor * entry;
}

SystemMatrix product(const SystemMatrix& a, const SystemMatrix& b) {
  SystemMatrix result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (const auto& [k, entry] : a[i]) add_multiple(result[i], entry, b[k]);
  }
  return result;
}

}  // namespace

std::set<std::size_t> dependencies_of(const SystemMatrix& a, std::size_t row) {
  std::set<std::size_t> found;
  for (std::vector<std::size_t> pending{row}; !pending.empty();) {
    const SparseRow& entries = a[pending.back()];
    pending.pop_back();
    for (const auto& [column, entry] : entries) {
      if (column != row && found.insert(column).second) pending.push_back(column);
    }
  }
  return found;
}

/// By the Collatz-Wielandt formula, it is enough to find a positive v with |A| v <= r v. The partial sums of
/// the Neumann series of |A| / r reach such a v.
bool has_spectral_radius_within(const SystemMatrix& a, double radius) {
  constexpr int max_rounds = 300;
  std::vector<double> v(a.size(), 1);
  std::vector<double> next(a.size());
  for (int round = 0; round < max_rounds; ++round) {
    bool is_certificate = true;
    for (std::size_t i = 0; i < v.size(); ++i) {
      double sum = 0;
      for (const auto& [column, entry] : a[i]) sum += std::abs(entry) * v[column];
      if (!std::isfinite(sum)) return false;
      is_certificate = is_certificate && sum <= radius * v[i];
      next[i] = 1 + sum / radius;
    }
    if (is_certificate) return true;
    v.swap(next);
  }
  return false;
}

std::optional<double> bound_spectral_radius(const SystemMatrix& a, double low, double high) {
  if (has_spectral_radius_within(a, low)) return low;
  if (!has_spectral_radius_within(a, high)) return std::nullopt;
  while (high > 1.2 * low) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (has_spectral_radius_within(a, middle) ? high : low) = middle;
  }
  return high;
}

SystemMatrix combine_phi_functions(const SystemMatrix& a, double t, const std::array<double, 3>& weights) {
  // An entry first appears in the power that is the length of its shortest path. Its own series starts there.
  constexpr int terms_of_an_entry = 24;
  SystemMatrix sum(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    SparseRow term{{i, 1}};  // Row i of (t A)^n / (n + 1)!.
    for (int n = 0, last = terms_of_an_entry; n <= last && !term.empty(); ++n) {
      const std::size_t entries = sum[i].size();
      add_multiple(sum[i], weights[0] + (weights[1] + weights[2] / (n + 3)) / (n + 2), term);
      if (sum[i].size() > entries) last = n + terms_of_an_entry;
      SparseRow next;
      for (const auto& [k, entry] : term) add_multiple(next, entry * t / (n + 2), a[k]);
      term = std::move(next);
    }
  }
  return sum;
}

/// This is scaling and squaring. If P is the integral up to t, then exp(t A) is I + A P. So the integral
/// up to 2 t is 2 P + A P P.
SystemMatrix integral_of_exponential(const SystemMatrix& a, double t, double radius) {
  if (t * radius <= 1) return combine_phi_functions(a, t, {t, 0, 0});
  const SystemMatrix half = integral_of_exponential(a, t / 2, radius);
  SystemMatrix whole = product(product(a, half), half);
  for (std::size_t i = 0; i < a.size(); ++i) add_multiple(whole[i], 2, half[i]);
  return whole;
}

}  // namespace assay::req
