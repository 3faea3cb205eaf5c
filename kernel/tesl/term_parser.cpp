#include "kernel/tesl/term_parser.h"

#include <fmt/format.h>

#include <array>

#include "kernel/base/spelling.h"
#include "kernel/syntax/nesting.h"
#include "kernel/tesl/functions.h"

namespace assay::tesl {
namespace {

constexpr int max_depth = 200;
constexpr std::size_t max_size = 2000;

template <class Node>
Node sized(Node node, const Span& where) {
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

Clock TermParser::clock() {
  if (!sees_name()) expected("a clock");
  if (script_.clocks.size() == max_clocks && !script_.clock_by_name.contains(here().text()))
    reject(here(), fmt::format("this is past the limit of {} clocks", max_clocks));
  const Span name = take();
  const auto [entry, is_new] =
      script_.clock_by_name.try_emplace(std::string(name.text()), script_.clocks.size());
  if (is_new) script_.clocks.push_back({.name = entry->first, .stray_mention = name});
  if (!is_in_directive_) info(entry->second).stray_mention.reset();
  return entry->second;
}

Clocks TermParser::clocks() {
  Clocks all{clock()};
  while (accept(",") || (sees_name() && !is_at_end_of_statement())) all.push_back(clock());
  return all;
}

bool TermParser::sees_tag() const { return sees(Kind::Number) || sees("<") || sees("("); }

TermParser::Tag TermParser::tag() {
  const Span first = here();
  if (accept("(")) {
    expect(")");
    return {TagType::Unit, 0, since(first)};
  }
  if (accept("<")) {
    const Tag top = tag();
    expect("/");
    const Tag bottom = tag();
    expect(">");
    if (top.type != TagType::Integer || bottom.type != TagType::Integer || bottom.value.is_zero())
      reject(since(first), "a fraction is two integers, of which the second is not 0");
    return {TagType::Rational, top.value / bottom.value, since(first)};
  }
  if (!sees(Kind::Number)) expected("a tag");
  const std::string_view text = take().text();
  const std::optional<Rational> value = Rational::parse(text);
  if (!value) reject(first, "this is not a number", "a tag is such as 3, 1.5, 2E-3 or <1/3>");
  const bool is_integer =
      text.find("0x") != std::string_view::npos || text.find_first_of(".eE") == std::string_view::npos;
  return {is_integer ? TagType::Integer : TagType::Rational, *value, first};
}

std::uint64_t TermParser::count(std::uint64_t least) {
  constexpr std::int64_t most = 1'000'000'000'000'000;
  if (!sees(Kind::Number)) expected("a whole number");
  const Tag read = tag();
  if (!read.value.is_word() || read.value < static_cast<std::int64_t>(least) || read.value > most)
    reject(read.span, fmt::format("this must be a whole number from {} to 1e15", least));
  return static_cast<std::uint64_t>(read.value.word());
}

void TermParser::give_type(Clock clock, TagType type, const Span& where) {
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

Clock TermParser::tagged(Clock clock, const Span& where) {
  if (info(clock).type == TagType::Unit)
    reject(where, fmt::format("'{}' is a unit clock, so its tag is no number", info(clock).name));
  info(clock).is_tagged = true;
  return clock;
}

Expression TermParser::make(Expression::Kind kind, std::vector<Expression> operands) {
  return sized(Expression{kind, std::move(operands)}, here());
}

Expression TermParser::expression() {
  const syntax::Nesting nesting(depth_, here(), max_depth);
  if (!accept("[")) return sum();
  std::vector<Rational> firsts;
  do {
    const Tag first = tag();
    if (first.type == TagType::Unit) reject(first.span, "a relation is between numbers");
    firsts.push_back(first.value);
  } while (accept(",") || sees_tag());
  expect("]");
  expect("->");
  Expression sequence = make(Expression::Kind::FollowedBy, {expression()});
  sequence.numbers = std::move(firsts);
  return sequence;
}

Expression TermParser::sum() {
  Expression left = product();
  // In `x -1`, the lexer has made the sign a part of the number.
  const auto sees_signed = [&] { return sees(Kind::Number) && here().text().find_first_of("+-") == 0; };
  while (sees("+") || sees("-") || sees_signed()) {
    const bool subtracts = accept("-");
    if (!subtracts) accept("+");
    left = make(subtracts ? Expression::Kind::Subtract : Expression::Kind::Add, {std::move(left), product()});
  }
  return left;
}

Expression TermParser::product() {
  Expression left = factor();
  while (sees("*") || sees("/")) {
    const bool divides = take().text() == "/";
    left = make(divides ? Expression::Kind::Divide : Expression::Kind::Multiply, {std::move(left), factor()});
  }
  return left;
}

Expression TermParser::factor() {
  using Node = Expression::Kind;
  const syntax::Nesting nesting(depth_, here(), max_depth);
  if (sees("[")) return expression();
  if (accept("pre")) return make(Node::Previous, {factor()});
  if (accept("-")) return make(Node::Subtract, {{Node::Number, {}, {0}}, factor()});
  if (accept("d")) {
    const Expression operand = factor();
    return make(Node::Subtract, {operand, make(Node::Previous, {operand})});
  }
  if (accept("(")) {
    Expression inner = expression();
    expect(")");
    return inner;
  }
  if (sees_tag()) return {Node::Number, {}, {tag().value}};
  if (sees_after("(") && sees_name()) return call();
  if (!sees_name()) expected("an expression");
  const Span name = here();
  const auto known = script_.clock_by_name.find(name.text());
  const bool is_unknown = known == script_.clock_by_name.end() || info(known->second).stray_mention;
  const Clock named = tagged(clock(), name);
  // A relation alone does not tell whether `e` is a quantity or Euler's number, so it needs a declaration.
  if (is_unknown && names_constant(name.text())) info(named).stray_mention = name;
  return {.kind = Expression::Kind::Tag, .clock = named};
}

Expression TermParser::call() {
  const Span name = take();
  const auto function = functions().find(name.text());
  if (function == functions().end())
    reject(name, fmt::format("there is no function '{}'", name.text()),
           did_you_mean(name.text(), keys_of(functions())));
  std::vector<Expression> arguments;
  for (expect("("); !accept(")"); arguments.push_back(expression())) {
    if (!arguments.empty() && !accept(",")) expected("',' or ')'");
  }
  if (arguments.size() != function->second.arity)
    reject(since(name), fmt::format("{} takes {} arguments", name.text(), function->second.arity));
  Expression made = make(Expression::Kind::Function, std::move(arguments));
  made.function = name.text();
  return made;
}

CtlFormula TermParser::make(CtlFormula::Kind kind, std::vector<CtlFormula> operands) {
  return sized(CtlFormula{kind, std::move(operands)}, here());
}

CtlFormula TermParser::formula() {
  using enum CtlFormula::Kind;
  CtlFormula left = implication();
  while (accept("<=>")) {
    const CtlFormula right = implication();
    left = make(And,
                {negation(make(And, {left, negation(right)})), negation(make(And, {negation(left), right}))});
  }
  return left;
}

CtlFormula TermParser::implication() {
  const syntax::Nesting nesting(depth_, here(), max_depth);
  CtlFormula left = junction(false);
  return accept("=>") ? negation(make(CtlFormula::Kind::And, {std::move(left), negation(implication())}))
                      : left;
}

CtlFormula TermParser::junction(bool is_conjunction) {
  const auto operand = [&] { return is_conjunction ? modality() : junction(true); };
  CtlFormula left = operand();
  while (accept(is_conjunction ? "/\\" : "\\/")) {
    left = is_conjunction
               ? make(CtlFormula::Kind::And, {std::move(left), operand()})
               : negation(make(CtlFormula::Kind::And, {negation(std::move(left)), negation(operand())}));
  }
  return left;
}

CtlFormula TermParser::modality() {
  using enum CtlFormula::Kind;
  const syntax::Nesting nesting(depth_, here(), max_depth);
  if (accept("!")) return negation(modality());
  if (accept("EX")) return make(ExistsNext, {modality()});
  if (accept("EF")) return make(ExistsUntil, {{True}, modality()});
  if (accept("EG")) return make(ExistsAlways, {modality()});
  if (accept("AX")) return negation(make(ExistsNext, {negation(modality())}));
  if (accept("AF")) return negation(make(ExistsAlways, {negation(modality())}));
  if (accept("AG")) return negation(make(ExistsUntil, {{True}, negation(modality())}));
  if (accept("(")) {
    CtlFormula inner = formula();
    expect(")");
    return inner;
  }
  const bool is_quantifier = (sees("A") || sees("E")) && sees_after("[");
  if (!is_quantifier) {
    if (sees_name() && !script_.clock_by_name.contains(here().text())) {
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
