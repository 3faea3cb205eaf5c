#include "kernel/logic/reward_accumulator.h"

#include <algorithm>
#include <map>

#include "kernel/ir/interval_evaluator.h"

namespace assay::logic {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;

namespace {

/// Whether the upper bound of `amount` comes only from the limits of the variables' types. The user did not
/// intend such a ceiling, and a confidence interval based on it would stay wide for ever.
bool is_limited_only_by_types(const ir::Model& model, ExprId amount) {
  ir::IntervalBox declared;
  ir::IntervalBox narrower;
  for (const ir::Variable& variable : model.variables) {
    ir::Range range = declared.emplace_back(variable.range);
    if (range.low == ir::min_int || range.low == -ir::max_real)
      range.low = std::min(range.low / 2, range.high);
    if (range.high == ir::max_int || range.high == ir::max_real)
      range.high = std::max(range.high / 2, range.low);
    narrower.push_back(range);
  }
  const ir::ExprPool& pool = model.expressions;
  return range_in_box(pool, amount, narrower).high < range_in_box(pool, amount, declared).high;
}

}  // namespace

RewardAccumulator::RewardAccumulator(ir::Program& program, const std::vector<RewardItem>& items, Span span)
    : program_(program),
      pool_(program.model.expressions),
      clock_(program),
      items_(items),
      span_(std::move(span)),
      sum_(program.model.add({"reward", ir::Type::Real})),
      state_rewards_(sum_items(Kind::State)),
      action_rewards_(sum_items(Kind::Action)),
      arrival_rewards_(sum_items(Kind::Arrival)) {}

RewardAccumulator::Kind RewardAccumulator::kind_of(const RewardItem& item) {
  if (item.is_on_arrival) return Kind::Arrival;
  return item.action ? Kind::Action : Kind::State;
}

ExprId RewardAccumulator::is_valid(ExprId reward) {
  return pool_.both(pool_.binary(BinaryOp::LessEqual, pool_.real(0), reward),
                    pool_.binary(BinaryOp::LessEqual, reward, pool_.real(ir::max_real)));
}

RewardAccumulator::RewardTerm RewardAccumulator::sum_items(Kind kind) {
  RewardTerm reward_term{};
  std::vector<ExprId> terms;
  std::map<std::optional<ir::ActionId>, double> max_by_action;  // A jump has only one action.
  for (const RewardItem& item : items_) {
    if (kind_of(item) != kind) continue;
    ExprId applies = item.guard;
    if (item.action) {
      const ExprId taken = pool_.binary(BinaryOp::Equal, program_.model.read(program_.counters.action),
                                        pool_.integer(*item.action));
      applies = pool_.both(taken, applies);
    }
    terms.push_back(pool_.select(applies, item.value, pool_.real(0)));
    max_by_action[item.action] += std::max(0.0, pool_[terms.back()].range.high);
    const ExprId fine = pool_.either(pool_.negation(applies), is_valid(item.value));
    if (pool_.constant_value(fine) != 1) {
      reward_term.checks.push_back({ir::Check{
          fine, "a reward must be finite and not negative, but this one is", item.value, item.span}});
    }
  }
  reward_term.total = pool_.sum_of(terms);
  for (const auto& [action, most] : max_by_action)
    reward_term.max_value = std::max(reward_term.max_value, most);
  if (is_limited_only_by_types(program_.model, reward_term.total)) reward_term.max_value = ir::infinity;
  return reward_term;
}

Block RewardAccumulator::earn(ExprId amount) {
  const ExprId sum = pool_.binary(BinaryOp::Add, program_.model.read(sum_), amount);
  const ExprId limit = pool_.real(std::min(ceiling_, ir::max_real));
  return {{ir::Assignment{sum_, pool_.select(pool_.binary(BinaryOp::Less, sum, limit), sum, limit), span_}}};
}

Block RewardAccumulator::earn_sojourn(ExprId duration) {
  if (state_rewards_.is_zero()) return {};
  return state_rewards_.checks + earn(pool_.binary(BinaryOp::Multiply, state_rewards_.total, duration));
}

Block RewardAccumulator::earn_departure() {
  const Block stay = earn_sojourn(clock_.sojourn_time());
  return action_rewards_.is_zero() ? stay : stay + action_rewards_.checks + earn(action_rewards_.total);
}

Block RewardAccumulator::earn_arrival() {
  if (arrival_rewards_.is_zero()) return {};
  return {{ir::If{clock_.has_jumped(), arrival_rewards_.checks + earn(arrival_rewards_.total)}}};
}

ExprId RewardAccumulator::earns_only_state_rewards() {
  return action_rewards_.is_zero() && arrival_rewards_.is_zero()
             ? pool_.boolean(true)
             : ir::deadlock_condition(pool_, program_.model.commands());
}

Block RewardAccumulator::check_that_time_passes() {
  const std::optional<ExprId> urgent = program_.model.commands().urgent;
  if (!urgent) return {};
  return {{ir::Check{pool_.negation(*urgent),
                     "time stands still here: the scheduler takes an edge without a rate for ever",
                     std::nullopt, span_}}};
}

/// Returns the condition that a command is enabled which sets a Transient variable that the item reads.
/// Returns true if the item may be non-zero even without such a command.
ExprId RewardAccumulator::may_affect(const RewardItem& arrival) {
  const ir::Model& model = program_.model;
  const std::vector<ir::VarId> read = pool_.variables_read({arrival.guard, arrival.value});
  const auto is_transient = [&](ir::VarId id) { return model[id].role == ir::Role::Transient; };
  if (pool_[arrival.value].range.may_fail || !std::ranges::all_of(read, is_transient) ||
      evaluate(pool_, arrival.value, model.initial_state()) != 0)
    return pool_.boolean(true);
  const auto sets_one = [&](const ir::Branch& branch) {
    return std::ranges::any_of(
        branch.update, [&](const ir::Assignment& a) { return std::ranges::binary_search(read, a.variable); });
  };
  std::vector<ExprId> guards;
  for (const ir::Move& move : model.commands().moves) {
    const auto* command = std::get_if<ir::Command>(&move);
    if (command != nullptr && std::ranges::any_of(command->branches, sets_one))
      guards.push_back(command->guard);
  }
  return pool_.any_of(guards);
}

ExprId RewardAccumulator::may_be_invalid() {
  std::vector<ExprId> cases;
  for (const RewardItem& item : items_) {
    const ExprId is_invalid = pool_.both(item.guard, pool_.negation(is_valid(item.value)));
    if (pool_.constant_value(is_invalid) != 0)
      cases.push_back(item.is_on_arrival ? may_affect(item) : is_invalid);
  }
  return pool_.any_of(cases);
}

ExprId RewardAccumulator::may_earn() {
  std::vector<ExprId> cases;
  cases.reserve(items_.size());
  for (const RewardItem& item : items_) {
    cases.push_back(item.is_on_arrival ? may_affect(item)
                                       : pool_.both(item.guard, pool_.binary(BinaryOp::NotEqual, item.value,
                                                                             pool_.real(0))));
  }
  return pool_.any_of(cases);
}

}  // namespace assay::logic
