#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

/// Computations with the matrix A of linear differential equations x' = A x + b. They use only operations
/// that IEEE 754 rounds correctly, so every machine gets the same bits. No result depends on the units of x.
namespace assay::req {

/// Maps the column of each nonzero entry to that entry.
using SparseRow = std::map<std::size_t, double>;
using SystemMatrix = std::vector<SparseRow>;

/// Returns the other rows on which a row depends, directly or through others.
std::set<std::size_t> dependencies_of(const SystemMatrix& a, std::size_t row);

/// Tries to prove that the spectral radius of |A| is at most `radius`. That also bounds the one of A.
bool has_spectral_radius_within(const SystemMatrix& a, double radius);

/// Returns a bound on that spectral radius, which is at least `low`. Above that, it is about 20% too large at
/// most. Returns nothing if it would exceed `high`.
std::optional<double> bound_spectral_radius(const SystemMatrix& a, double low, double high);

/// Returns the sum of weights[k - 1] * phi_k(t A) for k = 1, 2, 3. The function phi_k(Z) is the sum over all
/// n of Z^n / (n + k)!. The spectral radius of t |A| must not be much above 1.
SystemMatrix combine_phi_functions(const SystemMatrix& a, double t, const std::array<double, 3>& weights);

/// Returns the integral of exp(s A) from 0 to t, which is t phi_1(t A). It maps the slope x' at any moment to
/// the change of x in the following time t. `radius` bounds the spectral radius of |A|.
SystemMatrix integral_of_exponential(const SystemMatrix& a, double t, double radius);

}  // namespace assay::req
