#include "kernel/tesl/definedness.h"

#include <algorithm>
#include <array>

#include "kernel/tesl/math_functions.h"

namespace assay::tesl {
namespace {

using TagExpressionKind = TagExpression::Kind;

bool is_constant(const TagExpression& expression) {
  return expression.kind != TagExpressionKind::Tag && expression.kind != TagExpressionKind::Previous &&
         expression.kind != TagExpressionKind::FollowedBy &&
         std::ranges::all_of(expression.operands, is_constant);
}

/// Returns the value of a constant expression that is certainly defined, and otherwise nothing.
std::optional<Ball> constant_value(const TagExpression& expression) {
  if (!is_constant(expression)) return std::nullopt;
  const LinearizedExpression linearized = linearize(expression, 1, {});
  if (linearized.kind != LinearizedExpression::Kind::Linear || has_marginal_argument(expression, 1, {}))
    return std::nullopt;
  return linearized.form.constant;
}

}  // namespace

bool may_be_undefined(const TagExpression& expression) {
  const std::vector<TagExpression>& operands = expression.operands;
  if (std::ranges::any_of(operands, [](const TagExpression& operand) { return may_be_undefined(operand); }))
    return true;
  if (expression.kind == TagExpressionKind::Divide)
    return constant_value(operands[1]).value_or(Ball{}).may_be_zero();
  if (expression.kind != TagExpressionKind::Function) return false;
  const MathFunction& function = math_functions().at(expression.function);
  if (function.is_total() || constant_value(expression)) return false;
  if (function.domain != MathFunction::Domain::PowerDomain) return true;
  const std::optional<Ball> base = constant_value(operands[0]);
  const std::optional<Ball> exponent = constant_value(operands[1]);
  const bool has_positive_base = base && base->value > 0 && !base->may_be_zero();
  const bool is_product =
      exponent && exponent->is_exact() && exponent->value.is_integer() && exponent->value >= 0;
  return !has_positive_base && !is_product;
}

bool has_function(const TagExpression& expression) {
  return expression.kind == TagExpressionKind::Function ||
         std::ranges::any_of(expression.operands, has_function);
}

bool has_marginal_argument(const TagExpression& expression, std::uint64_t age, const TagSource& tags,
                           std::uint64_t lag) {
  if (expression.kind == TagExpressionKind::FollowedBy && age - lag <= expression.numbers.size())
    return false;
  const std::uint64_t inner_lag = lag + (expression.kind == TagExpressionKind::Previous ? 1 : 0);
  for (const TagExpression& operand : expression.operands) {
    if (has_marginal_argument(operand, age, tags, inner_lag)) return true;
  }
  if (expression.kind != TagExpressionKind::Function) return false;
  const MathFunction& function = math_functions().at(expression.function);
  if (function.is_total()) return false;
  std::array<Ball, 2> arguments{};
  for (std::size_t i = 0; i < function.arity; ++i)
    arguments.at(i) = linearize(expression.operands[i], age, tags, lag).form.constant;
  return function.is_marginal(arguments);
}

}  // namespace assay::tesl
