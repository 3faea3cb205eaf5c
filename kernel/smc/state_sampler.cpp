#include "kernel/smc/state_sampler.h"

#include <algorithm>
#include <set>

#include "kernel/ir/subexpressions.h"

namespace assay::smc {
namespace {

using ir::Value;

constexpr std::size_t max_boundary_values = 100;

/// Returns 1, or for a nonzero real, a power of ten between 1% and 10% of its magnitude.
Value small_step_for(Value value, ir::Type type) {
  if (type != ir::Type::Real || value == 0) return 1;
  return std::pow(10, std::floor(std::log10(std::abs(value))) - 1);
}

/// Rounds to 12 significant digits, to remove the rounding error that adding decimal fractions leaves.
Value round_decimal(Value value) {
  const Value scale = std::pow(10, 11 - std::floor(std::log10(std::abs(value))));
  return scale >= 1 && scale < 1e22 ? std::round(value * scale) / scale : value;
}

std::set<Value> constants_in(const ir::ExprPool& pool, ir::ExprId expression) {
  std::set<Value> numbers;
  for (const ir::ExprId part : subexpressions_of(pool, {expression})) {
    const std::optional<Value> value = pool.constant_value(part);
    if (value && std::isfinite(*value)) numbers.insert(*value);
  }
  return numbers;
}

bool is_comparison(const ir::ExprPool& pool, ir::ExprId id) {
  const auto* binary = std::get_if<ir::Binary>(&pool[id].node);
  return binary != nullptr && pool[id].type == ir::Type::Bool && pool[binary->lhs].type != ir::Type::Bool;
}

}  // namespace

StateSampler::StateSampler(const ir::Model& model, std::span<const ir::VarId> variables,
                           std::vector<ir::ExprId> expressions)
    : model_(model), variables_(variables) {
  const ir::ExprPool& pool = model.expressions;
  std::map<ir::VarId, std::set<Value>> numbers;
  for (const ir::ExprId part : subexpressions_of(pool, std::move(expressions))) {
    if (!is_comparison(pool, part)) continue;
    const std::set<Value> compared = constants_in(pool, part);
    for (const ir::VarId id : pool.variables_read({part})) {
      std::set<Value>& own = numbers[id];
      for (auto next = compared.begin(); next != compared.end() && own.size() < max_boundary_values; ++next)
        own.insert(*next);
    }
  }
  for (const ir::VarId id : variables) {
    numbers[id].insert({0, model[id].initial});
    boundary_values_.emplace_back(numbers[id].begin(), numbers[id].end());
  }
}

void StateSampler::mutate(ir::State& state, std::mt19937_64& random) const {
  if (state.empty()) return;
  const auto pick = [&](const std::vector<Value>& values) {
    return values[random_index(values.size(), random)];
  };
  const std::size_t position = random_index(state.size(), random);
  const ir::Variable& variable = model_[variables_[position]];
  const ir::Range& range = variable.range;
  if (variable.type == ir::Type::Bool || variable.enumerators) {
    const auto count = static_cast<std::size_t>(range.high - range.low) + 1;
    state[position] = range.low + static_cast<Value>(random_index(count, random));
    return;
  }
  const Value boundary = pick(boundary_values_[position]);
  const Value near = boundary + pick({-1, 0, 1}) * small_step_for(boundary, variable.type);
  // The less likely choices help with conditions on sums, differences and products of variables.
  Value value = round_decimal(pick({near, near, near, near, -near, near + pick(state), near / 2, near * 10}));
  if (variable.type == ir::Type::Int) value = std::round(value);
  value = std::clamp(value, std::max(range.low, -ir::max_real), std::min(range.high, ir::max_real));
  if (variable.is_single_precision) value = *apply(ir::UnaryOp::ToSingle, ir::Type::Real, value);
  if (range.contains(value)) state[position] = value + 0.0;  // Adding zero turns -0 into 0.
}

}  // namespace assay::smc
