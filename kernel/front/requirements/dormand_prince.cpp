#include "kernel/front/requirements/dormand_prince.h"

#include <fmt/format.h>

#include <array>

#include "kernel/front/requirements/slope_analysis.h"

// Times and step sizes are fractions of the tick. The step size control uses only operations that IEEE 754
// rounds correctly, so generated C takes the same steps as assay. See slope_analysis.h for switches and
// kinks.

namespace assay::requirements {
namespace {

using ir::Block;
using ir::Real;
using ir::VarId;

constexpr std::size_t stages = 7;
using Weights = std::array<double, stages>;
constexpr Weights nodes{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1};
/// The Butcher tableau. Its last row also gives the weights of the result (first same as last).
constexpr std::array<Weights, stages> coefficients{{
    {},
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
}};
constexpr Weights error_weights{71.0 / 57600,      0,          -71.0 / 16695, 71.0 / 1920,
                                -17253.0 / 339200, 22.0 / 525, -1.0 / 40};

/// The tolerance is relative to the distance that a quantity moves. So the total error grows with that
/// distance, and not with the number of steps.
constexpr double relative_tolerance = 1e-6;
constexpr double most_attempts = 20'000;
constexpr double shortest_step = 0x1p-30;
/// A switch that keeps changing back, as in a sliding mode, is located ever more coarsely, up to this limit.
constexpr double coarsest_resolution = 0x1p-10;
constexpr double no_bracket = 4;  // Still longer than any step after a whole tick has been subtracted.

class AdaptiveIntegration {
 public:
  explicit AdaptiveIntegration(const FlowSystem& system) : s_(system) {}

  Block lower(VarId first_try_has_failed) {
    Block block{
        assignment(elapsed_, s_.number(0)),          assignment(proposed_, s_.number(1)),
        assignment(bracket_, s_.number(no_bracket)), assignment(resolution_, s_.number(shortest_step)),
        assignment(last_switch_, s_.number(-1)),     assignment(attempts_, s_.number(0)),
        assignment(has_bent_, s_.truth(false)),      assignment(has_moved_, s_.truth(true)),
        assignment(last_event_, s_.number(0))};
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block =
          std::move(block) +
          Block{assignment(state_[i], s_[q.variable]),         assignment(q.slope, s_.number(0)),
                assignment(noise_[i], s_.number(0)),           assignment(travel_[i], s_.number(0)),
                assignment(unchecked_error_[i], s_.number(0)), assignment(initial_slope_[i], s_.number(0))};
    });
    block.push_back({ir::While{(s_[elapsed_] < 1.0).id, iteration()}});
    return block + conclusion(first_try_has_failed);
  }

 private:
  using Quantity = FlowSystem::Quantity;

  std::array<std::vector<VarId>, stages> add_slopes() const {
    std::array<std::vector<VarId>, stages> slopes;
    for (std::vector<VarId>& of_stage : slopes) of_stage = s_.add_reals("'");
    return slopes;
  }

  void for_each_quantity(const std::function<void(std::size_t, const Quantity&)>& visit) const {
    for (std::size_t i = 0; i < s_.quantities.size(); ++i) visit(i, s_.quantities[i]);
  }

  ir::ProcedureId for_active_equations(
      std::string_view name,
      const std::function<ir::Statement(const FlowSystem::Equation&)>& statement_of) const {
    return s_.add_procedure(name, s_.for_active_equations(statement_of));
  }

  Real half_steps_at(Real time) const { return 2.0 * s_.substeps * time; }
  Real seconds() const { return s_.tick() * s_[length_]; }

  /// Returns h * sum(weights[stage] * slope[stage]) for quantity i, where h is the step size in seconds.
  Real increment(const Weights& weights, std::size_t i) const {
    Real sum = weights.front() * s_[slopes_.front()[i]];
    for (std::size_t stage = 1; stage < stages; ++stage) {
      if (weights.at(stage) != 0) sum = sum + weights.at(stage) * s_[slopes_.at(stage)[i]];
    }
    return seconds() * sum;
  }

