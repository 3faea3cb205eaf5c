#pragma once

#include <optional>
#include <vector>

#include "kernel/front/word/data_type.h"

/// Builds typed expressions as .req text. C converts implicitly between bools, ints and reals, and .req does
/// not, so these functions write the conversions out.
namespace assay::word {

struct Term {
  static constexpr int implication = -1, conditional = 0, prefix = 11, primary = 12;

  std::string text;
  Type type;
  int power = primary;            ///< The precedence of its outermost operator.
  std::optional<double> literal;  ///< Its value, if it is a literal.
  /// It is an int in .req but a real in C, like floor(x). This matters for `/`.
  bool is_real_in_c = false;

  /// Returns the text, in parentheses if its precedence is below `min_precedence`.
  std::string at(int least_power) const { return power >= least_power ? text : '(' + text + ')'; }
};

Term literal_of(double value, Type type);

Term as_bool(Term term);
Term as_number(Term term);

Term apply_prefix(std::string_view op, Term operand);
Term apply_infix(std::string_view op, Term left, Term right);

/// Converts the terms to a common type, which is bool only if all of them are bool. Returns a term with that
/// type and no text.
Term unify(std::vector<Term>& terms);

}  // namespace assay::word
