#pragma once

#include <functional>
#include <vector>

#include "kernel/tesl/script.h"

namespace assay::tesl {

using Symbol = std::uint64_t;

/// A constant, plus multiples of some symbols.
struct Form {
  Rational constant;
  std::vector<std::pair<Symbol, Rational>> terms;  ///< By rising symbol, and none of them zero.

  static Form of(Symbol symbol) { return {0, {{symbol, 1}}}; }
  bool is_constant() const { return terms.empty(); }
  /// This plus a multiple of another.
  Form plus(const Rational& factor, const Form& other) const;
};

/// Linear equations, solved by Gaussian elimination as they come. A symbol is always given in terms of lower
/// ones, so what they say of the lowest symbols alone can be read off.
class Equations {
 public:
  explicit Equations(std::size_t symbols = 0) : solutions_(symbols) {}

  /// In terms of the symbols that are free.
  Form operator[](Symbol symbol);
  bool is_free(Symbol symbol) const { return !solutions_[symbol]; }
  /// That the form is zero. Returns false if that cannot be.
  bool add(const Form& form);

 private:
  Form reduced(const Form& form);

  std::vector<std::optional<Form>> solutions_;
};

/// What an expression comes to at one instant.
struct Reading {
  /// The higher prevails.
  enum class Kind : std::uint8_t {
    Linear,
    Stuck,   ///< It is not linear in what is unknown, or a function has no value.
    Silent,  ///< It looks back before its first instant, or divides by zero. Its equation then says nothing.
  };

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
