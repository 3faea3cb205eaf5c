#include "kernel/smt/linear_bounds.h"

#include <algorithm>
#include <bitset>
#include <valarray>

// A step is x' = A x + d, with |d| <= w + r |x| in the maximum norm. Here w bounds the inputs, and r covers
// rounding and the differences between branches. Let G be the sum of |A^k| over all k >= 0. Then
// max |x| <= G (|x0| + w + r max |x|). So if G r <= 1/2, then max |x| <= 2 G (|x0| + w).

namespace assay::smt {
namespace {

constexpr std::size_t max_variables = 64;
constexpr int max_term_depth = 3000, max_squarings = 30;
constexpr double max_input = 0x1p200;
// A generous bound on the relative error of one operation in this file.
constexpr double rounding_margin = 0x1p-50;

using CoefficientRow = std::valarray<double>;
using VariableMask = std::bitset<max_variables>;

double norm_of(const CoefficientRow& row) { return std::abs(row).sum(); }

/// Represents a value v with |v - sum(coefficients[i] * x[i])| <= relative * max |x[i]| + absolute.
struct AffineForm {
  CoefficientRow coefficients;
  VariableMask variables;
  double relative = 0, absolute = 0;

  /// Returns the form with an added error of `fraction` times its magnitude.
  AffineForm with_relative_error(double fraction) const {
    return {coefficients, variables, relative + fraction * (norm_of(coefficients) + relative),
            absolute * (1 + fraction) + 1e-30};
  }
  AffineForm times(const ir::Range& factor) const {
    const double middle = (factor.low + factor.high) / 2;
    const double size = factor.max_magnitude();
    return AffineForm{coefficients * middle, variables,
                      relative * size + norm_of(coefficients) * (factor.high - factor.low) / 2,
                      absolute * size}
        .with_relative_error(rounding_margin);
  }
  AffineForm plus(const AffineForm& other) const {
    // Coefficients may cancel, but their rounding errors do not.
    const double error = rounding_margin * (norm_of(coefficients) + norm_of(other.coefficients));
    return AffineForm{coefficients + other.coefficients, variables | other.variables,
                      relative + other.relative + error, absolute + other.absolute}
        .with_relative_error(rounding_margin);
  }
  /// Returns a form that covers the values of both forms, as an if-then-else needs.
  AffineForm joined_with(const AffineForm& other) const {
    return AffineForm{(coefficients + other.coefficients) / 2.0, variables | other.variables,
                      std::max(relative, other.relative) + norm_of(coefficients - other.coefficients) / 2,
                      std::max(absolute, other.absolute)}
        .with_relative_error(rounding_margin);
  }
};

class AffineFormBuilder {
 public:
  AffineFormBuilder(std::span<const LinearStateVariable> variables, RealEncoder& reals)
      : reals_(reals), size_(variables.size()) {
    for (std::size_t i = 0; i < size_; ++i) {
      AffineForm form{CoefficientRow(size_), VariableMask().set(i)};
      form.coefficients[i] = 1;
      cache_.emplace(variables[i].before.id(), std::move(form));
    }
  }

  /// Returns nothing if the term is not affine in the variables, or depends on some other unbounded value.
  const std::optional<AffineForm>& form_of(const z3::expr& term, int depth = 0) {
    if (const auto known = cache_.find(term.id()); known != cache_.end()) return known->second;
    std::optional<AffineForm> form = depth < max_term_depth ? decompose(term, depth + 1) : std::nullopt;
    return cache_.emplace(term.id(), std::move(form)).first->second;
  }

 private:
  std::optional<ir::Range> bounded_range(const z3::expr& term) {
    const ir::Range& range = reals_.bounds_of(term).range;
    return ir::Range{-max_input, max_input}.contains(range) ? std::optional(range) : std::nullopt;
  }

