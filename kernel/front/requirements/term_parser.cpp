#include "kernel/front/requirements/term_parser.h"

#include <fmt/format.h>

#include "kernel/front/requirements/grammar.h"
#include "kernel/front/units.h"
#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using syntax::Expression;
using syntax::Token;
using Kind = Expression::Kind;

constexpr const char* unit_names = "us, ms, s, min, h or ticks";

std::string one_line(const Span& span) { return on_one_line(span, grammar()); }

}  // namespace

void require_unit(const Expression& duration) {
  if (duration.kind == Kind::Duration) return;
  reject(duration.span, "this duration has no unit",
         duration.kind == Kind::Chain ? fmt::format("put it in parentheses, and after them {}", unit_names)
                                      : fmt::format("follow it with {}", unit_names));
}

TermParser::TermParser(Span text) : ExpressionParser(std::move(text), requirements::grammar()) {}

Expression TermParser::formula() {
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

Expression TermParser::expression() {
  const Span first = here();
  Expression chain{.kind = Kind::Chain};
  chain.operands.push_back(until_or_less());
  if (!sees("->")) return std::move(chain.operands.front());
  while (sees("->")) {
    chain.marks.push_back(take());
    chain.operands.push_back(until_or_less());
  }
  chain.span = since(first);
  return chain;
}

Expression TermParser::until_or_less() {
  const Span first = here();
  Expression left = ExpressionParser::expression();
  if (in_formula_ && sees("=")) reject(here(), "'=' assigns", "to compare, write ==");
  if (!in_formula_ || !sees_one_of({"U", "W", "R"})) return left;
  const bool is_bare_junction = left.kind == Kind::Chain && left.span.begin == first.begin &&
                                (left.marks.back().text() == "&&" || left.marks.back().text() == "||");
  if (!is_bare_junction) return temporal({std::move(left)}, first);

  const Span junction = left.marks.back();
  const Span rest = temporal({}, here()).span;
  const std::string last = one_line({first.source, junction.end, left.span.end});
  reject(junction, "this can be read in two ways",
         fmt::format("write ({}) {} or {} ({} {})", one_line(left.span), one_line(rest),
                     one_line(first.through(junction)), last.substr(last.find_first_not_of(' ')),
                     one_line(rest)));
}

Expression TermParser::temporal(std::vector<Expression> left, const Span& first) {
  const syntax::Nesting nesting(temporal_depth_, here());
  Expression result{.kind = Kind::Temporal, .marks = {take()}, .operands = std::move(left)};
  const bool is_binary = !result.operands.empty();
  bounds(result);
  const Span operand = here();
  Expression right = operation(equality_power);
  if (is_binary && sees_one_of({"U", "W", "R"})) right = temporal({std::move(right)}, operand);
  if (sees_one_of({"&&", "||", "->", "?", "U", "W", "R"})) reject_ambiguity(first, operand);
  result.operands.push_back(std::move(right));
  result.span = since(first);
  return result;
}

void TermParser::bounds(Expression& temporal) {
  if (sees("[")) {
    temporal.marks.push_back(take());
    temporal.bounds.push_back(amount());
    expect(",");
    temporal.bounds.push_back(amount());
    close("]", temporal.marks.back());
  } else if (sees_one_of({"<", "<=", ">=", ">"})) {
    temporal.marks.push_back(take());
    temporal.bounds.push_back(amount());
  }
}

/// Rejects a formula such as `F a && b`. PRISM reads it as `F (a && b)`, but most tools as `(F a) && b`.
void TermParser::reject_ambiguity(const Span& first, const Span& operand) {
  const Span narrow = since(first);
  const Span junction = here();
  int depth = 0;
  while (!at_end() && !sees(";") && (depth > 0 || !sees_one_of({")", "]"}))) {
    depth += static_cast<int>(sees_one_of({"(", "["})) - static_cast<int>(sees_one_of({")", "]"}));
    take();
  }
  reject(junction, "this can be read in two ways",
         fmt::format("write ({}) {} or {}({})", one_line(narrow), one_line(since(junction)),
                     one_line({first.source, first.begin, operand.begin}), one_line(since(operand))));
}

Expression TermParser::primary() {
  const Span first = here();
  if (in_formula_ && sees_one_of({"F", "G", "X"})) return temporal({}, first);
  if (in_formula_ && sees_one_of({"U", "W", "R"}))
    expected("an expression", "in a query, that letter is an operator");
  if (sees(Token::Kind::Quoted)) expected("an expression", "a label needs no quotation marks");
  Expression result = sees("[") ? list() : ExpressionParser::primary();
  if (!sees("[") || result.kind == Kind::Integer || result.kind == Kind::Real)
    return with_unit(std::move(result), first);

  Expression element{.kind = Kind::Index};
  element.operands.push_back(std::move(result));
  while (sees("[")) {
    const Span opener = take();
    element.operands.push_back(expression());
    close("]", opener);
  }
  element.span = since(first);
  return element;
}

Expression TermParser::list() {
  const Span opener = take();
  Expression result{.kind = Kind::List};
  do {
    result.operands.push_back(expression());
  } while (accept(",") && !sees("]"));
  close("]", opener);
  result.span = since(opener);
  return result;
}

Expression TermParser::with_unit(Expression number, const Span& first) {
  if (!sees("ticks") && !front::seconds_in(peek().text)) return number;
  Expression result{.kind = Kind::Duration, .marks = {take()}};
  result.operands.push_back(std::move(number));
  result.span = since(first);
  return result;
}

Expression TermParser::amount() {
  const Span first = here();
  // In `F<=T (x > 1)`, T is not a function.
  if (sees_name()) return with_unit({Kind::Name, take()}, first);
  if (!sees("(") && !sees(Token::Kind::Integer) && !sees(Token::Kind::Real))
    expected("a number, a constant or an expression in parentheses");
  return with_unit(ExpressionParser::primary(), first);
}

Expression TermParser::duration() {
  Expression result = amount();
  require_unit(result);
  return result;
}

}  // namespace assay::requirements
