#pragma once

#include <optional>
#include <vector>

#include "kernel/front/word/data_type.h"

/// Expressions as .req text. C mixes bools, ints and reals freely, and .req does not.
namespace assay::word {

struct Term {
  static constexpr int implication = -1, conditional = 0, prefix = 11, primary = 12;

  std::string text;
  Type type;
  int power = primary;            ///< How tightly its loosest operator binds.
  std::optional<double> literal;  ///< Its value, if it is one.
  bool is_real_in_c = false;      ///< As is floor(x), which is an int here. It matters to `/`.

  /// In parentheses, unless it binds at least so tightly.
  std::string at(int least_power) const { return power >= least_power ? text : '(' + text + ')'; }
};

Term literal_of(double value, Type type);

Term as_bool(Term term);
Term as_number(Term term);

Term apply_prefix(std::string_view op, Term operand);
Term apply_infix(std::string_view op, Term left, Term right);

/// Gives the terms one type, which is bool only if all have it. Returns a term that has that, and no text.
Term unify(std::vector<Term>& terms);

}  // namespace assay::word
