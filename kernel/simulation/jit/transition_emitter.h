#pragma once

#include "kernel/simulation/jit/move_emitter.h"
#include "kernel/simulation/jit/rate_counter.h"

/// Each SIMD *lane* holds one run, and a *mask* has a Boolean for each lane. A *move* is a command, or a
/// choice or synchronisation of other moves. The *options* are the model's top-level moves, among which a
/// step chooses. Rates are *counted* if they are held as whole multiples of one unit (counted_rates.h). A
/// lane that needs *fallback* has its run repeated by a scalar simulator. simulation_kernel.h defines the
/// terms of the JIT.
namespace assay::jit {

/// Emits one step of a DTMC or CTMC, as the vector version of simulation::TransitionEvaluator. All lanes
/// evaluate every command that the known facts do not rule out, and masks select the commands that each lane
/// takes.
class TransitionEmitter {
 public:
  /// Emits code that finds the enabled moves in the `live` lanes. `known` must hold in all of these lanes.
  TransitionEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, LaneRandomStream& stream,
                    SimdVector live, ir::AbstractState known);

  /// Returns the live lanes whose state is not absorbing.
  SimdVector non_absorbing_lanes() const { return non_absorbing_; }
  bool is_absorbing_only_in_deadlock() const { return all_commands_change_state_; }

  struct Jump {
    SimdVector action, delay;
  };
  /// With `may_round_delay`, a delay may be wrong by CountedRates::max_relative_error if the rates are
  /// counted.
  Jump begin_jump(SimdVector live, bool may_round_delay = false);
  bool are_rates_counted() const { return rate_counter_.has_value(); }
  /// Makes the remaining choices and assigns the model's variables.
  void finish_jump(SimdVector live);

  KnownStep known_step() const { return {weights_.known(), moves_->assigned()}; }

 private:
  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }
  void check_total_weight(SimdVector live);
  SimdVector lanes_taking(std::size_t option) const;
  void take_option(std::size_t option, SimdVector lanes);

  LaneContext& lanes_;
  LaneRandomStream& stream_;
  const ir::GuardedCommands& commands_;
  WeightEmitter weights_;
  /// At most one option is enabled in any state, so each is taken as soon as its guards have been evaluated.
  bool are_exclusive_;
  bool all_commands_change_state_ = true;
  LaneAlternatives options_;
  SimdVector non_absorbing_;
  SimdVector action_;
  std::optional<RateCounter> rate_counter_;
  // The running totals of the options' weights, in discrete time or if the rates are counted.
  PrefixCounts counts_;
  SimdVector point_;          // The random point below that total, which selects the option.
  std::optional<Race> race_;  // Selects the option if the rates are not counted.
  std::optional<MoveEmitter> moves_;
  std::vector<MoveEmitter::TakenMove> batch_;  // Options that wait for others, to share draws with them.
};

}  // namespace assay::jit
