#include "kernel/smc/methods/visibility.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::ExprId;
using logic::Formula;
using Observation = Visibility::Observation;

bool has_window(const Formula& formula) {
  return formula->window.earliest > 0 || formula->window.latest < ir::infinity ||
         std::ranges::any_of(formula->operands, has_window);
}

template <class Key, class Value, class Compute>
Value memoized(std::map<Key, Value>& known, const Key& key, const Compute& compute) {
  if (const auto found = known.find(key); found != known.end()) return found->second;
  return known.emplace(key, compute()).first->second;
}

/// What one branch of a command does to expressions, in interval arithmetic. The commands that it
/// synchronises with are thought of as taken one after the other, so their variables may have any value.
class BranchEffect {
 public:
  BranchEffect(const ir::Model& model, const ir::AbstractState& states, const ir::Branch& branch,
               const std::set<ir::VarId>& set_by_others)
      : pool_(model.expressions), states_(states) {
    for (const ir::VarId id : set_by_others)
      before_.of_variables[id] = after_.of_variables[id] = model[id].range;
    for (const ir::Assignment& assignment : branch.update) {
      written_[assignment.variable] = assignment.value;
      after_.of_variables[assignment.variable] = states.range_of(assignment.value);
    }
  }

  /// Whether the expression changes at most in the ways that the observation allows.
  bool respects(const Observation& observation) {
    const auto [id, may_rise, may_fall] = observation;
    return memoized(respected_, std::tuple(id, may_rise, may_fall),
                    [&] { return derive_respect(observation); });
  }

 private:
  /// The ranges of expressions on one side of the branch.
  struct Ranges {
    std::map<ir::VarId, ir::Range> of_variables;  ///< They override `states_`.
    std::map<ExprId, ir::Range> known;
  };

  bool is_affected(ExprId id) {
    return memoized(affected_, id, [&] {
      const ir::Expr& expr = pool_[id];
      if (const auto* const read = std::get_if<ir::Read>(&expr.node))
        return written_.contains(read->variable);
      if (std::holds_alternative<ir::Element>(expr.node))
        return std::ranges::any_of(pool_.variables_read({id}),
                                   [&](ir::VarId v) { return written_.contains(v); });
      return std::ranges::any_of(operands_of(expr), [&](ExprId operand) { return is_affected(operand); });
    });
  }

  bool derive_respect(const Observation& observation) {
    const auto [id, may_rise, may_fall] = observation;
    if (!is_affected(id)) return true;
    const ir::Expr& expr = pool_[id];
    if (expr.range.may_fail) return false;
    const ir::Range before = range_of(id, before_);
    const ir::Range after = range_of(id, after_);
    if (expr.type != ir::Type::Real && (may_rise || after.high <= before.low) &&
        (may_fall || before.high <= after.low))
      return true;
    if (const auto* const read = std::get_if<ir::Read>(&expr.node)) {
      const ir::Range step = step_of(read->variable);
      return (may_rise || step.high <= 0) && (may_fall || step.low >= 0);
    }
    if (std::holds_alternative<ir::Element>(expr.node)) return false;
    const std::vector<ExprId> operands = operands_of(expr);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const int slope = slope_of(expr, i);
      if (!respects({operands[i], slope > 0 ? may_rise : slope < 0 && may_fall,
                     slope > 0 ? may_fall : slope < 0 && may_rise}))
        return false;
    }
    return true;
  }

  /// Returns 1 if the expression never falls when that operand rises, -1 if it never rises, and otherwise 0.
  int slope_of(const ir::Expr& expr, std::size_t operand) const {
    using enum ir::BinaryOp;
    if (const auto* const unary = std::get_if<ir::Unary>(&expr.node))
      return unary->op == ir::UnaryOp::Not ? -1 : 0;
    const auto* const binary = std::get_if<ir::Binary>(&expr.node);
    if (binary == nullptr || pool_[binary->lhs].type == ir::Type::Real) return 0;
    if (binary->op == And || binary->op == Or || binary->op == Add) return 1;
    if (binary->op == Subtract) return operand == 0 ? 1 : -1;
    if (binary->op == Less || binary->op == LessEqual) return operand == 0 ? -1 : 1;
    return 0;
  }

  /// Bounds the amount that an update such as `x' = x + 1` adds. Any other update may add anything.
  ir::Range step_of(ir::VarId variable) const {
    const ir::Expr& value = pool_[written_.at(variable)];
    const auto* const binary = std::get_if<ir::Binary>(&value.node);
    if (binary == nullptr || value.type != ir::Type::Int) return {};
    const auto* const read = std::get_if<ir::Read>(&pool_[binary->lhs].node);
    if (read == nullptr || read->variable != variable) return {};
    const ir::Range amount = states_.range_of(binary->rhs);
    if (binary->op == ir::BinaryOp::Subtract) return {-amount.high, -amount.low};
    return binary->op == ir::BinaryOp::Add ? amount : ir::Range{};
  }

  ir::Range range_of(ExprId id, Ranges& side) const {
    if (const auto* const read = std::get_if<ir::Read>(&pool_[id].node)) {
      const auto found = side.of_variables.find(read->variable);
      return found != side.of_variables.end() ? found->second : states_.range_of(read->variable);
    }
    return memoized(side.known, id, [&] {
      return range_from_operands(pool_[id], [&](ExprId operand) { return range_of(operand, side); });
    });
  }

  const ir::ExprPool& pool_;
  const ir::AbstractState& states_;
  std::map<ir::VarId, ExprId> written_;
  Ranges before_, after_;
  std::map<ExprId, bool> affected_;
  std::map<std::tuple<ExprId, bool, bool>, bool> respected_;
};

}  // namespace

