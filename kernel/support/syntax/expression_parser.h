#pragma once

#include "kernel/support/syntax/expression.h"
#include "kernel/support/syntax/token_cursor.h"

/// A Pratt (operator precedence) parser for expressions, driven by the operator tables of a Grammar.
namespace assay::syntax {

/// Parses the expressions that the input languages have in common. To add syntax, a language overrides
/// `expression` (which also parses the content of parentheses) and `primary`.
class ExpressionParser : public TokenCursor {
 public:
  using TokenCursor::TokenCursor;
  ExpressionParser(const ExpressionParser&) = delete;
  ExpressionParser& operator=(const ExpressionParser&) = delete;
  virtual ~ExpressionParser() = default;

  virtual Expression expression();

 protected:
  /// Parses an expression whose operators outside parentheses all have at least `min_precedence`.
  Expression operator_expression(int min_precedence);
  virtual Expression primary();
  Expression call();

 private:
  const OperatorInfo* next_operator(std::span<const OperatorInfo> table) const;
  Expression operand();
  Expression conditional(Expression first);
  [[noreturn]] void reject_operand() const;

  int depth_ = 0;
};

}  // namespace assay::syntax
