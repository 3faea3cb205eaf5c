#include "kernel/frontends/req/runge_kutta.h"

#include <algorithm>
#include <array>

#include "kernel/frontends/req/refinement_criteria.h"

namespace assay::req {
namespace {

/// Generates the step x += h / 6 * (k1 + 2 k2 + 2 k3 + k4), where h is the step size and k1 to k4 are the
/// slopes at the four stages.
class Rk4Step {
 public:
  Rk4Step(const FlowSystem& system, unsigned steps)
      : system_(system),
        steps_(steps),
        step_size_(system.tick() / steps),
        kept_slopes_{system.add_reals("'"), system.add_reals("'"), system.add_reals("'")} {}

  /// Returns the code for all steps of the tick. `test` runs in each step, after its four slopes are known.
  ir::Block emit_all_steps(const ir::Block& test) const {
    ir::Block body;
    for (const FlowSystem::Quantity& q : system_.quantities)
      body.push_back(assignment(q.stage_value, system_[q.value]));
    body = std::move(body) + system_.call_or_inline(system_.evaluate_slopes) + stage(0, step_size_ / 2) +
           stage(1, step_size_ / 2) + stage(2, step_size_) + test;
    for (std::size_t i = 0; i < system_.quantities.size(); ++i) {
      const FlowSystem::Quantity& q = system_.quantities[i];
      const auto [k1, k2, k3, k4] = slopes_of(i);
      body.push_back(
          assignment(q.value, system_[q.value] + step_size_ / 6 * (k1 + 2.0 * k2 + 2.0 * k3 + k4), q.span));
    }
    return system_.repeat(steps_, std::move(body));
  }

  /// Whether the second differences of the slopes are small compared with the slope or its first difference.
  /// For x' = a x they are z^2 / 2 times the slope, where z = a h, and they vanish only at z = 0. So a step
  /// passes up to about z = 0.1, where its error is 1e-6 of the distance that it covers. The test does not
  /// depend on the unit of the quantity and, except for rounding, not on its origin.
  ir::ExprHandle is_smooth(std::size_t i) const {
    const auto [k1, k2, k3, k4] = slopes_of(i);
    const ir::ExprHandle first = abs(k4 - k1);
    const ir::ExprHandle second = abs((k1 - k2) + (k4 - k3)) + abs(k3 - k2);
    const ir::ExprHandle size = abs(system_[system_.quantities[i].value]);
    return second <= max_share_of_slope * abs(k1) + max_share_of_first_difference * first +
                         negligible_fraction / step_size_ * size;
  }

  /// Returns the variables that hold k1, the slopes at the start of the latest step.
  const std::vector<ir::VarId>& first_slopes() const { return kept_slopes_.front(); }

 private:
  /// Saves the slopes of this stage, and evaluates those of the next stage.
  ir::Block stage(std::size_t number, double distance) const {
    ir::Block block;
    for (std::size_t i = 0; i < system_.quantities.size(); ++i) {
      const FlowSystem::Quantity& q = system_.quantities[i];
      block.push_back(assignment(kept_slopes_.at(number)[i], system_[q.slope]));
      block.push_back(assignment(q.stage_value, system_[q.value] + distance * system_[q.slope], q.span));
    }
    // The second and third stages are both at the middle of the step, so the time does not advance between
    // them.
    if (number != 1) block = std::move(block) + system_.advance_time(0.5, steps_);
    return block + system_.call_or_inline(system_.evaluate_slopes);
  }

  std::array<ir::ExprHandle, 4> slopes_of(std::size_t i) const {
    return {system_[kept_slopes_[0][i]], system_[kept_slopes_[1][i]], system_[kept_slopes_[2][i]],
            system_[system_.quantities[i].slope]};
  }

  const FlowSystem& system_;
  unsigned steps_;
  double step_size_;
  std::array<std::vector<ir::VarId>, 3> kept_slopes_;
};

}  // namespace

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps) {
  return system.clear_slopes() + Rk4Step(system, steps).emit_all_steps({});
}

ir::Block integrate_with_accuracy_test(const FlowSystem& system, ir::VarId needs_refinement) {
  const Rk4Step step(system, system.substeps);
  std::vector<ir::ExprId> smooth;
  for (const std::size_t i : find_varying_slopes(system)) smooth.push_back(step.is_smooth(i).id);
  const ir::Block test =
      refine_high_degrees(system, needs_refinement) + refine_unless(system, needs_refinement, smooth);

  std::vector<ir::VarId> variables(system.quantities.size());
  std::ranges::transform(system.quantities, variables.begin(), &FlowSystem::Quantity::variable);
  std::vector<ir::VarId> first_slopes = step.first_slopes();
  ir::Block steps = system.clear_slopes();
  if (system.substeps > 1) {
    first_slopes = system.add_reals("'");
    for (const FlowSystem::Quantity& q : system.quantities)
      steps.push_back(assignment(q.stage_value, system[q.value]));
    steps.push_back({ir::Call{system.evaluate_slopes}});
    for (std::size_t i = 0; i < first_slopes.size(); ++i)
      steps.push_back(assignment(first_slopes[i], system[system.quantities[i].slope]));
  }
  // The last stage leaves the stage values at the end of the tick.
  return std::move(steps) + step.emit_all_steps(test) +
         refine_at_events(system, needs_refinement,
                          {variables, first_slopes, system.number(0), system.number(system.tick())});
}

}  // namespace assay::req
