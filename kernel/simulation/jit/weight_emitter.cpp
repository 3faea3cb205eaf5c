#include "kernel/simulation/jit/weight_emitter.h"

#include <algorithm>
#include <set>

#include "kernel/ir/guard_partition.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

SimdVector widened_to_hold(double most, SimdVector count) {
  if (most > ir::max_int) return to_real(count);
  return fits_a_short(most) ? count : as_word(count);
}

/// Finds the conditions on which a real depends, up to one more than the limit.
void find_conditions(const ir::ExprPool& pool, ir::ExprId real, std::size_t limit,
                     std::set<ir::ExprId>& conditions) {
  constexpr double max_size = 1000;
  if (pool[real].type != ir::Type::Real || pool[real].size > max_size || conditions.size() > limit) return;
  if (const auto* choice = std::get_if<ir::Select>(&pool[real].node);
      choice != nullptr && !pool[choice->condition].range.may_fail)
    conditions.insert(choice->condition);
  for (const ir::ExprId operand : operands_of(pool[real])) find_conditions(pool, operand, limit, conditions);
}

}  // namespace

WeightEmitter::WeightEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, ir::AbstractState known)
    : lanes_(lanes),
      commands_(commands),
      known_(std::move(known)),
      one_(as_short(lanes.builder().constant(is_continuous() ? ir::Type::Real : ir::Type::Int, 1))) {}

const LaneAlternative& WeightEmitter::evaluate(ir::MoveId move, SimdVector live, bool is_restricted) {
  find_enabled(move, live, is_restricted);
  compute_weight(move, live);
  return (*this)[move];
}

const ir::AbstractState& WeightEmitter::where_enabled(ir::MoveId command) {
  const auto [entry, is_new] = where_enabled_.try_emplace(command, known_);
  if (is_new) entry->second.assume(std::get<ir::Command>(commands_[command]).guard);
  return entry->second;
}

SimdVector WeightEmitter::find_enabled(ir::MoveId move, SimdVector live, bool is_restricted) {
  // Skip the test for a partition if bounds on variables are known. They rule out most commands, which saves
  // more.
  if (const auto* one = std::get_if<ir::Choice>(&commands_[move]);
      one != nullptr && !is_continuous() && known_.bounds().empty() &&
      do_guards_partition_states(lanes_.model(), commands_, *one)) {
    moves_[move] = {.alternative = {is_restricted ? live : lanes_.builder().always(), one_},
                    .has_exclusive_parts = true,
                    .is_partition = true};
    return (*this)[move].enabled;
  }
  const SimdVector enabled = match(
      commands_[move],
      [&](const ir::Command& command) {
        const SimdVector holds = lanes_.evaluate(command.guard, live);
        return is_restricted ? lanes_.filter_lanes(live, command.guard) : holds;
      },
      [&](const ir::Choice& one) {
        SimdVector any = lanes_.builder().never();
        for (const ir::MoveId part : one.parts) any = any || find_enabled(part, live, is_restricted);
        return any;
      },
      [&](const ir::Synchronization& all) {
        SimdVector each = is_restricted ? live : lanes_.builder().always();
        for (const ir::MoveId part : all.parts) each = each && find_enabled(part, live, is_restricted);
        return each;
      });
  moves_[move] = {{enabled, one_}};
  return enabled;
}

void WeightEmitter::compute_weight(ir::MoveId move, SimdVector reached) {
  auto& [enabled, weight] = moves_.at(move).alternative;
  ir::Range& range = moves_.at(move).weights;
  if (enabled.is_never() || moves_.at(move).is_partition) return;
  reached = reached && enabled;
  if (const auto* one = std::get_if<ir::Choice>(&commands_[move])) {
    for (const ir::MoveId part : one->parts) compute_weight(part, reached);
    const auto counts_once = [&](ir::MoveId part) { return moves_.at(part).weights.high == 1; };
    if (!is_continuous() && std::ranges::all_of(one->parts, counts_once) && has_exclusive_parts(move)) return;
    range = range_of_sum(one->parts);
    weight = total_weight(alternatives_of(one->parts));
  } else if (const auto* all = std::get_if<ir::Synchronization>(&commands_[move])) {
    for (const ir::MoveId part : all->parts) {
      compute_weight(part, reached);
      const EvaluatedMove& factor = moves_.at(part);
      range = {range.low * factor.weights.low, range.high * std::max(factor.weights.high, 1.0)};
      weight = widened_to_hold(range.high, weight) * widened_to_hold(range.high, factor.alternative.weight);
    }
  } else if (is_continuous()) {
    const auto [branches, invalid] = branch_weights(move);
    lanes_.request_fallback(reached && invalid);
    weight = branches.size() == 1 ? branches.front().weight : total_weight(branches);
    range = range_of_rate(move);
  }
}

ir::Range WeightEmitter::range_of_rate(ir::MoveId command) {
  ir::Range sum{0, 0};
  for (const ir::Branch& branch : std::get<ir::Command>(commands_[command]).branches) {
    const ir::Range rate = where_enabled(command).range_of(branch.weight);
    sum = {std::max(sum.low, rate.low), sum.high + std::max(rate.high, 0.0)};
  }
  return sum;
}

ir::Range WeightEmitter::range_of_sum(const std::vector<ir::MoveId>& parts) const {
  ir::Range sum{1, 0};
  for (const ir::MoveId part : parts) {
    const EvaluatedMove& term = moves_.at(part);
    if (!term.alternative.enabled.is_never())
      sum = {std::min(sum.low, term.weights.low), sum.high + term.weights.high};
  }
  return sum;
}

