#include "kernel/ir/uniform_draws.h"

#include <algorithm>
#include <set>

namespace assay::ir {
namespace {

const Binary* as_binary(const ExprPool& pool, ExprId id, BinaryOp op) {
  const auto* binary = std::get_if<Binary>(&pool[id].node);
  return binary != nullptr && binary->op == op ? binary : nullptr;
}

ExprId strip_to_single(const ExprPool& pool, ExprId id) {
  const auto* unary = std::get_if<Unary>(&pool[id].node);
  return unary != nullptr && unary->op == UnaryOp::ToSingle ? unary->operand : id;
}

template <class Kind>
void for_each_of_kind(const Model& model, const std::function<void(const Kind&)>& visit) {
  for (const Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const Statement& statement) {
      if (const auto* node = std::get_if<Kind>(&statement.node)) visit(*node);
    });
  }
}

}  // namespace

ExprId scale_variate(ExprPool& pool, ExprId low, ExprId high, ExprId variate) {
  const ExprId offset = pool.binary(BinaryOp::Multiply, pool.binary(BinaryOp::Subtract, high, low), variate);
  return pool.binary(BinaryOp::Min, pool.unary(UnaryOp::CheckFinite, pool.binary(BinaryOp::Add, low, offset)),
                     high);
}

std::map<VarId, UniformDraw> find_uniform_draws(const Model& model) {
  std::set<VarId> variates;
  for_each_of_kind<Draw>(model, [&](const Draw& draw) {
    if (draw.distribution == DrawDistribution::Uniform) variates.insert(draw.variable);
  });
  const ExprPool& pool = model.expressions;
  std::map<VarId, UniformDraw> draws;
  for (std::uint32_t i = 0; i < pool.size() && draws.size() < variates.size(); ++i) {
    const ExprId id{i};
    const Binary* capped = as_binary(pool, id, BinaryOp::Min);
    const Binary* sum = capped != nullptr ? as_binary(pool, capped->lhs, BinaryOp::Add) : nullptr;
    const Binary* offset = sum != nullptr ? as_binary(pool, sum->rhs, BinaryOp::Multiply) : nullptr;
    const Read* variate = offset != nullptr ? std::get_if<Read>(&pool[offset->rhs].node) : nullptr;
    if (variate != nullptr && variates.contains(variate->variable) && !pool[id].range.may_fail)
      draws.try_emplace(variate->variable, UniformDraw{sum->lhs, capped->rhs, id});
  }
  return draws;
}

Value nearest_value(const Model& model, const UniformInput& input, Value wanted) {
  const Value value = std::clamp(wanted, input.range.low, input.range.high);
  return model[input.variable].is_single_precision ? *apply(UnaryOp::ToSingle, Type::Real, value) : value;
}

std::vector<UniformInput> find_uniform_inputs(const Model& model) {
  const ExprPool& pool = model.expressions;
  std::map<ExprId, Range> intervals;
  for (const auto& [variate, draw] : find_uniform_draws(model)) {
    if (pool.constant_value(draw.low) && pool.constant_value(draw.high))
      intervals[draw.value] = {*pool.constant_value(draw.low), *pool.constant_value(draw.high)};
  }
  std::map<VarId, Range> ranges;
  for_each_of_kind<Assignment>(model, [&](const Assignment& assignment) {
    const auto interval = intervals.find(strip_to_single(pool, assignment.value));
    if (interval != intervals.end() && model[assignment.variable].role == Role::Input)
      ranges[assignment.variable] = interval->second;
  });
  std::vector<UniformInput> inputs;
  inputs.reserve(ranges.size());
  for (const auto& [variable, range] : ranges) inputs.push_back({variable, range});
  return inputs;
}

}  // namespace assay::ir
