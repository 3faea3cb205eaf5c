#include "kernel/tesl/term_parser.h"

#include <fmt/format.h>

#include <array>

#include "kernel/support/spelling.h"
#include "kernel/support/syntax/nesting_guard.h"
#include "kernel/tesl/math_functions.h"

namespace assay::tesl {
namespace {

constexpr int max_depth = 200;
constexpr std::size_t max_size = 2000;

template <class Node>
Node with_checked_size(Node node, const Span& where) {
  for (const Node& operand : node.operands) node.size += operand.size;
  if (node.size > max_size)
    reject(where, fmt::format("written out, this is past the limit of {} operators", max_size));
  return node;
}

std::string_view name_of(TagType type) {
  constexpr std::array<std::string_view, 4> names{"unknown", "unit", "integer", "rational"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace

ClockId TeslTermParser::clock() {
  if (!next_is_name()) reject_expected("a clock");
  if (script_.clocks.size() == max_clocks && !script_.clock_by_name.contains(next_span().text()))
    reject(next_span(), fmt::format("this is past the limit of {} clocks", max_clocks));
  const Span name = take();
  const auto [entry, is_new] =
      script_.clock_by_name.try_emplace(std::string(name.text()), script_.clocks.size());
  if (is_new) script_.clocks.push_back({.name = entry->first, .undeclared_mention = name});
  if (!is_in_directive_) info(entry->second).undeclared_mention.reset();
  return entry->second;
}

ClockIds TeslTermParser::clocks() {
  ClockIds all{clock()};
  while (accept(",") || (next_is_name() && !is_at_end_of_statement())) all.push_back(clock());
  return all;
}

bool TeslTermParser::next_is_tag() const { return next_is(Kind::Real) || next_is("<") || next_is("("); }

TeslTermParser::TagLiteral TeslTermParser::tag() {
  const Span first = next_span();
  if (accept("(")) {
    expect(")");
    return {TagType::Unit, 0, span_from(first)};
  }
  if (accept("<")) {
    const TagLiteral numerator = tag();
    expect("/");
    const TagLiteral denominator = tag();
    expect(">");
    if (numerator.type != TagType::Integer || denominator.type != TagType::Integer ||
        denominator.value.is_zero())
      reject(span_from(first), "a fraction is two integers, of which the second is not 0");
    return {TagType::Rational, numerator.value / denominator.value, span_from(first)};
  }
  if (!next_is(Kind::Real)) reject_expected("a tag");
  const std::string_view text = take().text();
  const std::optional<Rational> value = Rational::parse(text);
  if (!value) reject(first, "this is not a number", "a tag is such as 3, 1.5, 2E-3 or <1/3>");
  const bool is_integer =
      text.find("0x") != std::string_view::npos || text.find_first_of(".eE") == std::string_view::npos;
  return {is_integer ? TagType::Integer : TagType::Rational, *value, first};
}

std::uint64_t TeslTermParser::count(std::uint64_t least) {
  constexpr std::int64_t max_count = 1'000'000'000'000'000;
  if (!next_is(Kind::Real)) reject_expected("a whole number");
  const TagLiteral read = tag();
  if (!read.value.is_int64() || read.value < static_cast<std::int64_t>(least) || read.value > max_count)
    reject(read.span, fmt::format("this must be a whole number from {} to 1e15", least));
  return static_cast<std::uint64_t>(read.value.to_int64());
}

void TeslTermParser::set_type(ClockId clock, TagType type, const Span& where) {
  ClockInfo& known = info(clock);
  if (known.type != TagType::Unknown && known.type != type) {
    reject(where,
           fmt::format("'{}' has {} tags, but this makes them {}", known.name, name_of(known.type),
                       name_of(type)),
           known.type == TagType::Rational && type == TagType::Integer
               ? "write a rational with a point, as in 2.0"
               : "");
  }
  if (type == TagType::Unit && known.is_tagged)
    reject(where, fmt::format("'{}' has numbers for tags, but this makes them unit", known.name));
  known.type = type;
}

ClockId TeslTermParser::mark_tagged(ClockId clock, const Span& where) {
  if (info(clock).type == TagType::Unit)
    reject(where, fmt::format("'{}' is a unit clock, so its tag is no number", info(clock).name));
  info(clock).is_tagged = true;
  return clock;
}

TagExpression TeslTermParser::make(TagExpression::Kind kind, std::vector<TagExpression> operands) {
  return with_checked_size(TagExpression{kind, std::move(operands)}, next_span());
}

TagExpression TeslTermParser::expression() {
  const syntax::NestingGuard nesting(depth_, next_span(), max_depth);
  if (!accept("[")) return sum();
  std::vector<Rational> first_values;
  do {
    const TagLiteral first = tag();
    if (first.type == TagType::Unit) reject(first.span, "a relation is between numbers");
    first_values.push_back(first.value);
  } while (accept(",") || next_is_tag());
  expect("]");
  expect("->");
  TagExpression sequence = make(TagExpression::Kind::FollowedBy, {expression()});
  sequence.numbers = std::move(first_values);
  return sequence;
}

TagExpression TeslTermParser::sum() {
  TagExpression left = product();
  // In `x -1`, the lexer has made the sign a part of the number.
  const auto next_is_signed_number = [&] {
    return next_is(Kind::Real) && next_span().text().find_first_of("+-") == 0;
  };
  while (next_is("+") || next_is("-") || next_is_signed_number()) {
    const bool subtracts = accept("-");
    if (!subtracts) accept("+");
    left = make(subtracts ? TagExpression::Kind::Subtract : TagExpression::Kind::Add,
                {std::move(left), product()});
  }
  return left;
}

TagExpression TeslTermParser::product() {
  TagExpression left = factor();
  while (next_is("*") || next_is("/")) {
    const bool divides = take().text() == "/";
    left = make(divides ? TagExpression::Kind::Divide : TagExpression::Kind::Multiply,
                {std::move(left), factor()});
  }
  return left;
}

TagExpression TeslTermParser::factor() {
  using Node = TagExpression::Kind;
  const syntax::NestingGuard nesting(depth_, next_span(), max_depth);
  if (next_is("[")) return expression();
  if (accept("pre")) return make(Node::Previous, {factor()});
  if (accept("-")) return make(Node::Subtract, {{Node::Number, {}, {0}}, factor()});
  // `d x` is the difference x - pre x, where `pre x` is the value of x at the previous instant.
  if (accept("d")) {
    const TagExpression operand = factor();
    return make(Node::Subtract, {operand, make(Node::Previous, {operand})});
  }
  if (accept("(")) {
    TagExpression inner = expression();
    expect(")");
    return inner;
  }
  if (next_is_tag()) return {Node::Number, {}, {tag().value}};
  if (next_is_word_before("(") && next_is_name()) return call();
  if (!next_is_name()) reject_expected("an expression");
  const Span name = next_span();
  const auto known = script_.clock_by_name.find(name.text());
  const bool is_unknown = known == script_.clock_by_name.end() || info(known->second).undeclared_mention;
  const ClockId named = mark_tagged(clock(), name);
  // A relation alone does not tell whether `e` is a clock or Euler's number, so it needs a declaration.
  if (is_unknown && is_constant_name(name.text())) info(named).undeclared_mention = name;
  return {.kind = TagExpression::Kind::Tag, .clock = named};
}

TagExpression TeslTermParser::call() {
  const Span name = take();
  const auto function = math_functions().find(name.text());
  if (function == math_functions().end())
    reject(name, fmt::format("there is no function '{}'", name.text()),
           did_you_mean(name.text(), keys_of(math_functions())));
  std::vector<TagExpression> arguments;
  for (expect("("); !accept(")"); arguments.push_back(expression())) {
    if (!arguments.empty() && !accept(",")) reject_expected("',' or ')'");
  }
  if (arguments.size() != function->second.arity)
    reject(span_from(name), fmt::format("{} takes {} arguments", name.text(), function->second.arity));
  TagExpression result = make(TagExpression::Kind::Function, std::move(arguments));
  result.function = name.text();
  return result;
}

CtlFormula TeslTermParser::make(CtlFormula::Kind kind, std::vector<CtlFormula> operands) {
  return with_checked_size(CtlFormula{kind, std::move(operands)}, next_span());
}

CtlFormula TeslTermParser::formula() {
  using enum CtlFormula::Kind;
  CtlFormula left = implication();
  while (accept("<=>")) {
    const CtlFormula right = implication();
    left = make(And,
                {negation(make(And, {left, negation(right)})), negation(make(And, {negation(left), right}))});
  }
  return left;
}

CtlFormula TeslTermParser::implication() {
  const syntax::NestingGuard nesting(depth_, next_span(), max_depth);
  CtlFormula left = and_or_chain(false);
  return accept("=>") ? negation(make(CtlFormula::Kind::And, {std::move(left), negation(implication())}))
                      : left;
}

CtlFormula TeslTermParser::and_or_chain(bool is_conjunction) {
  const auto operand = [&] { return is_conjunction ? unary_formula() : and_or_chain(true); };
  CtlFormula left = operand();
  while (accept(is_conjunction ? "/\\" : "\\/")) {
    left = is_conjunction
               ? make(CtlFormula::Kind::And, {std::move(left), operand()})
               : negation(make(CtlFormula::Kind::And, {negation(std::move(left)), negation(operand())}));
  }
  return left;
}

CtlFormula TeslTermParser::unary_formula() {
  using enum CtlFormula::Kind;
  const syntax::NestingGuard nesting(depth_, next_span(), max_depth);
  if (accept("!")) return negation(unary_formula());
  if (accept("EX")) return make(ExistsNext, {unary_formula()});
  if (accept("EF")) return make(ExistsUntil, {{True}, unary_formula()});
  if (accept("EG")) return make(ExistsAlways, {unary_formula()});
  if (accept("AX")) return negation(make(ExistsNext, {negation(unary_formula())}));
  if (accept("AF")) return negation(make(ExistsAlways, {negation(unary_formula())}));
  if (accept("AG")) return negation(make(ExistsUntil, {{True}, negation(unary_formula())}));
  if (accept("(")) {
    CtlFormula inner = formula();
    expect(")");
    return inner;
  }
  const bool is_quantifier = (next_is("A") || next_is("E")) && next_is_word_before("[");
  if (!is_quantifier) {
    if (next_is_name() && !script_.clock_by_name.contains(next_span().text())) {
      if (accept("true")) return {True};
      if (accept("false")) return negation({True});
    }
    return {.kind = Ticks, .clock = clock()};
  }
  const bool is_universal = take().text() == "A";
  expect("[");
  const CtlFormula stay = formula();
  expect("U");
  const CtlFormula goal = formula();
  expect("]");
  if (!is_universal) return make(ExistsUntil, {stay, goal});
  return make(And,
              {negation(make(ExistsUntil, {negation(goal), make(And, {negation(stay), negation(goal)})})),
               negation(make(ExistsAlways, {negation(goal)}))});
}

}  // namespace assay::tesl
