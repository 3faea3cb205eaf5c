// The functions here build the IR code of the integrator. They do not integrate anything themselves:
// `system_[v]` is the expression that reads the variable v, and arithmetic on such values builds expressions.
//
// A *switch* is a comparison in an equation, at which the slope jumps. A *kink* is a corner, as of `abs`, at
// which the slope is continuous but not smooth. See slope_analysis.h. If a step passes a switch, it is
// rejected and becomes the *bracket*, which is then bisected until it is no longer than the *resolution*.
//
// Times and step sizes are fractions of the tick. The step size control uses only operations that IEEE 754
// rounds correctly, so generated C takes the same steps as assay.

#include "kernel/frontends/req/dormand_prince.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/frontends/req/slope_analysis.h"

namespace assay::req {
namespace {

using ir::Block;
using ir::ExprHandle;
using ir::VarId;

constexpr std::size_t stage_count = 7;
using StageWeights = std::array<double, stage_count>;
constexpr StageWeights nodes{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1};
/// The Butcher tableau. Its last row also gives the weights of the result (first same as last).
constexpr std::array<StageWeights, stage_count> butcher_tableau{{
    {},
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
}};
constexpr StageWeights error_weights{71.0 / 57600,      0,          -71.0 / 16695, 71.0 / 1920,
                                     -17253.0 / 339200, 22.0 / 525, -1.0 / 40};

/// The tolerance is relative to the distance that a quantity moves. So the total error grows with that
/// distance, and not with the number of steps.
constexpr double relative_tolerance = 1e-6;
constexpr double max_attempts = 20'000;
constexpr double min_step_size = 0x1p-30;
/// A switch that keeps changing back, as in a sliding mode, is located ever more coarsely, up to this limit.
constexpr double coarsest_resolution = 0x1p-10;
/// The value of `bracket_` while no switch is known. It stays longer than any step for a whole tick.
constexpr double no_bracket = 4;

class DormandPrinceIntegrator {
 public:
  explicit DormandPrinceIntegrator(const FlowSystem& system) : system_(system) {}

  Block lower(VarId first_try_has_failed) {
    Block block{assignment(elapsed_, system_.number(0)),
                assignment(proposed_step_size_, system_.number(1)),
                assignment(bracket_, system_.number(no_bracket)),
                assignment(resolution_, system_.number(min_step_size)),
                assignment(last_switch_, system_.number(-1)),
                assignment(attempts_, system_.number(0)),
                assignment(tick_has_kink_, system_.boolean(false)),
                assignment(needs_first_stage_, system_.boolean(true)),
                assignment(last_event_, system_.number(0))};
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block = std::move(block) + Block{assignment(state_[i], system_[q.variable]),
                                       assignment(q.slope, system_.number(0)),
                                       assignment(rounding_error_[i], system_.number(0)),
                                       assignment(distance_moved_[i], system_.number(0)),
                                       assignment(unchecked_error_[i], system_.number(0)),
                                       assignment(initial_slope_[i], system_.number(0))};
    });
    block.push_back({ir::While{(system_[elapsed_] < 1.0).id, iteration()}});
    return block + finish_tick(first_try_has_failed);
  }

 private:
  using Quantity = FlowSystem::Quantity;

  std::array<std::vector<VarId>, stage_count> add_slopes() const {
    std::array<std::vector<VarId>, stage_count> slopes;
    for (std::vector<VarId>& stage_slopes : slopes) stage_slopes = system_.add_reals("'");
    return slopes;
  }

  void for_each_quantity(const std::function<void(std::size_t, const Quantity&)>& visit) const {
    for (std::size_t i = 0; i < system_.quantities.size(); ++i) visit(i, system_.quantities[i]);
  }

  ir::ProcedureId for_active_equations(
      std::string_view name,
      const std::function<ir::Statement(const FlowSystem::Equation&)>& statement_of) const {
    return system_.add_procedure(name, system_.for_active_equations(statement_of));
  }

  ExprHandle half_steps_at(ExprHandle time) const { return 2.0 * system_.substeps * time; }
  ExprHandle seconds() const { return system_.tick() * system_[step_size_]; }

