#include "kernel/requirements/testgen/mcdc_conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace assay::testgen {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using NodeKind = ConditionTree::Kind;

// Two reals are adjacent within this distance, which is relative for a bound above 1.
constexpr double boundary_margin = 1e-3;
constexpr double max_boundary_expression_size = 2000;

/// Evaluates the tree from left to right with short-circuiting. `value(i)` gives the value of condition i.
template <class Value>
std::optional<bool> fold(const ConditionTree& tree, const Value& value) {
  if (tree.kind == NodeKind::Condition) return value(tree.condition);
  std::optional<bool> result;
  for (const ConditionTree& operand : tree.operands) {
    result = fold(operand, value);
    if (result != (tree.kind == NodeKind::And)) break;
  }
  return tree.kind == NodeKind::Not && result ? !*result : result;
}

/// Adds the constraints for this subexpression. If it contains the condition, returns the value that it then
/// has.
std::optional<bool> add_constraints(const ConditionTree& tree, std::size_t condition, bool value,
                                    LaterConditions later, ValueConstraints& constraints) {
  if (tree.kind == NodeKind::Condition) {
    if (tree.condition != condition) return std::nullopt;
    constraints.emplace_back(&tree, value);
    return value;
  }
  for (const ConditionTree& operand : tree.operands) {
    const std::optional<bool> inner = add_constraints(operand, condition, value, later, constraints);
    if (!inner) continue;
    if (tree.kind == NodeKind::Not) return !*inner;
    // The neutral value is the one that lets the evaluation go on: true for `&&`, and false for `||`.
    const bool neutral = tree.kind == NodeKind::And;
    const bool binds_later =
        later == LaterConditions::Neutral || (later == LaterConditions::NonMasking && *inner == neutral);
    for (const ConditionTree& sibling : tree.operands) {
      if (&sibling < &operand || (&sibling > &operand && binds_later))
        constraints.emplace_back(&sibling, neutral);
    }
    return inner;
  }
  return std::nullopt;
}

ExprId expression_of(const ConditionTree& tree, const InstrumentedModel::Evaluation& evaluation,
                     ir::ExprPool& pool) {
  if (tree.kind == NodeKind::Condition) return evaluation.conditions[tree.condition];
  std::vector<ExprId> parts(tree.operands.size());
  std::ranges::transform(tree.operands, parts.begin(),
                         [&](const ConditionTree& part) { return expression_of(part, evaluation, pool); });
  if (tree.kind == NodeKind::Not) return pool.negation(parts.front());
  return tree.kind == NodeKind::And ? pool.all_of(parts) : pool.any_of(parts);
}

/// Finds the atoms below `!`, `&&` and `||`, including those inside a `duration`. Each is paired with the
/// condition under which it determines the outcome.
void find_atoms(ir::ExprPool& pool, ExprId id, ExprId determines_outcome,
                std::vector<std::pair<ExprId, ExprId>>& found) {
  const ir::Expr expr = pool[id];
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) {
    find_atoms(pool, unary->operand, determines_outcome, found);
  } else if (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or)) {
    const auto is_neutral = [&](ExprId other) {
      return binary->op == BinaryOp::And ? other : pool.negation(other);
    };
    find_atoms(pool, binary->lhs, pool.both(determines_outcome, is_neutral(binary->rhs)), found);
    find_atoms(pool, binary->rhs, pool.both(determines_outcome, is_neutral(binary->lhs)), found);
  } else if (!pool.constant_value(id)) {
    found.emplace_back(id, determines_outcome);
  }
}

std::optional<ir::Binary> as_comparison_of_numbers(const ir::Model& model, ExprId atom) {
  const ir::ExprPool& pool = model.expressions;
  const auto is_number = [&](ExprId side) {
    const auto* read = std::get_if<ir::Read>(&pool[side].node);
    return pool[side].type != ir::Type::Bool && (read == nullptr || !model[read->variable].enumerators);
  };
  const auto* binary = std::get_if<ir::Binary>(&pool[atom].node);
  return binary != nullptr && is_number(binary->lhs) && is_number(binary->rhs) ? std::optional(*binary)
                                                                               : std::nullopt;
}

ExprId is_just_below(ExprId lower, ExprId higher, ir::ExprPool& pool) {
  const ir::Type type = pool[lower].type;
  const double size = std::abs(pool.constant_value(lower).value_or(pool.constant_value(higher).value_or(1)));
  const ExprId step = pool.constant(type, type == ir::Type::Int ? 1 : boundary_margin * std::max(size, 1.0));
  return pool.both(pool.binary(BinaryOp::Less, lower, higher),
                   pool.binary(BinaryOp::LessEqual, higher, pool.binary(BinaryOp::Add, lower, step)));
}

}  // namespace