  Block iteration() {
    RoundingAnalysis rounding(s_);
    const ir::ProcedureId noise = for_active_equations("noise", [&](const FlowSystem::Equation& equation) {
      return assignment(noise_[equation.quantity], rounding.noise_of(analysis_.frozen(equation.slope)));
    });
    const Real bracket = s_[bracket_];
    const Real is_inaccurate = 1.0 < s_[error_ratio_] && shortest_step < s_[length_];
    const Real is_past_switch = s_[crosses_] && s_[resolution_] < s_[length_];
    return {assignment(attempts_, s_[attempts_] + 1.0),
            {ir::Check{(s_[attempts_] <= most_attempts).id,
                       fmt::format("this flow cannot be integrated in the limit of {} steps for a tick: it "
                                   "is too stiff, or it oscillates or switches too fast",
                                   most_attempts),
                       {},
                       s_.quantities.front().span}},
            {ir::If{s_[has_moved_].id, first_stage(noise)}},
            assignment(length_, min(min(s_[proposed_], 1.0 - s_[elapsed_]),
                                    select(bracket <= s_[resolution_], bracket, bracket / 2.0))),
            assignment(has_failed_, s_.truth(false)),
            {ir::Call{s_.add_procedure("attempt", attempt(noise)), has_failed_}},
            {ir::If{s_[has_failed_].id, fall_back_on_euler()}},
            {ir::If{is_inaccurate.id,
                    {assignment(proposed_, next_length())},
                    {{ir::If{is_past_switch.id, {assignment(bracket_, s_[length_])}, accept()}}}}}};
  }

