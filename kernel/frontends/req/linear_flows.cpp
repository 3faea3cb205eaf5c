#include "kernel/frontends/req/linear_flows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernel/frontends/req/slope_analysis.h"
#include "kernel/frontends/req/system_matrix.h"

namespace assay::req {
namespace {

using ir::BinaryOp;
using ir::ExprId;

// Bounds on z = step size * spectral radius of A. The relative error per radian or time constant is
// z^4 / 120. That is 1.2e-6 for the steps that the model requests, and 5e-8 for those that are chosen here.
constexpr double max_z_for_requested_steps = 0.11;
constexpr double max_z_for_chosen_steps = 0.05;

constexpr double tolerance_from_rest = 1e-4;
constexpr std::size_t order = 4;

constexpr unsigned max_steps = 32;
/// If A depends on the state, most ticks may need far fewer steps than the worst case, so the limit is lower.
constexpr unsigned max_steps_for_variable_matrix = 8;
constexpr std::size_t max_quantities = 200;

/// One row of |A|: a bound on the magnitude of each quantity's coefficient. The last column is for the time.
using CoefficientBounds = SparseRow;

CoefficientBounds elementwise_max(CoefficientBounds a, const CoefficientBounds& b) {
  for (const auto& [column, size] : b) a[column] = std::max(a[column], size);
  return a;
}

class CoefficientAnalysis {
 public:
  explicit CoefficientAnalysis(const FlowSystem& system) : pool_(system.pool()), variation_(system) {
    for (std::size_t i = 0; i < system.quantities.size(); ++i)
      rows_[system[system.quantities[i].stage_value].id] = CoefficientBounds{{i, 1}};
    rows_[system[system.time_in_half_steps].id] = CoefficientBounds{{system.quantities.size(), 1}};
  }

  /// Returns nothing if the expression is not linear.
  std::optional<CoefficientBounds> row_of(ExprId id) {
    if (!variation_.varies(id)) return CoefficientBounds{};
    if (const auto known = rows_.find(id); known != rows_.end()) return known->second;
    return rows_[id] = linearize(pool_[id]);
  }

  bool has_constant_factors() const { return has_constant_factors_; }

 private:
  std::optional<CoefficientBounds> linearize(const ir::Expr& expr) {
    if (const auto* unary = std::get_if<ir::Unary>(&expr.node)) {
      const bool is_linear = unary->op == ir::UnaryOp::Negate || unary->op == ir::UnaryOp::CheckFinite;
      return is_linear ? row_of(unary->operand) : std::nullopt;
    }
    if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) return linearize(*binary);
    const auto& choice = std::get<ir::Select>(expr.node);
    if (variation_.varies(choice.condition)) return std::nullopt;
    const std::optional<CoefficientBounds> yes = row_of(choice.yes);
    const std::optional<CoefficientBounds> no = row_of(choice.no);
    return yes && no ? std::optional(elementwise_max(*yes, *no)) : std::nullopt;
  }

  std::optional<CoefficientBounds> linearize(const ir::Binary& binary) {
    const auto [op, lhs, rhs] = binary;
    std::optional<CoefficientBounds> a = row_of(lhs);
    const std::optional<CoefficientBounds> b = row_of(rhs);
    if (!a || !b) return std::nullopt;
    if (op == BinaryOp::Multiply && a->empty()) return scaled(*b, pool_[lhs].range);
    if (op == BinaryOp::Multiply && b->empty()) return scaled(*a, pool_[rhs].range);
    if (op == BinaryOp::Divide && b->empty())
      return scaled(*a, range_of(op, ir::Type::Real, ir::Range::exactly(1), pool_[rhs].range));
    if (op != BinaryOp::Add && op != BinaryOp::Subtract) return std::nullopt;
    for (const auto& [column, size] : *b) (*a)[column] += size;
    return a;
  }

  std::optional<CoefficientBounds> scaled(CoefficientBounds row, const ir::Range& factor) {
    if (!factor.is_finite()) return std::nullopt;
    has_constant_factors_ = has_constant_factors_ && factor.is_point();
    for (auto& [column, size] : row) size *= factor.max_magnitude();
    return row;
  }

  const ir::ExprPool& pool_;
  VariationAnalysis variation_;
  std::map<ExprId, std::optional<CoefficientBounds>> rows_;
  bool has_constant_factors_ = true;
};

/// If a quantity starts from rest and has p dependencies, its leading Taylor term has order at most p + 1.
/// Relative to that term, n steps have the error C(4, p) (p + 1)! / 120 * z^(4 - p) / n^4, where
/// z = tick * spectral radius. This returns the largest z for which that error is within the tolerance.
double max_z_from_rest(std::size_t dependencies, unsigned steps) {
  constexpr std::array<double, order> coefficients{1.0 / 120, 1.0 / 15, 0.3, 0.8};
  return std::pow(tolerance_from_rest * std::pow(steps, 4) / coefficients.at(dependencies),
                  1.0 / static_cast<double>(order - dependencies));
}

}  // namespace

std::optional<unsigned> steps_for_linear_flow(const FlowSystem& system) {
  if (system.quantities.size() > max_quantities) return std::nullopt;
  CoefficientAnalysis analysis(system);
  SystemMatrix matrix(system.quantities.size() + 1);
  for (const FlowSystem::Equation& equation : system.equations) {
    const std::optional<CoefficientBounds> row = analysis.row_of(equation.slope);
    if (!row) return std::nullopt;
    matrix[equation.quantity] = elementwise_max(matrix[equation.quantity], *row);
  }
  // If a quantity depends on p others, the Cayley-Hamilton theorem makes each of its derivatives a
  // combination of its first p + 1. So at most p can vanish, be it along a chain that starts from rest or
  // because terms cancel.
  std::size_t dependencies = 0;
  for (std::size_t i = 0; i < system.quantities.size(); ++i)
    dependencies = std::max(dependencies, dependencies_of(matrix, i).size());
  if (dependencies >= order) return std::nullopt;
  const auto is_enough = [&](unsigned steps, double longest) {
    return has_spectral_radius_within(
        matrix, std::min(longest * steps, max_z_from_rest(dependencies, steps)) / system.tick());
  };
  if (is_enough(system.substeps, max_z_for_requested_steps)) return system.substeps;
  // If only a start from rest needs more steps, a test at run time is cheaper than always taking them.
  if (has_spectral_radius_within(matrix, max_z_for_requested_steps * system.substeps / system.tick()))
    return std::nullopt;
  const unsigned step_limit = analysis.has_constant_factors() ? max_steps : max_steps_for_variable_matrix;
  for (unsigned steps = 4 * system.substeps; steps <= step_limit; steps *= 2) {
    if (is_enough(steps, max_z_for_chosen_steps)) return steps;
  }
  return std::nullopt;
}

}  // namespace assay::req
