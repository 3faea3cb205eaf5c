#pragma once

#include <initializer_list>

#include "kernel/support/syntax/expression_parser.h"

namespace assay::req {

/// Parses .req expressions, durations and temporal formulas. It is the base of the other .req parsers.
class ReqExpressionParser : public syntax::ExpressionParser {
 public:
  explicit ReqExpressionParser(const Span& text);

  syntax::Expression expression() override;
  /// Parses an expression in which F, G, X, U, W and R are temporal operators.
  syntax::Expression formula();

 protected:
  syntax::Expression primary() override;

  bool next_is_one_of(std::initializer_list<std::string_view> words) const {
    return next_is_any({words.begin(), words.end()});
  }
  /// Parses a number, a name or an expression in parentheses, and then its unit of time if one follows.
  syntax::Expression amount();
  /// Parses an amount that must have a unit.
  syntax::Expression duration();

 private:
  bool next_is_call_of_min() const;
  syntax::Expression with_unit(syntax::Expression number, const Span& first);
  syntax::Expression list();
  syntax::Expression until_expression();
  syntax::Expression temporal(std::vector<syntax::Expression> left, const Span& first);
  void bounds(syntax::Expression& temporal);
  [[noreturn]] void reject_ambiguity(const Span& first, const Span& operand);

  bool in_formula_ = false;
  int temporal_depth_ = 0;
};

/// Throws InputError unless the expression is an amount with a unit.
void require_unit(const syntax::Expression& duration);

}  // namespace assay::req
