#pragma once

#include <optional>
#include <vector>

#include "kernel/frontends/word/dictionary_type.h"

/// Builds typed expressions as .req text. C converts implicitly between bools, ints and reals, and .req does
/// not, so these functions write the conversions out.
namespace assay::word {

/// A translated expression: its .req text and its type. For example, the C expression `n + b` with a bool b
/// has the text "n + (b ? 1 : 0)".
struct ReqTerm {
  /// Values for `precedence`. Those of the infix operators lie between `conditional` and `prefix`.
  static constexpr int implication = -1, conditional = 0, prefix = 11, primary = 12;

  std::string text;
  ScalarType type;
  int precedence = primary;       ///< The precedence of its outermost operator.
  std::optional<double> literal;  ///< Its value, if it is a literal.
  /// It is an int in .req but a real in C, like floor(x). This matters for `/`.
  bool is_real_in_c = false;

  /// Returns the text, in parentheses if its precedence is below `min_precedence`.
  std::string as_operand(int min_precedence) const {
    return precedence >= min_precedence ? text : '(' + text + ')';
  }
};

ReqTerm make_literal(double value, ScalarType type);

ReqTerm as_bool(ReqTerm term);
ReqTerm as_number(ReqTerm term);

ReqTerm apply_prefix(std::string_view op, ReqTerm operand);
ReqTerm apply_infix(std::string_view op, ReqTerm left, ReqTerm right);

/// Converts the terms to a common type, which is bool only if all of them are bool. Returns a term with that
/// type and no text.
ReqTerm unify(std::vector<ReqTerm>& terms);

}  // namespace assay::word