  /// Evaluates the slopes at the start of a step. That point is on the solution, so a failure here is a fault
  /// of the model.
  Block first_stage(ir::ProcedureId noise) const {
    Block block{assignment(has_moved_, s_.truth(false)),
                assignment(s_.half_steps, half_steps_at(s_[elapsed_]))};
    for_each_quantity(
        [&](std::size_t i, const Quantity& q) { block.push_back(assignment(q.probe, s_[state_[i]])); });
    block = std::move(block) + Block{{ir::Call{s_.slopes}}, {ir::Call{noise}}};
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block.push_back(assignment(slopes_.front()[i], s_[q.slope]));
      block.push_back(assignment(first_noise_[i], s_[noise_[i]]));
      block.push_back(
          assignment(initial_slope_[i], select(s_[elapsed_] <= 0.0, s_[q.slope], s_[initial_slope_[i]])));
    });
    return block;
  }

  /// Evaluates the remaining stages and estimates the error. The step's result is left in the stage values.
  Block attempt(ir::ProcedureId noise) {
    const ir::ProcedureId frozen_slopes =
        for_active_equations("frozen_slopes", [&](const FlowSystem::Equation& equation) {
          return assignment(s_.quantities[equation.quantity].slope,
                            {s_.pool(), analysis_.frozen(equation.slope)});
        });
    std::map<const Mode*, StepAnalysis::Events> events;
    const ir::ProcedureId watch =
        s_.add_procedure("watch_switches", s_.modes().in_active_modes([&](const Mode& mode) {
          const StepAnalysis::Events& possible =
              events.emplace(&mode, analysis_.events_in(mode)).first->second;
          return s_.raise_if(crosses_, possible.crosses) + s_.raise_if(skips_, possible.skips);
        }));

    Block block{assignment(crosses_, s_.truth(false)), assignment(skips_, s_.truth(false)),
                assignment(error_ratio_, s_.number(1e-4))};
    for (std::size_t stage = 1; stage < stages; ++stage) {
      for_each_quantity([&](std::size_t i, const Quantity& q) {
        block.push_back(assignment(q.probe, s_[state_[i]] + increment(coefficients.at(stage), i)));
      });
      block = std::move(block) +
              Block{assignment(s_.half_steps, half_steps_at(s_[elapsed_] + nodes.at(stage) * s_[length_])),
                    {ir::Call{frozen_slopes}},
                    {ir::Call{watch}}};
      for_each_quantity([&](std::size_t i, const Quantity& q) {
        block.push_back(assignment(slopes_.at(stage)[i], s_[q.slope]));
      });
    }
    block.push_back({ir::Call{noise}});
    for_each_quantity([&](std::size_t i, const Quantity&) {
      block.push_back(assignment(error_[i], abs(increment(error_weights, i))));
      block.push_back(assignment(error_ratio_, max(s_[error_ratio_], s_[error_[i]] / tolerance(i))));
    });
    const ir::Statement shorten = assignment(error_ratio_, max(s_[error_ratio_], 16.0));
    block.push_back({ir::If{(s_[skips_] && s_[resolution_] < s_[length_]).id, {shorten}}});
    block = std::move(block) + Block{assignment(bends_, s_.truth(false))} +
            s_.modes().in_active_modes([&](const Mode& mode) {
              const StepAnalysis::Events& possible = events.at(&mode);
              return Block{{ir::If{possible.aliases.id, {shorten}}},
                           {ir::If{possible.bends.id, {assignment(bends_, s_.truth(true))}}}};
            });
    return block;
  }

  /// Returns the error allowed in this step. The terms other than the relative tolerance let a step pass a
  /// point where the slope is not smooth, or consists only of rounding error.
  Real tolerance(std::size_t i) const {
    const Real mean_slope = (abs(s_[slopes_.front()[i]]) + abs(s_[slopes_.back()[i]])) / 2.0;
    return seconds() * (relative_tolerance * mean_slope + s_[first_noise_[i]] + s_[noise_[i]]) +
           1e-9 * s_[travel_[i]] + rounding_unit * abs(s_[state_[i]]) + 1e-290;
  }

  /// Handles a stage that has left the domain of the equations. The step is retried with a smaller size. At
  /// the minimum size it becomes an Euler step, which needs no further stages.
  Block fall_back_on_euler() const {
    Block block{assignment(crosses_, s_.truth(false)), assignment(bends_, s_.truth(false)),
                assignment(error_ratio_, s_.number(1e4))};
    Block euler;
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      const Real change = increment({1}, i);
      euler.push_back(assignment(q.probe, s_[state_[i]] + change, q.span));
      euler.push_back(assignment(error_[i], abs(change), q.span));
    });
    block.push_back({ir::If{(s_[length_] <= shortest_step).id, euler}});
    return block;
  }

  /// The error per unit of distance is proportional to h^4, hence the fourth root.
  Real next_length() const {
    return max(s_[length_] * min(max(0.9 / sqrt(sqrt(s_[error_ratio_])), 0.2), 5.0), shortest_step);
  }

  Block accept() const {
    const Real length = s_[length_];
    const Real resolution = s_[resolution_];
    Block block{assignment(has_moved_, s_.truth(true)), assignment(has_bent_, s_[has_bent_] || s_[bends_])};
    Block forced;  // Runs if an inaccurate step is accepted, which happens only at the minimum step size.
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      block.push_back(
          assignment(travel_[i], min(s_[travel_[i]] + abs(s_[q.probe] - s_[state_[i]]), ir::max_real)));
      block.push_back(assignment(state_[i], s_[q.probe]));
      forced.push_back(
          assignment(unchecked_error_[i], min(s_[unchecked_error_[i]] + s_[error_[i]], ir::max_real)));
    });
    const auto coarsen = [&](double factor) {
      return assignment(resolution_, min(factor * resolution, coarsest_resolution));
    };
    const Block after_switch{{ir::If{(s_[elapsed_] - s_[last_switch_] <= 4.0 * resolution).id,
                                     {coarsen(4), assignment(proposed_, min(s_[proposed_], resolution))}}},
                             assignment(last_switch_, s_[elapsed_]),
                             assignment(bracket_, s_.number(no_bracket))};
    // If the bracket is used up without a switch, its last steps may have been too short to change any value.
    const Block otherwise{{ir::If{(s_[bracket_] <= length).id,
                                  {coarsen(16), assignment(bracket_, s_.number(no_bracket))},
                                  {assignment(bracket_, s_[bracket_] - length)}}}};
    return block +
           Block{{ir::If{(1.0 < s_[error_ratio_]).id, forced}},
                 // A step that was shortened for another reason must not reduce the proposed size.
                 assignment(proposed_,
                            select(length < s_[proposed_], max(s_[proposed_], next_length()), next_length())),
                 assignment(elapsed_, select(length < 1.0 - s_[elapsed_], s_[elapsed_] + length, 1.0)),
                 assignment(last_event_, select(s_[crosses_] || s_[bends_], s_[elapsed_], s_[last_event_])),
                 {ir::If{s_[crosses_].id, after_switch, otherwise}}};
  }

  /// Detects a pole at the end of the tick. Integration errors shift a pole by about the tolerance, so it may
  /// seem to lie just after the tick, and then no digit of the result is correct. A jump or a kink just
  /// before the end also gives a steep slope, but it is harmless.
  Real ends_at_pole(std::size_t i) const {
    const Real last_slope = abs(s_[slopes_.front()[i]]) - s_[first_noise_[i]];
    const Real is_steep =
        s_[travel_[i]] + abs(s_[state_[i]]) + 1e-280 < 10 * relative_tolerance * s_.tick() * last_slope;
    return is_steep && s_[last_event_] < 1 - coarsest_resolution;
  }

  Block conclusion(VarId first_try_has_failed) const {
    const VarId was_accurate = s_.add_flag();
    Block block{assignment(was_accurate, !s_[first_try_has_failed])};
    Block replace;
    for_each_quantity([&](std::size_t i, const Quantity& q) {
      const Real size = abs(s_[state_[i]]);
      const Real travel = s_[travel_[i]];
      // When a quantity comes to rest, as in an emptying tank, all that remains of it may go in one step of
      // the minimum size. Its error is then measured against the initial slope.
      const Real before_rest =
          select(abs(s_[slopes_.front()[i]]) <= 0.0, s_.tick() * abs(s_[initial_slope_[i]]), 0);
      const Real is_checked =
          s_[unchecked_error_[i]] <= relative_tolerance * (travel + size + before_rest) + 1e-280;
      block.push_back(
          {ir::Check{(is_checked && !ends_at_pole(i)).id,
                     fmt::format("'{}' cannot be integrated: its slope grows without bound within this tick",
                                 s_.model()[q.variable].name),
                     {},
                     q.span}});
      // The error at a kink occurs once and does not accumulate over ticks, so it may be larger.
      const Real at_kink = select(s_[has_bent_], min(relative_tolerance * size, 0.01 * travel), 0);
      const Real allowed = relative_tolerance * travel + rounding_unit * size + at_kink;
      block.push_back(
          assignment(was_accurate, s_[was_accurate] && abs(s_[q.value] - s_[state_[i]]) <= allowed));
      replace.push_back(assignment(q.value, s_[state_[i]]));
    });
    block.push_back({ir::If{s_[was_accurate].id, {}, replace}});
    return block;
  }

  const FlowSystem& s_;

  // These have one variable for each quantity.
  std::vector<VarId> state_ = s_.add_reals("");   // The solution at the time `elapsed_`.
  std::vector<VarId> travel_ = s_.add_reals("");  // The sum of the absolute changes in this tick.
  std::vector<VarId> error_ = s_.add_reals(""), unchecked_error_ = s_.add_reals("");
  std::vector<VarId> initial_slope_ = s_.add_reals("'");  // The slope at the start of the tick.
  std::vector<VarId> first_noise_ = s_.add_reals("'"), noise_ = s_.add_reals("'");
  std::array<std::vector<VarId>, stages> slopes_ = add_slopes();

  VarId elapsed_ = s_.add_real("elapsed"), attempts_ = s_.add_real("attempts");
  VarId proposed_ = s_.add_real("proposed step"), length_ = s_.add_real("step");
  VarId error_ratio_ = s_.add_real("error ratio");  // The maximum of error / tolerance over the quantities.
  VarId bracket_ = s_.add_real("bracket");          // A switch is known to change within this time from now.
  VarId resolution_ = s_.add_real("resolution");    // The longest step that may pass a switch.
  VarId last_switch_ = s_.add_real("last switch");
  VarId last_event_ = s_.add_real("last event");  // The end of the last step that passed a jump or a kink.
  VarId has_moved_ = s_.add_flag(), has_bent_ = s_.add_flag();

  // These describe the step that is being tried.
  VarId has_failed_ = s_.add_flag(), crosses_ = s_.add_flag(), bends_ = s_.add_flag(), skips_ = s_.add_flag();

  StepAnalysis analysis_{s_, {state_, slopes_.front(), half_steps_at(s_[elapsed_]), seconds()}};
};

}  // namespace

ir::Block integrate_adaptively(const FlowSystem& system, ir::VarId has_failed) {
  return AdaptiveIntegration(system).lower(has_failed);
}

}  // namespace assay::requirements