LaneAlternatives WeightEmitter::alternatives_of(const std::vector<ir::MoveId>& parts) const {
  const double most = range_of_sum(parts).high;
  LaneAlternatives alternatives;
  for (const ir::MoveId part : parts)
    alternatives.push_back({(*this)[part].enabled, widened_to_hold(most, (*this)[part].weight)});
  return alternatives;
}

bool WeightEmitter::has_exclusive_parts(ir::MoveId choice) {
  std::optional<bool>& answer = moves_.at(choice).has_exclusive_parts;
  if (!answer) {
    std::vector<ir::MoveId> possible = std::get<ir::Choice>(commands_[choice]).parts;
    std::erase_if(possible, [&](ir::MoveId part) { return (*this)[part].enabled.is_never(); });
    answer = possible.size() <= 1 || are_mutually_exclusive(commands_, possible, known_);
  }
  return *answer;
}

SimdVector WeightEmitter::where_part_is_enabled(ir::MoveId part, SimdVector lanes) {
  if (moves_.contains(part)) return lanes && (*this)[part].enabled;
  return lanes_.filter_lanes(lanes, std::get<ir::Command>(commands_[part]).guard);
}

WeightEmitter::BranchWeights WeightEmitter::branch_weights(ir::MoveId command) {
  BranchWeights result{.invalid = lanes_.builder().never()};
  SimdVector sum;
  for (const ir::Branch& branch : std::get<ir::Command>(commands_[command]).branches) {
    const ir::Range range = where_enabled(command).range_of(branch.weight);
    const auto [weight, fails] = lanes_.try_evaluate(branch.weight);
    result.invalid = result.invalid || fails;
    if (range.low < 0) result.invalid = result.invalid || !(weight >= 0);
    // In discrete time, the check of the sum catches an infinite weight.
    if (is_continuous() && !range.is_finite()) result.invalid = result.invalid || weight > ir::max_real;
    sum = result.branches.empty() ? weight : sum + weight;
    result.branches.push_back({range.low > 0 ? lanes_.builder().always() : weight > 0, weight});
  }
  result.invalid =
      result.invalid || (is_continuous() ? !any_enabled(result.branches) : abs(sum - 1) > ir::sum_tolerance);
  return result;
}

std::vector<LaneChoice> WeightEmitter::constant_cases(ir::MoveId command, SimdVector lanes) {
  constexpr std::size_t max_conditions = 3;
  std::set<ir::ExprId> conditions;
  for (const ir::Branch& branch : std::get<ir::Command>(commands_[command]).branches)
    find_conditions(lanes_.model().expressions, branch.weight, max_conditions, conditions);
  if (conditions.size() > max_conditions) return {};
  const std::map<ir::ExprId, bool> outer_facts = lanes_.facts();
  std::vector<LaneChoice> cases;
  for (unsigned values = 0; values < 1U << conditions.size(); ++values) {
    std::map<ir::ExprId, bool> facts = outer_facts;
    SimdVector in_case = lanes;
    for (unsigned place = 0; const ir::ExprId condition : conditions) {
      const bool holds = ((values >> place++) & 1U) != 0;
      const SimdVector mask = lanes_.try_evaluate(condition).value;
      in_case = in_case && (holds ? mask : !mask);
      facts.emplace(condition, holds);
    }
    if (!conditions.empty()) lanes_.assume_facts(facts);
    const auto [branches, invalid] = branch_weights(command);
    if (!conditions.empty()) lanes_.assume_facts(outer_facts);
    if (!invalid.is_never() || !has_few_constant_weights(branches)) return {};
    cases.push_back({branches, in_case});
  }
  return cases;
}

bool WeightEmitter::certainly_changes_state(ir::MoveId move) const {
  const ir::Model& model = lanes_.model();
  const auto is_certain = [&](ir::MoveId part) { return certainly_changes_state(part); };
  if (moves_.contains(move) && (*this)[move].enabled.is_never()) return true;
  return match(
      commands_[move],
      [&](const ir::Command& command) {
        const auto changes = [&](const ir::Branch& branch) {
          return always_changes_state(model, command.guard, branch, known_);
        };
        return std::ranges::all_of(command.branches, changes) ||
               std::ranges::any_of(command.branches, [&](const ir::Branch& branch) {
                 return model.expressions[branch.weight].range.low > 0 && changes(branch);
               });
      },
      [&](const ir::Choice& one) { return std::ranges::all_of(one.parts, is_certain); },
      [&](const ir::Synchronization& all) { return std::ranges::any_of(all.parts, is_certain); });
}

SimdVector WeightEmitter::could_change_state(ir::MoveId move) {
  const SimdVector enabled =
      moves_.contains(move) ? (*this)[move].enabled : where_part_is_enabled(move, lanes_.builder().always());
  if (certainly_changes_state(move)) return enabled;
  return enabled &&
         match(
             commands_[move], [&](const ir::Command&) { return could_change_state_if_enabled(move); },
             [&](const auto& group) {
               SimdVector changes = lanes_.builder().never();
               for (const ir::MoveId part : group.parts) changes = changes || could_change_state(part);
               return changes;
             });
}

SimdVector WeightEmitter::could_change_state_if_enabled(ir::MoveId move) {
  const ir::Model& model = lanes_.model();
  const auto& command = std::get<ir::Command>(commands_[move]);
  auto [branches, changes] = branch_weights(move);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    SimdVector differs = lanes_.builder().constant(
        ir::Type::Bool, always_changes_state(model, command.guard, command.branches[i], known_) ? 1 : 0);
    for (const ir::Assignment& assignment : command.branches[i].update) {
      if (model[assignment.variable].role == ir::Role::Transient) continue;
      const auto [value, fails] = lanes_.try_evaluate(assignment.value);
      differs = differs || fails || value != lanes_.get(assignment.variable);
    }
    changes = changes || (branches[i].enabled && differs);
  }
  return changes;
}

}  // namespace assay::jit
