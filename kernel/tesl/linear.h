#pragma once

#include <functional>
#include <vector>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

/// Linear forms over unknown tags, Gaussian elimination, and the conversion of tag expressions to linear
/// forms.
namespace assay::tesl {

using Symbol = std::uint64_t;

/// The sum c + a1 * x1 + ... + an * xn, where the xi are symbols.
struct Form {
  Ball constant;
  std::vector<std::pair<Symbol, Ball>> terms;  ///< Sorted by symbol. No coefficient is exactly zero.

  static Form of(Symbol symbol) { return {0, {{symbol, 1}}}; }
  bool is_constant() const { return terms.empty(); }
  bool is_exact() const;
  /// Returns this + factor * other.
  Form plus(const Ball& factor, const Form& other) const;
};

/// A system of linear equations, solved by incremental Gaussian elimination. A symbol is always expressed in
/// terms of lower symbols, so the projection onto the lowest symbols can be read off directly.
class Equations {
 public:
  explicit Equations(std::size_t symbols = 0) : solutions_(symbols) {}

  /// Returns the value of the symbol in terms of the free symbols.
  Form operator[](Symbol symbol);
  bool is_free(Symbol symbol) const { return !solutions_[symbol]; }
  /// Adds the equation form = 0. Returns the constant that remains after elimination, which is 0 unless the
  /// equation contradicts the others. Returns nothing, and ignores the equation, if rounding hides whether
  /// the coefficient of its highest symbol is zero.
  std::optional<Ball> add(const Form& form);

 private:
  Form reduced(const Form& form);

  std::vector<std::optional<Form>> solutions_;
};

/// The value of an expression at one instant as a linear form, or the reason why it has none.
struct Reading {
  /// When operands differ in kind, the result has the kind that comes later in this list.
  enum class Kind : std::uint8_t {
    Linear,
    Stuck,               ///< It is not linear in the unknown tags.
    Unclear,             ///< It cannot be computed, or rounding hides whether it is defined.
    UndefinedAsRounded,  ///< It is undefined, but depends on a rounded number.
    Undefined,           ///< It divides by zero, or calls a function outside its domain.
    Silent,              ///< It reads a tag before its first instant, so its equation is skipped.
  };

  /// The kind of an expression that is undefined if `number` is zero, given that `number` may be zero.
  static Kind without_value(const Ball& number) {
    if (number.is_exact()) return Kind::Undefined;
    return number.value.is_zero() ? Kind::UndefinedAsRounded : Kind::Unclear;
  }

  Kind kind = Kind::Linear;
  Form form;
};

/// Returns the tag that a clock had `lag` instants ago.
using TagSource = std::function<Form(Clock clock, std::uint64_t lag)>;
/// `age` is the number of instants for which the expression has been in force, including this one.
Reading read(const Expression& expression, std::uint64_t age, const TagSource& tags, std::uint64_t lag = 0);
/// Linearizes left - right.
Reading read(const Relation& relation, std::uint64_t age, const TagSource& tags);

}  // namespace assay::tesl
