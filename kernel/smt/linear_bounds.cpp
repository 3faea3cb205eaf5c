#include "kernel/smt/linear_bounds.h"

#include <algorithm>
#include <bitset>
#include <valarray>

// A step is x' = A x + d, with |d| <= w + r |x| in the maximum norm: w is for the inputs, and r for rounding
// and for branches that differ. With G for the sum of all |A^k|, the largest |x| is at most G (|x0| + w + r
// |x|). So if G r <= 1/2, it is at most 2 G (|x0| + w).

namespace assay::smt {
namespace {

constexpr std::size_t most_variables = 64;
constexpr int deepest_term = 3000, most_squarings = 30;
constexpr double largest_input = 0x1p200;
constexpr double own_error = 0x1p-50;  // Of one operation here, with room to spare.

using Row = std::valarray<double>;
using Variables = std::bitset<most_variables>;

double norm_of(const Row& row) { return std::abs(row).sum(); }

/// A value that is within `relative` times the largest of the variables, plus `absolute`, of a sum of their
/// multiples.
struct AffineForm {
  Row multiples;
  Variables variables;
  double relative = 0, absolute = 0;

  /// With an error of that share of its size.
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
    // Where multiples cancel, their own errors do not.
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

  /// Nothing if it is not linear in the variables, or rests on something else that is unbounded.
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

/// At least the sum of the norms of all its powers, or infinity. It squares the matrix until that contracts.
double sum_of_powers(std::vector<Row> matrix) {
  double sum = 1;    // Over the powers below that of `matrix`.
  double error = 0;  // Of `matrix`, in the norm.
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

/// Of the variable and of all that it depends on.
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
  // Twice what the formula asks covers the rounding of these last lines.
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
