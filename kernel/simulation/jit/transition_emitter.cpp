#include "kernel/simulation/jit/transition_emitter.h"

#include <utility>

#include "kernel/ir/maximal_progress.h"

namespace assay::jit {
namespace {

/// The masks of more options would not stay in registers.
constexpr std::size_t options_per_batch = 6;
/// In a large model, the variables of more options would not stay in registers either.
constexpr std::size_t options_per_load = 8;

}  // namespace

TransitionEmitter::TransitionEmitter(const ir::GuardedCommands& commands, LaneContext& lanes,
                                     LaneRandomStream& stream, SimdVector live, ir::AbstractState known)
    : lanes_(lanes),
      stream_(stream),
      commands_(commands),
      weights_(commands, lanes, std::move(known)),
      are_exclusive_(!is_continuous() &&
                     are_mutually_exclusive(commands, commands.choices.parts, weights_.known())),
      non_absorbing_(lanes.builder().never()),
      action_(as_short(lanes.builder().constant(ir::Type::Int, ir::silent_action))),
      counts_(lanes.builder()) {
  // The actions and `urgent` are handled when the jump begins.
  const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
               urgent, initial_states] = commands;
  require_maximal_progress_applied(time, nondeterministic_choices);
  ir::require_one_initial_state(initial_states);
  for (const auto& [id, value, span] : derived_values)
    lanes_.set(id, select(live, lanes_.evaluate(value, live), lanes_.get(id)));
  moves_.emplace(commands, lanes, stream, weights_, live);
  if (std::optional<CountedRates> rates = CountedRates::find(lanes.model()))
    rate_counter_.emplace(std::move(*rates), lanes, weights_);

  for (std::size_t i = 0; const ir::MoveId option : choices.parts) {
    const SimdVector enabled = weights_.evaluate(option, live, are_exclusive_).enabled;
    const SimdVector changes = weights_.could_change_state(option);
    all_commands_change_state_ = all_commands_change_state_ && changes.value() == enabled.value();
    non_absorbing_ = non_absorbing_ || changes;
    if (are_exclusive_) {
      if (choice_actions[i] != ir::silent_action) action_ = select(enabled, choice_actions[i], action_);
      take_option(i, enabled);
    } else if (rate_counter_) {
      counts_.push_back({enabled, rate_counter_->count(option)}, 0);  // Its type already holds the sum.
    } else if (!is_continuous()) {
      counts_.push_back(weights_[option], weights_.range_of_sum({option}).high);
    }
    if (++i % options_per_load == 0 && !are_exclusive_ && lanes.has_large_frame())
      lanes.release_loaded_values();
  }
  if (!are_exclusive_ && (!is_continuous() || rate_counter_) && all_commands_change_state_)
    non_absorbing_ = counts_.total() != 0;
  if (!are_exclusive_) non_absorbing_ = live && non_absorbing_;
  options_ = weights_.alternatives_of(choices.parts);
  if (!options_.empty() && !rate_counter_) check_total_weight(live);
}

void TransitionEmitter::check_total_weight(SimdVector live) {
  const ir::Range possible = weights_.range_of_sum(commands_.choices.parts);
  if (!is_continuous()) {
    if (possible.high > ir::max_int)
      lanes_.request_fallback(live && !(total_weight(options_) <= ir::max_int));
    return;
  }
  const SimdVector sum = total_weight(options_);
  if (possible.high > ir::max_real / 2) lanes_.request_fallback(live && !(sum <= ir::max_real));
  if (possible.low < ir::min_total_rate) {
    lanes_.request_fallback(live && any_enabled(options_) && sum < ir::min_total_rate);
  } else if (all_commands_change_state_) {
    non_absorbing_ = live && sum > 0;
  }
}

TransitionEmitter::Jump TransitionEmitter::begin_jump(SimdVector live, bool may_round_delay) {
  SimdVector delay = lanes_.builder().constant(ir::Type::Real, 1);
  if (options_.empty() || are_exclusive_) return {action_, delay};
  if (is_continuous()) {
    if (rate_counter_) {
      point_ = select(live, counts_.race(stream_.leading_bits_of_uniform(live), live, lanes_), -1);
    } else {
      race_.emplace(LaneChoice{options_, live}, stream_.uniform(live), lanes_);
    }
    const SimdVector exit_rate = rate_counter_ && may_round_delay
                                     ? to_real(counts_.total()) * rate_counter_->unit()
                                     : total_weight(options_);
    delay = stream_.exponential(live) / exit_rate;
    if (commands_.urgent) delay = select(lanes_.evaluate(*commands_.urgent, live), 0, delay);
  } else {
    point_ = select(
        live, draw_point(counts_.total(), live && counts_.has_several_enabled(), stream_, lanes_.builder()),
        -1);
  }
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const ir::ActionId action = commands_.choice_actions[i];
    if (action != ir::silent_action) action_ = select(lanes_taking(i), action, action_);
  }
  return {action_, delay};
}

SimdVector TransitionEmitter::lanes_taking(std::size_t option) const {
  return race_ ? race_->won_by(option) : counts_.contains(option, point_);
}

void TransitionEmitter::finish_jump(SimdVector live) {
  for (std::size_t i = 0; i < options_.size() && !are_exclusive_; ++i) {
    if (i % options_per_load == 0 && lanes_.has_large_frame()) moves_->commit_to_frame(live);
    take_option(i, lanes_taking(i));
  }
  moves_->take(batch_);
  moves_->commit(live);
}

void TransitionEmitter::take_option(std::size_t option, SimdVector lanes) {
  if (lanes.is_never()) return;
  const ir::MoveId move = commands_.choices.parts[option];
  const auto* command = std::get_if<ir::Command>(&commands_[move]);
  if (command != nullptr && command->branches.size() == 1) {
    moves_->take({{move, lanes}});
    return;
  }
  batch_.push_back({move, lanes});
  if (batch_.size() == options_per_batch) moves_->take(std::exchange(batch_, {}));
}

}  // namespace assay::jit
