#include "kernel/tesl/linear.h"

#include <algorithm>
#include <array>

#include "kernel/base/errors.h"
#include "kernel/tesl/functions.h"

namespace assay::tesl {
namespace {

using Node = Expression::Kind;
using Kind = Reading::Kind;

Reading combine(Node op, const Reading& a, const Reading& b) {
  const auto is_zero = [](const Reading& one) {
    return one.kind == Kind::Linear && one.form.is_constant() && one.form.constant.is_zero();
  };
  if (op == Node::Divide && is_zero(b)) return {Kind::Silent};
  if (a.kind != Kind::Linear || b.kind != Kind::Linear) return {std::max(a.kind, b.kind)};
  if (op == Node::Add || op == Node::Subtract)
    return {Kind::Linear, a.form.plus(op == Node::Add ? 1 : -1, b.form)};
  if (b.form.is_constant())
    return {Kind::Linear, Form{}.plus(op == Node::Divide ? 1 / b.form.constant : b.form.constant, a.form)};
  if (op == Node::Multiply && a.form.is_constant())
    return {Kind::Linear, Form{}.plus(a.form.constant, b.form)};
  return {Kind::Stuck};
}

Reading call(const Expression& expression, std::uint64_t age, const TagSource& tags, std::uint64_t lag) {
  std::array<double, 2> arguments{};
  Kind kind = Kind::Linear;
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const Reading argument = read(expression.operands[i], age, tags, lag);
    kind = std::max({kind, argument.kind, argument.form.is_constant() ? Kind::Linear : Kind::Stuck});
    arguments.at(i) = argument.form.constant.to_double();
  }
  if (kind != Kind::Linear) return {kind};
  const std::optional<Rational> value =
      Rational::near(functions().at(expression.function).apply(arguments[0], arguments[1]));
  return value ? Reading{Kind::Linear, {*value}} : Reading{Kind::Stuck};
}

}  // namespace

Form Form::plus(const Rational& factor, const Form& other) const {
  Form sum{constant + factor * other.constant};
  auto own = terms.begin();
  for (const auto& [symbol, multiple] : other.terms) {
    while (own != terms.end() && own->first < symbol) sum.terms.push_back(*own++);
    const Rational both =
        factor * multiple + (own != terms.end() && own->first == symbol ? (own++)->second : 0);
    if (!both.is_zero()) sum.terms.emplace_back(symbol, both);
  }
  sum.terms.insert(sum.terms.end(), own, terms.end());
  return sum;
}

Form Equations::operator[](Symbol symbol) {
  std::optional<Form>& solution = solutions_[symbol];
  if (!solution) return Form::of(symbol);
  if (!solution->is_constant()) solution = reduced(*solution);
  return *solution;
}

/// From the highest symbol down, without recursion: a chain may be as long as a run.
Form Equations::reduced(const Form& form) {
  Form rest = form;
  std::vector<std::pair<Symbol, Rational>> free;
  while (!rest.is_constant()) {
    const auto [symbol, multiple] = rest.terms.back();
    rest.terms.pop_back();
    if (is_free(symbol)) {
      free.emplace_back(symbol, multiple);
    } else {
      rest = rest.plus(multiple, *solutions_[symbol]);
    }
  }
  return {rest.constant, {free.rbegin(), free.rend()}};
}

bool Equations::add(const Form& form) {
  Form rest = reduced(form);
  if (rest.is_constant()) return rest.constant.is_zero();
  const auto [symbol, multiple] = rest.terms.back();
  rest.terms.pop_back();
  solutions_[symbol] = Form{}.plus(-1 / multiple, rest);
  return true;
}

Reading read(const Expression& expression, std::uint64_t age, const TagSource& tags, std::uint64_t lag) {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Node::Number: return {Kind::Linear, {expression.numbers.front()}};
    case Node::Tag: return {Kind::Linear, tags(expression.clock, lag)};
    case Node::Previous: return lag + 1 < age ? read(operands[0], age, tags, lag + 1) : Reading{Kind::Silent};
    case Node::FollowedBy:
      return age - lag <= expression.numbers.size()
                 ? Reading{Kind::Linear, {expression.numbers[age - lag - 1]}}
                 : read(operands[0], age, tags, lag);
    case Node::Function: return call(expression, age, tags, lag);
    case Node::Add:
    case Node::Subtract:
    case Node::Multiply:
    case Node::Divide:
      return combine(expression.kind, read(operands[0], age, tags, lag), read(operands[1], age, tags, lag));
  }
  unreachable();
}

Reading read(const Relation& relation, std::uint64_t age, const TagSource& tags) {
  return combine(Node::Subtract, read(relation.left, age, tags), read(relation.right, age, tags));
}

}  // namespace assay::tesl
