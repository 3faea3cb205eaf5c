#include "kernel/tesl/domains.h"

#include <algorithm>
#include <array>

#include "kernel/tesl/functions.h"

namespace assay::tesl {
namespace {

using Node = Expression::Kind;

bool is_constant(const Expression& expression) {
  return expression.kind != Node::Tag && expression.kind != Node::Previous &&
         expression.kind != Node::FollowedBy && std::ranges::all_of(expression.operands, is_constant);
}

/// Returns the value of a constant expression that is certainly defined, and otherwise nothing.
std::optional<Ball> value_of(const Expression& expression) {
  if (!is_constant(expression)) return std::nullopt;
  const Reading reading = read(expression, 1, {});
  if (reading.kind != Reading::Kind::Linear || has_marginal_argument(expression, 1, {})) return std::nullopt;
  return reading.form.constant;
}

}  // namespace

bool may_lack_value(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  if (std::ranges::any_of(operands, [](const Expression& operand) { return may_lack_value(operand); }))
    return true;
  if (expression.kind == Node::Divide) return value_of(operands[1]).value_or(Ball{}).may_be_zero();
  if (expression.kind != Node::Function) return false;
  const Function& function = functions().at(expression.function);
  if (function.is_total() || value_of(expression)) return false;
  if (function.domain != Function::Domain::OfPower) return true;
  const std::optional<Ball> base = value_of(operands[0]);
  const std::optional<Ball> exponent = value_of(operands[1]);
  const bool has_positive_base = base && base->value > 0 && !base->may_be_zero();
  const bool is_product =
      exponent && exponent->is_exact() && exponent->value.is_whole() && exponent->value >= 0;
  return !has_positive_base && !is_product;
}

bool has_function(const Expression& expression) {
  return expression.kind == Node::Function || std::ranges::any_of(expression.operands, has_function);
}

bool has_marginal_argument(const Expression& expression, std::uint64_t age, const TagSource& tags,
                           std::uint64_t lag) {
  if (expression.kind == Node::FollowedBy && age - lag <= expression.numbers.size()) return false;
  const std::uint64_t inner_lag = lag + (expression.kind == Node::Previous ? 1 : 0);
  for (const Expression& operand : expression.operands) {
    if (has_marginal_argument(operand, age, tags, inner_lag)) return true;
  }
  if (expression.kind != Node::Function) return false;
  const Function& function = functions().at(expression.function);
  if (function.is_total()) return false;
  std::array<Ball, 2> arguments{};
  for (std::size_t i = 0; i < function.arity; ++i)
    arguments.at(i) = read(expression.operands[i], age, tags, lag).form.constant;
  return function.is_marginal(arguments);
}

}  // namespace assay::tesl