  /// Returns h * sum(weights[stage] * slope[stage]) for quantity i, where h is the step size in seconds.
  ExprHandle increment(const StageWeights& weights, std::size_t i) const {
    ExprHandle sum = weights.front() * system_[slopes_.front()[i]];
    for (std::size_t stage = 1; stage < stage_count; ++stage) {
      if (weights.at(stage) != 0) sum = sum + weights.at(stage) * system_[slopes_.at(stage)[i]];
    }
    return seconds() * sum;
  }

  /// Returns the body of the integrator's loop, which tries one step and then accepts or rejects it.
  Block iteration() {
    RoundingAnalysis rounding(system_);
    const ir::ProcedureId estimate_rounding =
        for_active_equations("noise", [&](const FlowSystem::Equation& equation) {
          return assignment(rounding_error_[equation.quantity],
                            rounding.rounding_error_of(analysis_.frozen(equation.slope)));
        });
    const ExprHandle bracket = system_[bracket_];
    const ExprHandle is_inaccurate = 1.0 < system_[error_ratio_] && min_step_size < system_[step_size_];
    const ExprHandle is_past_switch = system_[has_crossing_] && system_[resolution_] < system_[step_size_];
    return {
        assignment(attempts_, system_[attempts_] + 1.0),
        {ir::Check{(system_[attempts_] <= max_attempts).id,
                   fmt::format("this flow cannot be integrated in the limit of {} steps for a tick: it "
                               "is too stiff, or it oscillates or switches too fast",
                               max_attempts),
                   {},
                   system_.quantities.front().span}},
        {ir::If{system_[needs_first_stage_].id, first_stage(estimate_rounding)}},
        assignment(step_size_, min(min(system_[proposed_step_size_], 1.0 - system_[elapsed_]),
                                   select(bracket <= system_[resolution_], bracket, bracket / 2.0))),
        assignment(has_failed_, system_.boolean(false)),
        {ir::Call{system_.add_procedure("attempt", try_step(estimate_rounding)), has_failed_}},
        {ir::If{system_[has_failed_].id, fall_back_on_euler()}},
        {ir::If{is_inaccurate.id,
                {assignment(proposed_step_size_, next_step_size())},
                {{ir::If{is_past_switch.id, {assignment(bracket_, system_[step_size_])}, accept_step()}}}}}};
  }

