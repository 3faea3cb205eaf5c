#include "kernel/support/syntax/expression_parser.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/syntax/nesting_guard.h"

namespace assay::syntax {

using ExpressionKind = Expression::Kind;

Expression ExpressionParser::expression() {
  Expression first = operator_expression(1);
  if (next_is("?")) return conditional(std::move(first));
  return first;
}

Expression ExpressionParser::conditional(Expression first) {
  const NestingGuard nesting(depth_, next_span());
  Expression result{ExpressionKind::Conditional, first.span};
  result.operands.push_back(std::move(first));
  while (accept("?")) {
    result.operands.push_back(expression());
    expect(":");
    result.operands.push_back(operator_expression(1));
  }
  result.span = span_from(result.span);
  return result;
}

Expression ExpressionParser::operator_expression(int min_precedence) {
  const NestingGuard nesting(depth_, next_span());
  const Span first = next_span();
  Expression result = operand();
  const OperatorInfo* op = next_operator(grammar().infix);
  while (op != nullptr && op->precedence >= min_precedence) {
    Expression chain{ExpressionKind::Chain};
    chain.operands.push_back(std::move(result));
    for (const int precedence = op->precedence; op != nullptr && op->precedence == precedence;
         op = next_operator(grammar().infix)) {
      chain.tokens.push_back(take());
      chain.operands.push_back(operator_expression(precedence + 1));
    }
    chain.span = span_from(first);
    result = std::move(chain);
  }
  return result;
}

Expression ExpressionParser::operand() {
  const OperatorInfo* op = next_operator(grammar().prefix);
  if (op == nullptr) return primary();
  Expression result{.kind = ExpressionKind::Prefix, .tokens = {take()}};
  result.operands.push_back(operator_expression(op->precedence));
  result.span = span_from(result.tokens.front());
  return result;
}

Expression ExpressionParser::primary() {
  if (next_is(Token::Kind::Integer)) return {ExpressionKind::Integer, take()};
  if (next_is(Token::Kind::Real)) return {ExpressionKind::Real, take()};
  if (next_is("true") || next_is("false")) return {ExpressionKind::Boolean, take()};
  if (next_is(Token::Kind::Quoted)) return {ExpressionKind::Quoted, next_span(), {expect_quoted("a name")}};
  if (next_is("(", 1) && (next_is_name() || next_is_any(grammar().functions))) return call();
  if (next_is_name()) return {ExpressionKind::Name, take()};
  if (!next_is("(")) reject_operand();
  const Span opener = take();
  Expression inner = expression();
  expect_closing(")", opener);
  return inner;
}

Expression ExpressionParser::call() {
  Expression result{.kind = ExpressionKind::Call, .tokens = {take()}};
  const Span opener = expect("(");
  while (!next_is(")") && (result.operands.empty() || accept(","))) result.operands.push_back(expression());
  expect_closing(")", opener);
  result.span = span_from(result.tokens.front());
  return result;
}

const OperatorInfo* ExpressionParser::next_operator(std::span<const OperatorInfo> table) const {
  const auto found = std::ranges::find(table, peek().text, &OperatorInfo::symbol);
  return found == table.end() ? nullptr : &*found;
}

void ExpressionParser::reject_operand() const {
  const Span next = next_span();
  const bool doubled = next_is(Token::Kind::Symbol) && next_operator(grammar().infix) != nullptr &&
                       next.begin > 0 && next.source->text[next.begin - 1] == next.text().front();
  if (doubled) reject_expected("an expression", fmt::format("write a single '{}'", next.text()));
  reject_expected("an expression", next_is(Token::Kind::Word) ? "that word is reserved" : "");
}

}  // namespace assay::syntax
