#include "kernel/tesl/linear.h"

#include <algorithm>
#include <array>
#include <limits>

#include "kernel/support/errors.h"
#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/math_functions.h"

namespace assay::tesl {
namespace {

using TagExpressionKind = TagExpression::Kind;
using Linearity = LinearizedExpression::Kind;

/// Limits the size of products. A tag that is squared at each instant would soon be too long to compute.
constexpr std::size_t max_coefficient_bits = 1U << 20U;

bool is_exactly_zero(const Ball& number) { return number.is_exact() && number.value.is_zero(); }

/// Multiplies, and keeps the radius from underflowing to 0, which would make the product look exact.
Ball product(const Ball& a, const Ball& b) {
  Ball result = a * b;
  if ((!a.is_exact() || !b.is_exact()) && !is_exactly_zero(a) && !is_exactly_zero(b))
    result.radius += std::numeric_limits<double>::min() * (1 + a.radius + b.radius);
  return result;
}

LinearizedExpression combine(TagExpressionKind op, const LinearizedExpression& a,
                             const LinearizedExpression& b) {
  const bool is_by_constant = b.kind == Linearity::Linear && b.form.is_constant();
  if (op == TagExpressionKind::Divide && is_by_constant && b.form.constant.may_be_zero())
    return {std::max(a.kind, LinearizedExpression::kind_if_zero(b.form.constant))};
  if (a.kind != Linearity::Linear || b.kind != Linearity::Linear) return {std::max(a.kind, b.kind)};
  if (op == TagExpressionKind::Add || op == TagExpressionKind::Subtract)
    return {Linearity::Linear, a.form.plus_scaled(op == TagExpressionKind::Add ? 1 : -1, b.form)};
  if (a.form.constant.value.big_bit_count() + b.form.constant.value.big_bit_count() > max_coefficient_bits)
    return {Linearity::Unknown};
  if (is_by_constant)
    return {Linearity::Linear,
            LinearForm{}.plus_scaled(
                op == TagExpressionKind::Divide ? reciprocal(b.form.constant) : b.form.constant, a.form)};
  if (op == TagExpressionKind::Multiply && a.form.is_constant())
    return {Linearity::Linear, LinearForm{}.plus_scaled(a.form.constant, b.form)};
  return {Linearity::Nonlinear};
}

LinearizedExpression linearize_call(const TagExpression& expression, std::uint64_t age, const TagSource& tags,
                                    std::uint64_t lag) {
  std::array<Ball, 2> arguments{};
  Linearity kind = Linearity::Linear;
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const LinearizedExpression argument = linearize(expression.operands[i], age, tags, lag);
    kind = std::max(
        {kind, argument.kind, argument.form.is_constant() ? Linearity::Linear : Linearity::Nonlinear});
    arguments.at(i) = argument.form.constant;
  }
  return kind == Linearity::Linear ? math_functions().at(expression.function)(arguments)
                                   : LinearizedExpression{kind};
}

}  // namespace

bool LinearForm::is_exact() const {
  return constant.is_exact() &&
         std::ranges::all_of(terms, [](const auto& term) { return term.second.is_exact(); });
}

LinearForm LinearForm::plus_scaled(const Ball& factor, const LinearForm& other) const {
  LinearForm sum{constant + product(factor, other.constant)};
  report_work((1 + terms.size() + other.terms.size()) *
              (1 + (factor.value.big_bit_count() + sum.constant.value.big_bit_count()) / 256));
  auto own = terms.begin();
  for (const auto& [symbol, coefficient] : other.terms) {
    while (own != terms.end() && own->first < symbol) sum.terms.push_back(*own++);
    const Ball both = product(factor, coefficient) +
                      (own != terms.end() && own->first == symbol ? (own++)->second : Ball{});
    if (!is_exactly_zero(both)) sum.terms.emplace_back(symbol, both);
  }
  sum.terms.insert(sum.terms.end(), own, terms.end());
  return sum;
}

LinearForm LinearSystem::operator[](LinearSymbol symbol) {
  std::optional<LinearForm>& solution = solutions_[symbol];
  if (!solution) return LinearForm::from_symbol(symbol);
  if (!solution->is_constant()) solution = reduce(*solution);
  return *solution;
}

/// Substitutes solved symbols, from the highest down. It does not recurse, since a chain of substitutions may
/// be as long as a run.
LinearForm LinearSystem::reduce(const LinearForm& form) {
  LinearForm rest = form;
  std::vector<std::pair<LinearSymbol, Ball>> free;
  while (!rest.is_constant()) {
    const auto [symbol, coefficient] = rest.terms.back();
    rest.terms.pop_back();
    if (is_free(symbol)) {
      free.emplace_back(symbol, coefficient);
    } else {
      rest = rest.plus_scaled(coefficient, *solutions_[symbol]);
    }
  }
  return {rest.constant, {free.rbegin(), free.rend()}};
}

std::optional<Ball> LinearSystem::add(const LinearForm& form) {
  LinearForm rest = reduce(form);
  if (rest.is_constant()) return rest.constant;
  const auto [symbol, coefficient] = rest.terms.back();
  if (coefficient.may_be_zero()) return std::nullopt;
  rest.terms.pop_back();
  solutions_[symbol] = LinearForm{}.plus_scaled(Ball{} - reciprocal(coefficient), rest);
  return Ball{};
}

LinearizedExpression linearize(const TagExpression& expression, std::uint64_t age, const TagSource& tags,
                               std::uint64_t lag) {
  const std::vector<TagExpression>& operands = expression.operands;
  switch (expression.kind) {
    case TagExpressionKind::Number: return {Linearity::Linear, {expression.numbers.front()}};
    case TagExpressionKind::Tag: return {Linearity::Linear, tags(expression.clock, lag)};
    case TagExpressionKind::Previous:
      return lag + 1 < age ? linearize(operands[0], age, tags, lag + 1)
                           : LinearizedExpression{Linearity::BeforeFirstInstant};
    case TagExpressionKind::FollowedBy:
      return age - lag <= expression.numbers.size()
                 ? LinearizedExpression{Linearity::Linear, {expression.numbers[age - lag - 1]}}
                 : linearize(operands[0], age, tags, lag);
    case TagExpressionKind::Function: return linearize_call(expression, age, tags, lag);
    case TagExpressionKind::Add:
    case TagExpressionKind::Subtract:
    case TagExpressionKind::Multiply:
    case TagExpressionKind::Divide:
      return combine(expression.kind, linearize(operands[0], age, tags, lag),
                     linearize(operands[1], age, tags, lag));
  }
  unreachable();
}

LinearizedExpression linearize(const TagRelation& relation, std::uint64_t age, const TagSource& tags) {
  return combine(TagExpressionKind::Subtract, linearize(relation.left, age, tags),
                 linearize(relation.right, age, tags));
}

}  // namespace assay::tesl
