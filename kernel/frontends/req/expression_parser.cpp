#include "kernel/frontends/req/expression_parser.h"

#include <fmt/format.h>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/time_units.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using syntax::Expression;
using syntax::Token;
using ExpressionKind = Expression::Kind;

constexpr const char* unit_names = "us, ms, s, min, h or ticks";

std::string one_line(const Span& span) { return to_single_line(span, grammar()); }

}  // namespace

void require_unit(const Expression& duration) {
  if (duration.kind == ExpressionKind::Duration) return;
  reject(duration.span, "this duration has no unit",
         duration.kind == ExpressionKind::Chain
             ? fmt::format("put it in parentheses, and after them {}", unit_names)
             : fmt::format("follow it with {}", unit_names));
}

ReqExpressionParser::ReqExpressionParser(const Span& text) : ExpressionParser(text, req::grammar()) {}

Expression ReqExpressionParser::formula() {
  in_formula_ = true;
  try {
    Expression result = expression();
    in_formula_ = false;
    return result;
  } catch (const InputError&) {
    in_formula_ = false;
    throw;
  }
}

Expression ReqExpressionParser::expression() {
  const Span first = next_span();
  Expression chain{.kind = ExpressionKind::Chain};
  chain.operands.push_back(until_expression());
  if (!next_is("->")) return std::move(chain.operands.front());
  while (next_is("->")) {
    chain.tokens.push_back(take());
    chain.operands.push_back(until_expression());
  }
  chain.span = span_from(first);
  return chain;
}

/// Parses an expression that may have U, W or R as its outermost operator. It rejects `a && b U c`, because
/// tools disagree on how that is grouped.
Expression ReqExpressionParser::until_expression() {
  const Span first = next_span();
  Expression left = ExpressionParser::expression();
  if (in_formula_ && next_is("=")) reject(next_span(), "'=' assigns", "to compare, write ==");
  if (!in_formula_ || !next_is_one_of({"U", "W", "R"})) return left;
  const bool is_bare_connective = left.kind == ExpressionKind::Chain && left.span.begin == first.begin &&
                                  (left.tokens.back().text() == "&&" || left.tokens.back().text() == "||");
  if (!is_bare_connective) return temporal({std::move(left)}, first);

  const Span connective = left.tokens.back();
  const Span rest = temporal({}, next_span()).span;
  const std::string last = one_line({first.source, connective.end, left.span.end});
  reject(connective, "this can be read in two ways",
         fmt::format("write ({}) {} or {} ({} {})", one_line(left.span), one_line(rest),
                     one_line(first.through(connective)), last.substr(last.find_first_not_of(' ')),
                     one_line(rest)));
}

Expression ReqExpressionParser::temporal(std::vector<Expression> left, const Span& first) {
  const syntax::NestingGuard nesting(temporal_depth_, next_span());
  Expression result{.kind = ExpressionKind::Temporal, .tokens = {take()}, .operands = std::move(left)};
  const bool is_binary = !result.operands.empty();
  bounds(result);
  const Span operand = next_span();
  Expression right = operator_expression(equality_precedence);
  if (is_binary && next_is_one_of({"U", "W", "R"})) right = temporal({std::move(right)}, operand);
  if (next_is_one_of({"&&", "||", "->", "?", "U", "W", "R"})) reject_ambiguity(first, operand);
  result.operands.push_back(std::move(right));
  result.span = span_from(first);
  return result;
}

void ReqExpressionParser::bounds(Expression& temporal) {
  if (next_is("[")) {
    temporal.tokens.push_back(take());
    temporal.bounds.push_back(amount());
    expect(",");
    temporal.bounds.push_back(amount());
    expect_closing("]", temporal.tokens.back());
  } else if (next_is_one_of({"<", "<=", ">=", ">"})) {
    temporal.tokens.push_back(take());
    temporal.bounds.push_back(amount());
  }
}

/// Rejects a formula such as `F a && b`. PRISM reads it as `F (a && b)`, but most tools as `(F a) && b`.
void ReqExpressionParser::reject_ambiguity(const Span& first, const Span& operand) {
  const Span narrow = span_from(first);
  const Span connective = next_span();
  int depth = 0;
  while (!at_end() && !next_is(";") && (depth > 0 || !next_is_one_of({")", "]"}))) {
    depth += static_cast<int>(next_is_one_of({"(", "["})) - static_cast<int>(next_is_one_of({")", "]"}));
    take();
  }
  reject(connective, "this can be read in two ways",
         fmt::format("write ({}) {} or {}({})", one_line(narrow), one_line(span_from(connective)),
                     one_line({first.source, first.begin, operand.begin}), one_line(span_from(operand))));
}

Expression ReqExpressionParser::primary() {
  const Span first = next_span();
  if (in_formula_ && next_is_one_of({"F", "G", "X"})) return temporal({}, first);
  if (in_formula_ && next_is_one_of({"U", "W", "R"}))
    reject_expected("an expression", "in a query, that letter is an operator");
  if (next_is(Token::Kind::Quoted)) reject_expected("an expression", "a label needs no quotation marks");
  Expression result = next_is("[") ? list() : ExpressionParser::primary();
  if (!next_is("[") || result.kind == ExpressionKind::Integer || result.kind == ExpressionKind::Real)
    return with_unit(std::move(result), first);

  Expression element{.kind = ExpressionKind::Index};
  element.operands.push_back(std::move(result));
  while (next_is("[")) {
    const Span opener = take();
    element.operands.push_back(expression());
    expect_closing("]", opener);
  }
  element.span = span_from(first);
  return element;
}

Expression ReqExpressionParser::list() {
  const Span opener = take();
  Expression result{.kind = ExpressionKind::List};
  do {
    result.operands.push_back(expression());
  } while (accept(",") && !next_is("]"));
  expect_closing("]", opener);
  result.span = span_from(opener);
  return result;
}

/// `min` is both a unit and a function. Only the function is followed by parentheses with a comma in them.
bool ReqExpressionParser::next_is_call_of_min() const {
  if (!next_is("min") || !next_is("(", 1)) return false;
  for (std::size_t ahead = 2, depth = 1; depth > 0 && !next_is(Token::Kind::End, ahead); ++ahead) {
    if (depth == 1 && next_is(",", ahead)) return true;
    if (next_is("(", ahead) || next_is("[", ahead)) ++depth;
    if (next_is(")", ahead) || next_is("]", ahead)) --depth;
  }
  return false;
}

Expression ReqExpressionParser::with_unit(Expression number, const Span& first) {
  if ((!next_is("ticks") && !frontends::seconds_per_unit(peek().text)) || next_is_call_of_min())
    return number;
  Expression result{.kind = ExpressionKind::Duration, .tokens = {take()}};
  result.operands.push_back(std::move(number));
  result.span = span_from(first);
  return result;
}

Expression ReqExpressionParser::amount() {
  const Span first = next_span();
  // In `F<=T (x > 1)`, T is not a function.
  if (next_is_name()) return with_unit({ExpressionKind::Name, take()}, first);
  if (!next_is("(") && !next_is(Token::Kind::Integer) && !next_is(Token::Kind::Real))
    reject_expected("a number, a constant or an expression in parentheses");
  return with_unit(ExpressionParser::primary(), first);
}

Expression ReqExpressionParser::duration() {
  Expression result = amount();
  require_unit(result);
  return result;
}

}  // namespace assay::req
