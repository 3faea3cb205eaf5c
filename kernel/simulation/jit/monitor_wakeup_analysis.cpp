#include "kernel/simulation/jit/monitor_wakeup_analysis.h"

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"

namespace assay::jit {
namespace {

bool is_skipped(const ir::Block& block, const ir::AbstractState& known) {
  return std::ranges::all_of(block, [&](const ir::Statement& statement) {
    const auto* branch = std::get_if<ir::If>(&statement.node);
    if (branch == nullptr) return false;
    const ir::Range condition = known.range_of(branch->condition);
    return !condition.may_fail && (condition.high == 0 || is_skipped(branch->then, known)) &&
           (condition.low == 1 || is_skipped(branch->otherwise, known));
  });
}

bool is_decision(const ir::Statement& statement) {
  return std::holds_alternative<ir::Decide>(statement.node);
}

bool assigns_any(const KnownStep& step, const std::vector<ir::VarId>& sorted_variables) {
  return std::ranges::any_of(step.assigned, [&](const auto& entry) {
    return std::ranges::binary_search(sorted_variables, entry.first);
  });
}

}  // namespace

MonitorWakeupAnalysis::MonitorWakeupAnalysis(const ir::Program& program, const ir::Block& on_state)
    : program_(program), on_state_(on_state) {
  std::vector<ir::ExprId> expressions;
  bool only_decides = true;
  for_each_statement(on_state, [&](const ir::Statement& statement) {
    only_decides = only_decides && (std::holds_alternative<ir::If>(statement.node) || is_decision(statement));
    std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
  });
  std::vector<ir::VarId> read = program.model.expressions.variables_read(expressions);
  if (only_decides && is_changed_only_by_steps(read)) inputs_ = std::move(read);

  std::vector<ir::ExprId> conditions;
  if (collect_deciding_conditions(on_state, conditions)) deciding_conditions_ = conditions;
  // The second round lets each condition use the facts from all the others.
  for (int round = 0; round < 2; ++round) {
    for (const ir::ExprId condition : conditions) propagate(condition, false);
  }
}

bool MonitorWakeupAnalysis::is_changed_only_by_steps(const std::vector<ir::VarId>& variables) const {
  return std::ranges::all_of(variables, [&](ir::VarId id) {
    return index(id) < program_.state_size && program_.model[id].is_declared();
  });
}

/// Collects conditions that are always tested unless the monitor has decided, and on which it decides.
/// Returns whether the block does nothing else.
bool MonitorWakeupAnalysis::collect_deciding_conditions(const ir::Block& block,
                                                        std::vector<ir::ExprId>& conditions) const {
  bool does_nothing_else = true;
  for (const ir::Statement& statement : block) {
    const auto* branch = std::get_if<ir::If>(&statement.node);
    const bool decides = branch != nullptr && std::ranges::any_of(branch->then, is_decision);
    if (decides) conditions.push_back(branch->condition);
    if (!decides || !collect_deciding_conditions(branch->otherwise, conditions)) does_nothing_else = false;
  }
  return does_nothing_else;
}

/// Derives the values of subexpressions from the value of the condition, by unit propagation.
void MonitorWakeupAnalysis::propagate(ir::ExprId condition, bool holds) {
  constexpr double max_size = 1e4;
  const ir::ExprPool& pool = program_.model.expressions;
  const ir::Expr& expr = pool[condition];
  if (expr.size > max_size) return;
  if (!expr.range.may_fail && !facts_.contains(condition)) {
    if (std::vector<ir::VarId> read = pool.variables_read({condition}); is_changed_only_by_steps(read))
      facts_[condition] = {holds, std::move(read)};
  }
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
      unary != nullptr && unary->op == ir::UnaryOp::Not)
    propagate(unary->operand, !holds);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (binary == nullptr || (binary->op != ir::BinaryOp::And && binary->op != ir::BinaryOp::Or)) return;
  const bool needs_both = holds == (binary->op == ir::BinaryOp::And);
  if (needs_both || value_of(binary->rhs) == !holds) propagate(binary->lhs, holds);
  if (needs_both || value_of(binary->lhs) == !holds) propagate(binary->rhs, holds);
}

std::optional<bool> MonitorWakeupAnalysis::value_of(ir::ExprId condition) const {
  if (const auto fact = facts_.find(condition); fact != facts_.end()) return fact->second.holds;
  const auto* unary = std::get_if<ir::Unary>(&program_.model.expressions[condition].node);
  const std::optional<bool> operand =
      unary != nullptr && unary->op == ir::UnaryOp::Not ? value_of(unary->operand) : std::nullopt;
  return operand ? std::optional(!*operand) : std::nullopt;
}

bool MonitorWakeupAnalysis::may_wake(const KnownStep& step) const {
  if (inputs_ && !assigns_any(step, *inputs_)) return false;
  ir::AbstractState after(program_.model);
  for (auto [variable, range] : step.before.bounds()) {
    if (const auto given = step.assigned.find(variable); given != step.assigned.end())
      range = hull(range, given->second);
    after.constrain(variable, range);
  }
  return !is_skipped(on_state_, after);
}

std::map<ir::ExprId, bool> MonitorWakeupAnalysis::facts_after(const KnownStep& step) const {
  std::map<ir::ExprId, bool> kept;
  for (const auto& [condition, fact] : facts_) {
    if (!assigns_any(step, fact.variables)) kept.emplace(condition, fact.holds);
  }
  return kept;
}

}  // namespace assay::jit