Visibility::Visibility(const ir::Model& model, const logic::Query& query, logic::Horizon horizon,
                       Optimum optimum)
    : model_(model),
      sees_every_step_(horizon || optimum == Optimum::None || needs_solver(query) ||
                       !query.history.advance.empty()) {
  const bool is_maximum = optimum == Optimum::Maximum;
  if (const auto* const formula = std::get_if<Formula>(&query.subject)) {
    // An immediate move of a Markov automaton takes no time, so a time bound does not see it.
    if (has_window(*formula) && (model.time() == ir::Time::Discrete || !as_simple_path(*formula)))
      sees_every_step_ = true;
    observe(*formula, is_maximum);
  } else if (const auto* const reward = std::get_if<logic::RewardQuery>(&query.subject)) {
    observe(*reward, is_maximum);
  } else {
    sees_every_step_ = true;
  }
  for (const logic::RewardBound& bound : query.reward_bounds) observe(bound.items);
  // Each jump resets the transient variables.
  for (const Observation& observation : observations_) {
    for (const ir::VarId id : model.expressions.variables_read({observation.expression}))
      sees_every_step_ = sees_every_step_ || model[id].role == ir::Role::Transient;
  }
}

void Visibility::observe(const Formula& formula, bool is_wanted) {
  if (formula->kind == Formula::Kind::Next) sees_every_step_ = true;
  if (formula->kind == Formula::Kind::Atom)
    observations_.push_back({formula->condition, is_wanted, !is_wanted});
  for (const Formula& operand : formula->operands)
    observe(operand, is_wanted != (formula->kind == Formula::Kind::Not));
}

void Visibility::observe(const logic::RewardQuery& query, bool is_maximum) {
  observe(query.items);
  if (const auto* const reach = std::get_if<logic::ReachabilityReward>(&query.kind)) {
    observations_.push_back({reach->goal, !is_maximum, is_maximum});
    return;
  }
  const bool is_timed = std::holds_alternative<logic::CumulativeReward>(query.kind) ||
                        std::holds_alternative<logic::InstantaneousReward>(query.kind);
  if (!is_timed || model_.time() == ir::Time::Discrete) sees_every_step_ = true;
}

void Visibility::observe(const std::vector<logic::RewardItem>& items) {
  const ir::ExprPool& pool = model_.expressions;
  for (const logic::RewardItem& item : items) {
    rewards_.push_back(item);
    if (!item.is_on_arrival) {
      observations_.insert(observations_.end(), {{item.guard}, {item.value}});
      continue;
    }
    // A reward on arrival must come from the jump alone, and be 0 if that sets none of its variables.
    const auto is_transient = [&](ir::VarId id) { return model_[id].role == ir::Role::Transient; };
    if (!std::ranges::all_of(pool.variables_read({item.guard, item.value}), is_transient) ||
        pool[item.value].range.may_fail || evaluate(pool, item.value, model_.initial_state()) != 0)
      sees_every_step_ = true;
  }
}

bool Visibility::may_earn(const logic::RewardItem& item, ir::ActionId action,
                          const ir::AbstractState& states) const {
  const bool applies = item.action ? *item.action == action : model_.time() == ir::Time::Discrete;
  return applies && !item.is_on_arrival && states.range_of(item.guard).high != 0 &&
         model_.expressions.constant_value(item.value) != 0;
}

bool Visibility::is_harmless(const std::vector<ir::MoveId>& commands, ir::ActionId action,
                             const ir::AbstractState& states) const {
  if (sees_every_step_ ||
      std::ranges::any_of(rewards_, [&](const auto& item) { return may_earn(item, action, states); }))
    return false;
  const auto branches_of = [&](ir::MoveId command) -> const std::vector<ir::Branch>& {
    return std::get<ir::Command>(model_.commands()[command]).branches;
  };
  for (const ir::MoveId command : commands) {
    std::set<ir::VarId> set_by_others;
    for (const ir::MoveId each : commands) {
      for (const ir::Branch& branch : branches_of(each)) {
        for (const ir::Assignment& assignment : branch.update) {
          // A transient variable is set only if a reward on arrival reads it.
          if (model_[assignment.variable].role == ir::Role::Transient) return false;
          if (each != command) set_by_others.insert(assignment.variable);
        }
      }
    }
    for (const ir::Branch& branch : branches_of(command)) {
      BranchEffect effect(model_, states, branch, set_by_others);
      if (!std::ranges::all_of(observations_, [&](const Observation& o) { return effect.respects(o); }))
        return false;
    }
  }
  return true;
}

}  // namespace assay::methods
