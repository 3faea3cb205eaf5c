#pragma once

#include <functional>
#include <vector>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

/// Linear forms over unknown tags, Gaussian elimination, and the conversion of tag expressions to linear
/// forms. A *tag* is the numeric value of a TESL clock at one *instant* (step) of a run. A *symbol* is an
/// unknown of the equations. A Ball is a rational with a bound on its rounding error.
namespace assay::tesl {

using LinearSymbol = std::uint64_t;

/// The sum c + a1 * x1 + ... + an * xn, where the xi are symbols.
struct LinearForm {
  Ball constant;
  std::vector<std::pair<LinearSymbol, Ball>> terms;  ///< Sorted by symbol. No coefficient is exactly zero.

  static LinearForm from_symbol(LinearSymbol symbol) { return {0, {{symbol, 1}}}; }
  bool is_constant() const { return terms.empty(); }
  bool is_exact() const;
  /// Returns this + factor * other.
  LinearForm plus_scaled(const Ball& factor, const LinearForm& other) const;
};

/// A system of linear equations, solved by incremental Gaussian elimination. A symbol is always expressed in
/// terms of lower symbols, so the projection onto the lowest symbols can be read off directly.
class LinearSystem {
 public:
  explicit LinearSystem(std::size_t symbols = 0) : solutions_(symbols) {}

  /// Returns the value of the symbol in terms of the free symbols.
  LinearForm operator[](LinearSymbol symbol);
  bool is_free(LinearSymbol symbol) const { return !solutions_[symbol]; }
  /// Adds the equation form = 0. Returns the constant that remains after elimination, which is 0 unless the
  /// equation contradicts the others. Returns nothing, and ignores the equation, if rounding hides whether
  /// the coefficient of its highest symbol is zero.
  std::optional<Ball> add(const LinearForm& form);

 private:
  LinearForm reduce(const LinearForm& form);

  std::vector<std::optional<LinearForm>> solutions_;
};

/// The value of an expression at one instant as a linear form, or the reason why it has none.
struct LinearizedExpression {
  /// When operands differ in kind, the result has the kind that comes later in this list.
  enum class Kind : std::uint8_t {
    Linear,
    Nonlinear,               ///< It is not linear in the unknown tags.
    Unknown,                 ///< It cannot be computed, or rounding hides whether it is defined.
    UndefinedAfterRounding,  ///< It is undefined, but depends on a rounded number.
    Undefined,               ///< It divides by zero, or calls a function outside its domain.
    BeforeFirstInstant,      ///< It reads a tag before its first instant, so its equation is skipped.
  };

  /// The kind of an expression that is undefined if `number` is zero, given that `number` may be zero.
  static Kind kind_if_zero(const Ball& number) {
    if (number.is_exact()) return Kind::Undefined;
    return number.value.is_zero() ? Kind::UndefinedAfterRounding : Kind::Unknown;
  }

  Kind kind = Kind::Linear;
  LinearForm form;
};

/// Returns the tag that a clock had `lag` instants ago.
using TagSource = std::function<LinearForm(ClockId clock, std::uint64_t lag)>;
/// `age` is the number of instants for which the expression has been in force, including this one.
LinearizedExpression linearize(const TagExpression& expression, std::uint64_t age, const TagSource& tags,
                               std::uint64_t lag = 0);
/// Linearizes left - right.
LinearizedExpression linearize(const TagRelation& relation, std::uint64_t age, const TagSource& tags);

}  // namespace assay::tesl
