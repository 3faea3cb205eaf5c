#pragma once

#include <functional>
#include <vector>

#include "kernel/tesl/ball.h"
#include "kernel/tesl/script.h"

namespace assay::tesl {

using Symbol = std::uint64_t;

/// A constant, plus multiples of some symbols.
struct Form {
  Ball constant;
  std::vector<std::pair<Symbol, Ball>> terms;  ///< By rising symbol, and none of them zero.

  static Form of(Symbol symbol) { return {0, {{symbol, 1}}}; }
  bool is_constant() const { return terms.empty(); }
  bool is_exact() const;
  /// This plus a multiple of another.
  Form plus(const Ball& factor, const Form& other) const;
};

/// Linear equations, solved by Gaussian elimination as they come. A symbol is always given in terms of lower
/// ones, so what they say of the lowest symbols alone can be read off.
class Equations {
 public:
  explicit Equations(std::size_t symbols = 0) : solutions_(symbols) {}

  /// In terms of the symbols that are free.
  Form operator[](Symbol symbol);
  bool is_free(Symbol symbol) const { return !solutions_[symbol]; }
  /// That the form is zero. Returns what is left of it, which is 0 unless it contradicts the others. With
  /// nothing, it is left out, since rounding hides whether it says anything of its highest symbol.
  std::optional<Ball> add(const Form& form);

 private:
  Form reduced(const Form& form);

  std::vector<std::optional<Form>> solutions_;
};

/// What an expression comes to at one instant.
struct Reading {
  /// The higher prevails.
  enum class Kind : std::uint8_t {
    Linear,
    Stuck,               ///< It is not linear in what is unknown.
    Unclear,             ///< It cannot be computed, or rounding hides whether it has a value.
    UndefinedAsRounded,  ///< It has no value, but a number that it rests on has been rounded.
    Undefined,           ///< It divides by zero, or takes a function outside its domain.
    Silent,              ///< It looks back before its first instant. Its equation then says nothing.
  };

  /// Of what has no value if that number, which may be zero, is.
  static Kind without_value(const Ball& number) {
    if (number.is_exact()) return Kind::Undefined;
    return number.value.is_zero() ? Kind::UndefinedAsRounded : Kind::Unclear;
  }

  Kind kind = Kind::Linear;
  Form form;
};

/// Gives the tag of a clock, so many instants ago.
using TagSource = std::function<Form(Clock clock, std::uint64_t lag)>;
/// `age` counts the instants for which the expression has been in force, this one included.
Reading read(const Expression& expression, std::uint64_t age, const TagSource& tags, std::uint64_t lag = 0);
/// Its left side less its right.
Reading read(const Relation& relation, std::uint64_t age, const TagSource& tags);

}  // namespace assay::tesl
