#include "kernel/tesl/linear.h"

#include <algorithm>
#include <array>
#include <limits>

#include "kernel/base/errors.h"
#include "kernel/tesl/functions.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

using Node = Expression::Kind;
using Kind = Reading::Kind;

/// Limits the size of products. A tag that is squared at each instant would soon be too long to compute.
constexpr std::size_t most_bits = 1U << 20U;

bool is_surely_zero(const Ball& number) { return number.is_exact() && number.value.is_zero(); }

/// Multiplies, and keeps the radius from underflowing to 0, which would make the product look exact.
Ball product(const Ball& a, const Ball& b) {
  Ball result = a * b;
  if ((!a.is_exact() || !b.is_exact()) && !is_surely_zero(a) && !is_surely_zero(b))
    result.radius += std::numeric_limits<double>::min() * (1 + a.radius + b.radius);
  return result;
}

Reading combine(Node op, const Reading& a, const Reading& b) {
  const bool is_by_constant = b.kind == Kind::Linear && b.form.is_constant();
  if (op == Node::Divide && is_by_constant && b.form.constant.may_be_zero())
    return {std::max(a.kind, Reading::without_value(b.form.constant))};
  if (a.kind != Kind::Linear || b.kind != Kind::Linear) return {std::max(a.kind, b.kind)};
  if (op == Node::Add || op == Node::Subtract)
    return {Kind::Linear, a.form.plus(op == Node::Add ? 1 : -1, b.form)};
  if (a.form.constant.value.bits() + b.form.constant.value.bits() > most_bits) return {Kind::Unclear};
  if (is_by_constant)
    return {Kind::Linear,
            Form{}.plus(op == Node::Divide ? reciprocal(b.form.constant) : b.form.constant, a.form)};
  if (op == Node::Multiply && a.form.is_constant())
    return {Kind::Linear, Form{}.plus(a.form.constant, b.form)};
  return {Kind::Stuck};
}

Reading call(const Expression& expression, std::uint64_t age, const TagSource& tags, std::uint64_t lag) {
  std::array<Ball, 2> arguments{};
  Kind kind = Kind::Linear;
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const Reading argument = read(expression.operands[i], age, tags, lag);
    kind = std::max({kind, argument.kind, argument.form.is_constant() ? Kind::Linear : Kind::Stuck});
    arguments.at(i) = argument.form.constant;
  }
  return kind == Kind::Linear ? functions().at(expression.function)(arguments) : Reading{kind};
}

}  // namespace

bool Form::is_exact() const {
  return constant.is_exact() &&
         std::ranges::all_of(terms, [](const auto& term) { return term.second.is_exact(); });
}

Form Form::plus(const Ball& factor, const Form& other) const {
  Form sum{constant + product(factor, other.constant)};
  report_work((1 + terms.size() + other.terms.size()) *
              (1 + (factor.value.bits() + sum.constant.value.bits()) / 256));
  auto own = terms.begin();
  for (const auto& [symbol, multiple] : other.terms) {
    while (own != terms.end() && own->first < symbol) sum.terms.push_back(*own++);
    const Ball both =
        product(factor, multiple) + (own != terms.end() && own->first == symbol ? (own++)->second : Ball{});
    if (!is_surely_zero(both)) sum.terms.emplace_back(symbol, both);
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

/// Substitutes solved symbols, from the highest down. It does not recurse, since a chain of substitutions may
/// be as long as a run.
Form Equations::reduced(const Form& form) {
  Form rest = form;
  std::vector<std::pair<Symbol, Ball>> free;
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

std::optional<Ball> Equations::add(const Form& form) {
  Form rest = reduced(form);
  if (rest.is_constant()) return rest.constant;
  const auto [symbol, multiple] = rest.terms.back();
  if (multiple.may_be_zero()) return std::nullopt;
  rest.terms.pop_back();
  solutions_[symbol] = Form{}.plus(Ball{} - reciprocal(multiple), rest);
  return Ball{};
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
