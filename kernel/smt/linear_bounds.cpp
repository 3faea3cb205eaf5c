#include "kernel/smt/linear_bounds.h"

#include <algorithm>
#include <bitset>
#include <valarray>

// A step is x' = A x + d, with |d| <= w + r |x| in the maximum norm. Here w bounds the inputs, and r covers
// rounding and the differences between branches. Let G be the sum of |A^k| over all k >= 0. Then
// max |x| <= G (|x0| + w + r max |x|). So if G r <= 1/2, then max |x| <= 2 G (|x0| + w).

namespace assay::smt {
namespace {

constexpr std::size_t most_variables = 64;
constexpr int deepest_term = 3000, most_squarings = 30;
constexpr double largest_input = 0x1p200;
// A generous bound on the relative error of one operation in this file.
constexpr double own_error = 0x1p-50;

using Row = std::valarray<double>;
using Variables = std::bitset<most_variables>;

double norm_of(const Row& row) { return std::abs(row).sum(); }

/// Represents a value v with |v - sum(coefficients[i] * x[i])| <= relative * max |x[i]| + absolute.
struct AffineForm {
  Row multiples;
  Variables variables;
  double relative = 0, absolute = 0;

  /// Returns the form with an added error of `fraction` times its magnitude.
  AffineForm blurred(double share) const {
    return {multiples, variables, relative + share * (norm_of(multiples) + relative),
            absolute * (1 + share) + 1e-30};
  }
  AffineForm times(const ir::Range& factor) const {
    const double middle = (factor.low + factor.high) / 2;
    const double size = std::max(-factor.low, factor.high);
    return AffineForm{multiples * middle, variables,
                      relative * size + norm_of(multiples) * (factor.high - factor.low) / 2, absolute * size}
        .blurred(own_error);
  }
  AffineForm plus(const AffineForm& other) const {
    // Coefficients may cancel, but their rounding errors do not.
    const double error = own_error * (norm_of(multiples) + norm_of(other.multiples));
    return AffineForm{multiples + other.multiples, variables | other.variables,
                      relative + other.relative + error, absolute + other.absolute}
        .blurred(own_error);
  }
  AffineForm joined_with(const AffineForm& other) const {
    return AffineForm{(multiples + other.multiples) / 2.0, variables | other.variables,
                      std::max(relative, other.relative) + norm_of(multiples - other.multiples) / 2,
                      std::max(absolute, other.absolute)}
        .blurred(own_error);
  }
};

class Linearizer {
 public:
  Linearizer(std::span<const StateVariable> variables, Reals& reals)
      : reals_(reals), size_(variables.size()) {
    for (std::size_t i = 0; i < size_; ++i) {
      AffineForm form{Row(size_), Variables().set(i)};
      form.multiples[i] = 1;
      known_.emplace(variables[i].before.id(), std::move(form));
    }
  }

  /// Returns nothing if the term is not affine in the variables, or depends on some other unbounded value.
  const std::optional<AffineForm>& form_of(const z3::expr& term, int depth = 0) {
    if (const auto known = known_.find(term.id()); known != known_.end()) return known->second;
    std::optional<AffineForm> form = depth < deepest_term ? decompose(term, depth + 1) : std::nullopt;
    return known_.emplace(term.id(), std::move(form)).first->second;
  }

 private:
  std::optional<ir::Range> bounded_range(const z3::expr& term) {
    const ir::Range& range = reals_.bounds_of(term).range;
    return ir::Range{-largest_input, largest_input}.contains(range) ? std::optional(range) : std::nullopt;
  }

  std::optional<AffineForm> decompose(const z3::expr& term, int depth) {
    if (const auto range = bounded_range(term))
      return AffineForm{Row(size_), {}, 0, std::max(-range->low, range->high)};
    const Z3_decl_kind op = term.decl().decl_kind();
    const Reals::Unknown* unknown = op == Z3_OP_ADD ? reals_.unknown_of(term.arg(1)) : nullptr;
    if (unknown != nullptr && unknown->kind == Reals::Unknown::Kind::Rounded) {
      const std::optional<AffineForm>& exact = form_of(unknown->exact, depth);
      return exact ? std::optional(exact->blurred(std::ldexp(1, 1 - unknown->format->precision)))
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

  Reals& reals_;
  std::size_t size_;
  std::unordered_map<unsigned, std::optional<AffineForm>> known_;
};

/// Returns an upper bound on the sum of |A^k| over all k >= 0, or infinity. It squares the matrix until its
/// norm is at most 1/2.
double sum_of_powers(std::vector<Row> matrix) {
  double sum = 1;  // Bounds the sum over the powers below the one that `matrix` now holds.
  double error = 0;  // Bounds the norm of the rounding error in `matrix`.
  for (int squarings = 0; squarings < most_squarings && std::isfinite(sum); ++squarings) {
    const double norm = norm_of(*std::ranges::max_element(matrix, {}, norm_of));
    if (norm + error <= 0.5) return 2 * sum;
    sum *= 1 + norm + error;
    error = error * (2 * norm + error) + own_error * static_cast<double>(matrix.size()) * norm * norm;
    std::vector<Row> square(matrix.size(), Row(matrix.size()));
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      for (std::size_t j = 0; j < matrix.size(); ++j) square[i] += matrix[i][j] * matrix[j];
    }
    matrix = std::move(square);
  }
  return ir::infinity;
}

/// Returns one bound for the variable `first` and all variables on which it depends.
double bound_of(std::size_t first, std::span<const StateVariable> variables, Linearizer& linearizer) {
  std::vector<Row> matrix(variables.size(), Row(variables.size()));
  double relative = 0;
  double absolute = 0;
  Variables seen;
  seen.set(first);
  for (std::vector pending{first}; !pending.empty();) {
    const std::size_t i = pending.back();
    pending.pop_back();
    const std::optional<AffineForm>& form = linearizer.form_of(variables[i].after);
    if (!form || !std::isfinite(norm_of(form->multiples) + form->relative + form->absolute))
      return ir::infinity;
    matrix[i] = form->multiples;
    relative = std::max(relative, form->relative);
    absolute = std::max({absolute, form->absolute, variables[i].initial_size});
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

std::vector<double> bound_linear_system(std::span<const StateVariable> variables, Reals& reals) {
  std::vector<double> bounds(variables.size(), ir::infinity);
  variables = variables.first(std::min(variables.size(), most_variables));
  Linearizer linearizer(variables, reals);
  for (std::size_t i = 0; i < variables.size(); ++i) bounds[i] = bound_of(i, variables, linearizer);
  return bounds;
}

}  // namespace assay::smt
