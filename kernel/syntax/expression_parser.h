#pragma once

#include "kernel/syntax/expression.h"
#include "kernel/syntax/token_cursor.h"

namespace assay::syntax {

/// A Pratt parser for the expressions that all our languages share. A language with more to
/// offer overrides `expression` (what parentheses may hold) and `primary`.
class ExpressionParser : public TokenCursor {
 public:
  using TokenCursor::TokenCursor;
  ExpressionParser(const ExpressionParser&) = delete;
  ExpressionParser& operator=(const ExpressionParser&) = delete;
  virtual ~ExpressionParser() = default;

  virtual Expression expression();

 protected:
  /// An expression with no operator looser than `min_power` outside parentheses.
  Expression operation(int min_power);
  virtual Expression primary();
  Expression call();

 private:
  const Operator* next_operator(std::span<const Operator> table) const;
  Expression operand();
  Expression conditional(Expression first);
  [[noreturn]] void reject_operand() const;

  int depth_ = 0;
};

}  // namespace assay::syntax
