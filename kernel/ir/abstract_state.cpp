#include "kernel/ir/abstract_state.h"

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/match.h"

namespace assay::ir {
namespace {

/// The test compares all pairs of moves, so its cost is quadratic.
constexpr std::size_t max_exclusive_moves = 256;

bool is_read_of(const ExprPool& pool, ExprId id, VarId variable) {
  const auto* read = std::get_if<Read>(&pool[id].node);
  return read != nullptr && read->variable == variable;
}

bool have_disjoint_bounds(const AbstractState& a, const AbstractState& b) {
  return std::ranges::any_of(
      a.bounds(), [&](const auto& entry) { return !intersection(entry.second, b.range_of(entry.first)); });
}

bool always_changes(const ExprPool& pool, ExprId guard, const Assignment& assignment, AbstractState known) {
  const Expr& value = pool[assignment.value];
  if (value.type == Type::Real) return false;
  if (const auto* constant = std::get_if<Constant>(&value.node)) {
    known.constrain(assignment.variable, Range::exactly(constant->value));
    known.assume(guard);
    return known.is_empty();
  }
  if (const auto* unary = std::get_if<Unary>(&value.node))
    return unary->op == UnaryOp::Not && is_read_of(pool, unary->operand, assignment.variable);
  const auto* binary = std::get_if<Binary>(&value.node);
  return binary != nullptr && (binary->op == BinaryOp::Add || binary->op == BinaryOp::Subtract) &&
         is_read_of(pool, binary->lhs, assignment.variable) && !pool[binary->rhs].range.contains(0);
}

}  // namespace

void AbstractState::constrain(VarId variable, const Range& range) {
  const Range old = range_of(variable);
  const std::optional<Range> both = intersection(old, range);
  if (!both) {
    is_empty_ = true;
  } else if (!both->contains(old)) {
    bounds_[variable] = *both;
  }
}

void AbstractState::assume(ExprId condition, bool holds) {
  for_each_implied_part(model_->expressions, condition, holds,
                        [&](ExprId part, bool part_holds) { assume_conjunct(part, part_holds); });
}

void AbstractState::assume_conjunct(ExprId part, bool holds) {
  if (is_empty_) return;
  const ExprPool& pool = model_->expressions;
  const auto* binary = std::get_if<Binary>(&pool[part].node);
  if (const auto* read = std::get_if<Read>(&pool[part].node)) {
    constrain(read->variable, Range::exactly(holds ? 1 : 0));
  } else if (binary != nullptr && binary->op == (holds ? BinaryOp::Or : BinaryOp::And)) {
    AbstractState other = *this;
    assume(binary->lhs, holds);
    other.assume(binary->rhs, holds);
    join(other);
  } else if (!range_of(part).contains(holds ? 1 : 0)) {
    is_empty_ = true;
  } else if (binary != nullptr && pool[binary->lhs].type != Type::Real) {
    if (const std::optional<Comparison> comparison = as_comparison(*binary, holds)) assume(*comparison);
  }
}

void AbstractState::assume(const Comparison& comparison) {
  for_each_implied_bound(
      model_->expressions, comparison, [&](ExprId id) { return range_of(id); },
      [&](VarId variable, const Range& bound) { constrain(variable, bound); });
  if (comparison.orders == (Comparison::below | Comparison::above)) {
    exclude_value(comparison.lhs, range_of(comparison.rhs));
    exclude_value(comparison.rhs, range_of(comparison.lhs));
  }
  const auto [lhs, rhs, orders] = comparison.lhs <= comparison.rhs ? comparison : comparison.mirrored();
  Comparison::OrderSet& possible = orders_.try_emplace({lhs, rhs}, Comparison::any_order).first->second;
  possible &= orders;
  is_empty_ = is_empty_ || possible == 0;
}

/// An interval has no holes, so it can only lose a value that is at one of its ends.
void AbstractState::exclude_value(ExprId id, const Range& value) {
  const auto* read = std::get_if<Read>(&model_->expressions[id].node);
  if (read == nullptr || !value.is_point()) return;
  Range range = range_of(read->variable);
  if (range.low == value.low) ++range.low;
  if (range.high == value.high) --range.high;
  constrain(read->variable, range);
}

void AbstractState::assume_enabled(const GuardedCommands& commands, MoveId move) {
  match(
      commands[move], [&](const Command& command) { assume(command.guard); },
      [&](const Synchronization& synchronization) {
        for (const MoveId part : synchronization.parts) assume_enabled(commands, part);
      },
      [&](const Choice& choice) {
        const AbstractState before = *this;
        is_empty_ = true;
        for (const MoveId part : choice.parts) {
          AbstractState if_enabled = before;
          if_enabled.assume_enabled(commands, part);
          join(if_enabled);
        }
      });
}

void AbstractState::join(const AbstractState& other) {
  if (other.is_empty_) return;
  if (is_empty_) {
    *this = other;
    return;
  }
  for (auto& [variable, range] : bounds_) range = hull(range, other.range_of(variable));
  std::erase_if(bounds_,
                [&](const auto& entry) { return entry.second.contains((*model_)[entry.first].range); });
  std::erase_if(orders_, [&](const auto& entry) { return !other.orders_.contains(entry.first); });
  for (auto& [pair, orders] : orders_) orders |= other.orders_.at(pair);
}

Range AbstractState::range_of(VarId variable) const {
  const auto found = bounds_.find(variable);
  return found != bounds_.end() ? found->second : (*model_)[variable].range;
}

Range AbstractState::range_of(ExprId id) const {
  const Expr& expr = model_->expressions[id];
  if (bounds_.empty()) return expr.range;
  if (const auto* read = std::get_if<Read>(&expr.node); read != nullptr && bounds_.contains(read->variable))
    return range_of(read->variable);
  return range_from_operands(expr, [&](ExprId operand) { return range_of(operand); });
}

bool are_mutually_exclusive(const GuardedCommands& commands, const std::vector<MoveId>& moves,
                            const AbstractState& known) {
  std::vector<std::pair<MoveId, AbstractState>> earlier;
  for (const MoveId move : moves) {
    AbstractState move_states = known;
    move_states.assume_enabled(commands, move);
    if (move_states.is_empty()) continue;
    for (const auto& [earlier_move, earlier_states] : earlier) {
      if (have_disjoint_bounds(move_states, earlier_states)) continue;
      // Assume the earlier move again at the end, because each guard can refine the bounds of the other.
      AbstractState both = move_states;
      for (const MoveId each : {earlier_move, move, earlier_move}) both.assume_enabled(commands, each);
      if (!both.is_empty()) return false;
    }
    if (earlier.size() == max_exclusive_moves) return false;
    earlier.emplace_back(move, std::move(move_states));
  }
  return true;
}

bool always_changes_state(const Model& model, ExprId guard, const Branch& branch,
                          const AbstractState& known) {
  return !branch.random_variables.empty() ||
         std::ranges::any_of(branch.update, [&](const Assignment& assignment) {
           return model[assignment.variable].role != Role::Transient &&
                  always_changes(model.expressions, guard, assignment, known);
         });
}

}  // namespace assay::ir