ConditionVector vector_at(const Decision& decision, const InstrumentedModel::Evaluation& evaluation,
                          const reachability::BlockRunner& runner) {
  ConditionVector vector(decision.conditions.size());
  fold(decision.condition_tree,
       [&](std::size_t i) { return vector[i] = runner.holds(evaluation.conditions[i]); });
  return vector;
}

std::optional<bool> value_of(const ConditionTree& tree, const ConditionVector& vector) {
  return fold(tree, [&](std::size_t i) { return vector[i]; });
}

std::optional<std::size_t> independent_condition(const Decision& decision, const ConditionVector& a,
                                                 const ConditionVector& b) {
  std::optional<std::size_t> differing;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!a[i] || !b[i] || a[i] == b[i]) continue;
    if (differing) return std::nullopt;
    differing = i;
  }
  return value_of(decision.condition_tree, a) != value_of(decision.condition_tree, b) ? differing
                                                                                      : std::nullopt;
}

ValueConstraints constraints_for(const Decision& decision, std::size_t condition, bool value,
                                 LaterConditions later) {
  ValueConstraints constraints;
  add_constraints(decision.condition_tree, condition, value, later, constraints);
  return constraints;
}

bool meets(const ConditionVector& vector, const ValueConstraints& constraints) {
  return std::ranges::all_of(constraints, [&](const auto& constraint) {
    return value_of(*constraint.first, vector) == constraint.second;
  });
}

ExprId condition_of(const ValueConstraints& constraints, const InstrumentedModel::Evaluation& evaluation,
                    ir::ExprPool& pool) {
  // Keep the source order, because one condition may guard the next against being undefined.
  const std::function<std::size_t(const ConditionTree*)> first_of = [&](const ConditionTree* part) {
    return part->operands.empty() ? part->condition : first_of(&part->operands.front());
  };
  std::map<std::size_t, ExprId> parts;
  for (const auto& [tree, value] : constraints) {
    const ExprId part = expression_of(*tree, evaluation, pool);
    parts[first_of(tree)] = value ? part : pool.negation(part);
  }
  std::vector<ExprId> in_order(parts.size());
  std::ranges::transform(parts, in_order.begin(), [](const auto& entry) { return entry.second; });
  return pool.all_of(in_order);
}

reachability::ReachabilityGoal goal_for(
    const Decision& decision, const std::function<ExprId(const InstrumentedModel::Evaluation&)>& condition) {
  reachability::ReachabilityGoal reach_goal(decision.evaluations.size());
  std::ranges::transform(
      decision.evaluations, reach_goal.begin(),
      [&](const InstrumentedModel::Evaluation& e) { return ir::ProbeCondition{e.site, condition(e)}; });
  return reach_goal;
}

std::vector<BoundaryGoal> boundaries_of(const Decision& decision, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  std::vector<BoundaryGoal> boundaries;
  for (const InstrumentedModel::Evaluation& evaluation : decision.evaluations) {
    std::vector<std::pair<ExprId, ExprId>> atoms;
    if (pool[evaluation.outcome].size <= max_boundary_expression_size)
      find_atoms(pool, evaluation.outcome, pool.boolean(true), atoms);
    std::size_t next = 0;
    for (const auto& [atom, determines_outcome] : atoms) {
      const auto add = [&, is_decisive = determines_outcome](ExprId boundary_condition,
                                                             bool is_exact_real = false) {
        if (next == boundaries.size()) boundaries.push_back({{}, is_exact_real});
        boundaries[next++].goal.push_back({evaluation.site, pool.both(is_decisive, boundary_condition)});
      };
      if (const std::optional<ir::Binary> sides = as_comparison_of_numbers(model, atom)) {
        add(pool.binary(BinaryOp::Equal, sides->lhs, sides->rhs), pool[sides->lhs].type == ir::Type::Real);
        add(is_just_below(sides->lhs, sides->rhs, pool));
        add(is_just_below(sides->rhs, sides->lhs, pool));
      } else {
        add(atom);
        add(pool.negation(atom));
      }
    }
  }
  return boundaries;
}

std::string text_of(const Decision& decision) {
  std::istringstream words{std::string(decision.span.text())};
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string describe(const InstrumentedModel& instrumented, const Decision& decision) {
  return fmt::format("{} in {}", text_of(decision), instrumented.name_of(decision.owner));
}

}  // namespace assay::testgen