  std::optional<AffineForm> decompose(const z3::expr& term, int depth) {
    if (const auto range = bounded_range(term))
      return AffineForm{CoefficientRow(size_), {}, 0, std::max(-range->low, range->high)};
    const Z3_decl_kind op = term.decl().decl_kind();
    const RealEncoder::AbstractedTerm* abstracted =
        op == Z3_OP_ADD ? reals_.find_abstracted(term.arg(1)) : nullptr;
    if (abstracted != nullptr && abstracted->kind == RealEncoder::AbstractedTerm::Kind::Rounded) {
      const std::optional<AffineForm>& exact = form_of(abstracted->exact, depth);
      return exact
                 ? std::optional(exact->with_relative_error(std::ldexp(1, 1 - abstracted->format->precision)))
                 : std::nullopt;
    }
    if (term.num_args() == 0 || op == Z3_OP_TO_REAL) return std::nullopt;
    const z3::expr left = term.arg(op == Z3_OP_ITE ? 1 : 0);
    const z3::expr right = term.arg(term.num_args() - 1);
    const std::optional<AffineForm>& a = form_of(left, depth);
    const std::optional<AffineForm>& b = form_of(right, depth);
    if (!a || !b) return std::nullopt;
    const std::optional<ir::Range> factor = bounded_range(right);
    switch (op) {
      case Z3_OP_ITE: return a->joined_with(*b);
      case Z3_OP_UMINUS: return a->times({-1, -1});
      case Z3_OP_ADD: return a->plus(*b);
      case Z3_OP_SUB: return a->plus(b->times({-1, -1}));
      case Z3_OP_MUL:
        if (factor) return a->times(*factor);
        return bounded_range(left) ? std::optional(b->times(*bounded_range(left))) : std::nullopt;
      case Z3_OP_DIV:
        if (!factor || factor->contains(0)) return std::nullopt;
        return a->times({1 / factor->high, 1 / factor->low});
      default: return std::nullopt;
    }
  }

  RealEncoder& reals_;
  std::size_t size_;
  std::unordered_map<unsigned, std::optional<AffineForm>> cache_;
};

/// Returns an upper bound on the sum of |A^k| over all k >= 0, or infinity. It squares the matrix until its
/// norm is at most 1/2.
double sum_of_powers(std::vector<CoefficientRow> matrix) {
  double sum = 1;    // Bounds the sum over the powers below the one that `matrix` now holds.
  double error = 0;  // Bounds the norm of the rounding error in `matrix`.
  for (int squarings = 0; squarings < max_squarings && std::isfinite(sum); ++squarings) {
    const double norm = norm_of(*std::ranges::max_element(matrix, {}, norm_of));
    if (norm + error <= 0.5) return 2 * sum;
    sum *= 1 + norm + error;
    error = error * (2 * norm + error) + rounding_margin * static_cast<double>(matrix.size()) * norm * norm;
    std::vector<CoefficientRow> square(matrix.size(), CoefficientRow(matrix.size()));
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      for (std::size_t j = 0; j < matrix.size(); ++j) square[i] += matrix[i][j] * matrix[j];
    }
    matrix = std::move(square);
  }
  return ir::infinity;
}

/// Returns one bound for the variable `first` and all variables on which it depends.
double bound_of(std::size_t first, std::span<const LinearStateVariable> variables,
                AffineFormBuilder& builder) {
  std::vector<CoefficientRow> matrix(variables.size(), CoefficientRow(variables.size()));
  double relative = 0;
  double absolute = 0;
  VariableMask seen;
  seen.set(first);
  for (std::vector pending{first}; !pending.empty();) {
    const std::size_t i = pending.back();
    pending.pop_back();
    const std::optional<AffineForm>& form = builder.form_of(variables[i].after);
    if (!form || !std::isfinite(norm_of(form->coefficients) + form->relative + form->absolute))
      return ir::infinity;
    matrix[i] = form->coefficients;
    relative = std::max(relative, form->relative);
    absolute = std::max({absolute, form->absolute, variables[i].max_initial_magnitude});
    for (std::size_t j = 0; j < variables.size(); ++j) {
      if (form->variables[j] && !seen[j]) pending.push_back(j);
    }
    seen |= form->variables;
  }
  const double gain = sum_of_powers(std::move(matrix));
  // The formula gives 4 * gain * absolute. Twice that covers the rounding in these last lines.
  return gain * relative <= 0.5 ? 8 * gain * absolute : ir::infinity;
}

}  // namespace

std::vector<double> bound_linear_system(std::span<const LinearStateVariable> variables, RealEncoder& reals) {
  std::vector<double> bounds(variables.size(), ir::infinity);
  variables = variables.first(std::min(variables.size(), max_variables));
  AffineFormBuilder builder(variables, reals);
  for (std::size_t i = 0; i < variables.size(); ++i) bounds[i] = bound_of(i, variables, builder);
  return bounds;
}

}  // namespace assay::smt