  /// Evaluates the slopes at the start of a step. That point is on the solution, so a failure here is a fault
  /// of the model.
  Block first_stage(ir::ProcedureId estimate_rounding) const {
    Block block{assignment(needs_first_stage_, system_.boolean(false)),
                assignment(system_.time_in_half_steps, half_steps_at(system_[elapsed_]))};
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block.push_back(assignment(q.stage_value, system_[state_[i]]));
    });
    block = std::move(block) + Block{{ir::Call{system_.evaluate_slopes}}, {ir::Call{estimate_rounding}}};
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block.push_back(assignment(slopes_.front()[i], system_[q.slope]));
      block.push_back(assignment(first_rounding_error_[i], system_[rounding_error_[i]]));
      block.push_back(assignment(
          initial_slope_[i], select(system_[elapsed_] <= 0.0, system_[q.slope], system_[initial_slope_[i]])));
    });
    return block;
  }

  /// Evaluates the remaining stages and estimates the error. The step's result is left in the stage values.
  Block try_step(ir::ProcedureId estimate_rounding) {
    const ir::ProcedureId frozen_slopes =
        for_active_equations("frozen_slopes", [&](const FlowSystem::Equation& equation) {
          return assignment(system_.quantities[equation.quantity].slope,
                            {system_.pool(), analysis_.frozen(equation.slope)});
        });
    std::map<const ModeNode*, StepEventAnalysis::Events> events;
    const ir::ProcedureId detect_events =
        system_.add_procedure("watch_switches", system_.modes().in_active_modes([&](const ModeNode& mode) {
          const StepEventAnalysis::Events& possible =
              events.emplace(&mode, analysis_.events_in(mode)).first->second;
          return system_.set_flag_if(has_crossing_, possible.has_crossing) +
                 system_.set_flag_if(may_skip_pulse_, possible.may_skip_pulse);
        }));

    Block block{assignment(has_crossing_, system_.boolean(false)),
                assignment(may_skip_pulse_, system_.boolean(false)),
                assignment(may_alias_, system_.boolean(false)),
                assignment(error_ratio_, system_.number(1e-4))};
    for (std::size_t stage = 1; stage < stage_count; ++stage) {
      for_each_quantity([&](std::size_t i, const Quantity& q) {
        block.push_back(
            assignment(q.stage_value, system_[state_[i]] + increment(butcher_tableau.at(stage), i)));
      });
      block = std::move(block) +
              Block{assignment(system_.time_in_half_steps,
                               half_steps_at(system_[elapsed_] + nodes.at(stage) * system_[step_size_])),
                    {ir::Call{frozen_slopes}},
                    {ir::Call{detect_events}}};
      for_each_quantity([&](std::size_t i, const Quantity& q) {
        block.push_back(assignment(slopes_.at(stage)[i], system_[q.slope]));
      });
    }
    block.push_back({ir::Call{estimate_rounding}});
    block.push_back(assignment(has_kink_, system_.boolean(false)));
    bool may_have_kink = false;
    block = std::move(block) + system_.modes().in_active_modes([&](const ModeNode& mode) {
      const StepEventAnalysis::Events& possible = events.at(&mode);
      const Block at_kink = system_.set_flag_if(has_kink_, possible.has_kink);
      may_have_kink = may_have_kink || !at_kink.empty();
      return at_kink + system_.set_flag_if(may_alias_, possible.may_alias);
    });
    Block embedded_estimate;
    for_each_quantity([&](std::size_t i, const Quantity&) {
      block.push_back(assignment(error_[i], abs(increment(error_weights, i))));
      embedded_estimate.push_back(
          assignment(error_ratio_, max(system_[error_ratio_], system_[error_[i]] / tolerance(i))));
    });
    block =
        std::move(block) +
        (may_have_kink ? Block{{ir::If{system_[has_kink_].id, estimate_error_at_kink(), embedded_estimate}}}
                       : embedded_estimate);
    const ExprHandle is_too_long =
        system_[may_alias_] || (system_[may_skip_pulse_] && system_[resolution_] < system_[step_size_]);
    block.push_back({ir::If{is_too_long.id, {assignment(error_ratio_, max(system_[error_ratio_], 16.0))}}});
    return block;
  }

  /// The embedded estimate assumes a smooth slope, and can be far too small at a kink. The result's distance
  /// from that of the trapezoidal rule is a safe estimate there. The step may use the tolerance for the
  /// whole distance moved so far.
  Block estimate_error_at_kink() const {
    Block block;
    for_each_quantity([&](std::size_t i, const Quantity&) {
      StageWeights weights = butcher_tableau.back();
      weights.front() -= 0.5;
      weights.back() -= 0.5;
      const ExprHandle distance = system_[distance_moved_[i]] + seconds() * mean_slope(i);
      const ExprHandle allowed =
          tolerance(i) + relative_tolerance * distance + allowed_at_kink(i, distance) / 4.0;
      block.push_back(assignment(
          error_ratio_,
          max(system_[error_ratio_], max(system_[error_[i]], abs(increment(weights, i))) / allowed)));
    });
    return block;
  }

  /// The error at a kink occurs once and does not accumulate over ticks, so it may be larger than elsewhere.
  ExprHandle allowed_at_kink(std::size_t i, ExprHandle distance) const {
    return min(relative_tolerance * abs(system_[state_[i]]), 0.01 * distance);
  }

  ExprHandle mean_slope(std::size_t i) const {
    return (abs(system_[slopes_.front()[i]]) + abs(system_[slopes_.back()[i]])) / 2.0;
  }

  /// Returns the error allowed in this step. The terms other than the relative tolerance let a step pass a
  /// point where the slope is not smooth, or consists only of rounding error.
  ExprHandle tolerance(std::size_t i) const {
    return seconds() * (relative_tolerance * mean_slope(i) + system_[first_rounding_error_[i]] +
                        system_[rounding_error_[i]]) +
           1e-9 * system_[distance_moved_[i]] + rounding_unit * abs(system_[state_[i]]) + 1e-290;
  }

  /// Handles a stage that has left the domain of the equations. The step is retried with a smaller size. At
  /// the minimum size it becomes an Euler step, which needs no further stages.
  Block fall_back_on_euler() const {
    Block block{assignment(has_crossing_, system_.boolean(false)),
                assignment(has_kink_, system_.boolean(false)), assignment(error_ratio_, system_.number(1e4))};
    Block euler;
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      const ExprHandle change = increment({1}, i);
      euler.push_back(assignment(q.stage_value, system_[state_[i]] + change, q.span));
      euler.push_back(assignment(error_[i], abs(change), q.span));
    });
    block.push_back({ir::If{(system_[step_size_] <= min_step_size).id, euler}});
    return block;
  }

  /// The error per unit of distance is proportional to h^4, hence the fourth root.
  ExprHandle next_step_size() const {
    return max(system_[step_size_] * min(max(0.9 / sqrt(sqrt(system_[error_ratio_])), 0.2), 5.0),
               min_step_size);
  }

  Block accept_step() const {
    const ExprHandle step_size = system_[step_size_];
    const ExprHandle resolution = system_[resolution_];
    Block block{assignment(needs_first_stage_, system_.boolean(true)),
                assignment(tick_has_kink_, system_[tick_has_kink_] || system_[has_kink_])};
    Block forced;  // Runs if an inaccurate step is accepted, which happens only at the minimum step size.
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block.push_back(assignment(
          distance_moved_[i],
          min(system_[distance_moved_[i]] + abs(system_[q.stage_value] - system_[state_[i]]), ir::max_real)));
      block.push_back(assignment(state_[i], system_[q.stage_value]));
      forced.push_back(assignment(unchecked_error_[i],
                                  min(system_[unchecked_error_[i]] + system_[error_[i]], ir::max_real)));
    });
    const auto coarsen = [&](double factor) {
      return assignment(resolution_, min(factor * resolution, coarsest_resolution));
    };
    const Block after_switch{
        {ir::If{
            (system_[elapsed_] - system_[last_switch_] <= 4.0 * resolution).id,
            {coarsen(4), assignment(proposed_step_size_, min(system_[proposed_step_size_], resolution))}}},
        assignment(last_switch_, system_[elapsed_]),
        assignment(bracket_, system_.number(no_bracket))};
    // If the bracket is used up without a switch, its last steps may have been too short to change any value.
    const Block otherwise{{ir::If{(system_[bracket_] <= step_size).id,
                                  {coarsen(16), assignment(bracket_, system_.number(no_bracket))},
                                  {assignment(bracket_, system_[bracket_] - step_size)}}}};
    return block +
           Block{{ir::If{(1.0 < system_[error_ratio_]).id, forced}},
                 // A step that was shortened for another reason must not reduce the proposed size.
                 assignment(proposed_step_size_,
                            select(step_size < system_[proposed_step_size_],
                                   max(system_[proposed_step_size_], next_step_size()), next_step_size())),
                 assignment(elapsed_,
                            select(step_size < 1.0 - system_[elapsed_], system_[elapsed_] + step_size, 1.0)),
                 assignment(last_event_, select(system_[has_crossing_] || system_[has_kink_],
                                                system_[elapsed_], system_[last_event_])),
                 {ir::If{system_[has_crossing_].id, after_switch, otherwise}}};
  }

  /// Detects a pole at the end of the tick. Integration errors shift a pole by about the tolerance, so it may
  /// seem to lie just after the tick, and then no digit of the result is correct. A jump or a kink just
  /// before the end also gives a steep slope, but it is harmless.
  ExprHandle ends_at_pole(std::size_t i) const {
    const ExprHandle last_slope = abs(system_[slopes_.front()[i]]) - system_[first_rounding_error_[i]];
    const ExprHandle is_steep = system_[distance_moved_[i]] + abs(system_[state_[i]]) + 1e-280 <
                                10 * relative_tolerance * system_.tick() * last_slope;
    return is_steep && system_[last_event_] < 1 - coarsest_resolution;
  }

  Block finish_tick(VarId first_try_has_failed) const {
    const VarId was_accurate = system_.add_flag();
    Block block{assignment(was_accurate, !system_[first_try_has_failed])};
    Block replace;
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      const ExprHandle size = abs(system_[state_[i]]);
      const ExprHandle distance_moved = system_[distance_moved_[i]];
      // When a quantity comes to rest, as in an emptying tank, all that remains of it may go in one step of
      // the minimum size. Its error is then measured against the initial slope.
      const ExprHandle before_rest = select(abs(system_[slopes_.front()[i]]) <= 0.0,
                                            system_.tick() * abs(system_[initial_slope_[i]]), 0);
      const ExprHandle is_checked =
          system_[unchecked_error_[i]] <= relative_tolerance * (distance_moved + size + before_rest) + 1e-280;
      block.push_back(
          {ir::Check{(is_checked && !ends_at_pole(i)).id,
                     fmt::format("'{}' cannot be integrated: its slope grows without bound within this tick",
                                 system_.model()[q.variable].name),
                     {},
                     q.span}});
      const ExprHandle at_kink = select(system_[tick_has_kink_], allowed_at_kink(i, distance_moved), 0);
      const ExprHandle allowed = max(relative_tolerance * distance_moved + rounding_unit * size, at_kink);
      block.push_back(assignment(
          was_accurate, system_[was_accurate] && abs(system_[q.value] - system_[state_[i]]) <= allowed));
      replace.push_back(assignment(q.value, system_[state_[i]]));
    });
    block.push_back({ir::If{system_[was_accurate].id, {}, replace}});
    return block;
  }

  const FlowSystem& system_;

  // These have one variable for each quantity.
  std::vector<VarId> state_ = system_.add_reals("");  // The solution at the time `elapsed_`.
  std::vector<VarId> distance_moved_ =
      system_.add_reals("");  // The sum of the absolute changes in this tick.
  std::vector<VarId> error_ = system_.add_reals(""), unchecked_error_ = system_.add_reals("");
  std::vector<VarId> initial_slope_ = system_.add_reals("'");  // The slope at the start of the tick.
  std::vector<VarId> first_rounding_error_ = system_.add_reals("'"), rounding_error_ = system_.add_reals("'");
  std::array<std::vector<VarId>, stage_count> slopes_ = add_slopes();

  VarId elapsed_ = system_.add_real("elapsed"), attempts_ = system_.add_real("attempts");
  VarId proposed_step_size_ = system_.add_real("proposed step"), step_size_ = system_.add_real("step");
  VarId error_ratio_ =
      system_.add_real("error ratio");           // The maximum of error / tolerance over the quantities.
  VarId bracket_ = system_.add_real("bracket");  // A switch is known to change within this time from now.
  VarId resolution_ = system_.add_real("resolution");  // The longest step that may pass a switch.
  VarId last_switch_ = system_.add_real("last switch");
  VarId last_event_ =
      system_.add_real("last event");  // The end of the last step that passed a jump or a kink.
  VarId needs_first_stage_ = system_.add_flag(), tick_has_kink_ = system_.add_flag();

  // These describe the step that is being tried.
  VarId has_failed_ = system_.add_flag(), has_crossing_ = system_.add_flag(), has_kink_ = system_.add_flag(),
        may_skip_pulse_ = system_.add_flag(), may_alias_ = system_.add_flag();

  StepEventAnalysis analysis_{system_,
                              {state_, slopes_.front(), half_steps_at(system_[elapsed_]), seconds()}};
};

}  // namespace

ir::Block integrate_adaptively(const FlowSystem& system, ir::VarId has_failed) {
  return DormandPrinceIntegrator(system).lower(has_failed);
}

}  // namespace assay::req
