#include "kernel/frontends/req/runge_kutta.h"

#include <algorithm>
#include <array>

#include "kernel/frontends/req/linear_flows.h"
#include "kernel/frontends/req/slope_analysis.h"

namespace assay::req {
namespace {

/// An error below this fraction of a quantity's magnitude is no reason to refine a step.
constexpr double negligible_fraction = 16 * rounding_unit;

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
    if (steps_ == 1) return body;
    return ir::Block(steps_, {ir::Call{system_.add_procedure("substep", std::move(body))}});
  }

  /// Whether the second differences of the slopes are small compared with the slope or its first difference.
  /// For x' = a x they are z^2 / 2 times the slope, where z = a h, and they vanish only at z = 0. So a step
  /// passes up to about z = 0.1, where its error is 1e-6 of the distance that it covers. The test does not
  /// depend on the unit of the quantity and, except for rounding, not on its origin.
  ///
  /// If z is known to be small, larger second differences come from a turning point of the slope, and are
  /// harmless. The test then only has to detect a start from rest, and allows an error of 1e-4 of the
  /// distance there.
  ir::ExprHandle is_smooth(std::size_t i, bool is_known_to_be_slow) const {
    const auto [k1, k2, k3, k4] = slopes_of(i);
    const ir::ExprHandle first = abs(k4 - k1);
    const ir::ExprHandle second = abs((k1 - k2) + (k4 - k3)) + abs(k3 - k2);
    const ir::ExprHandle size = abs(system_[system_.quantities[i].value]);
    const ir::ExprHandle allowed =
        is_known_to_be_slow ? 0.1 * abs(k1) + 0.05 * first : 0.005 * abs(k1) + 0.03 * first;
    return second <= allowed + negligible_fraction / step_size_ * size;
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
    if (number != 1 && reads_time_)
      block.push_back(assignment(system_.time_in_half_steps,
                                 system_[system_.time_in_half_steps] + 1.0 * system_.substeps / steps_));
    return block + system_.call_or_inline(system_.evaluate_slopes);
  }

  std::array<ir::ExprHandle, 4> slopes_of(std::size_t i) const {
    return {system_[kept_slopes_[0][i]], system_[kept_slopes_[1][i]], system_[kept_slopes_[2][i]],
            system_[system_.quantities[i].slope]};
  }

  const FlowSystem& system_;
  unsigned steps_;
  double step_size_;
  bool reads_time_ = std::ranges::any_of(system_.equations, [this](const FlowSystem::Equation& equation) {
    return std::ranges::binary_search(system_.pool().variables_read({equation.slope}),
                                      system_.time_in_half_steps);
  });
  std::array<std::vector<ir::VarId>, 3> kept_slopes_;
};

/// Computes an expression's degree as a polynomial in time. A quantity with a constant slope has degree 1.
class DegreeInTime {
 public:
  DegreeInTime(const FlowSystem& system, const std::set<std::size_t>& with_varying_slope)
      : pool_(system.pool()) {
    degrees_[system[system.time_in_half_steps].id] = 1;
    for (std::size_t i = 0; i < system.quantities.size(); ++i) {
      if (!with_varying_slope.contains(i)) degrees_[system[system.quantities[i].stage_value].id] = 1;
    }
  }

  double degree_of(ir::ExprId id) {
    if (const auto known = degrees_.find(id); known != degrees_.end()) return known->second;
    const ir::Expr& expr = pool_[id];
    double degree = 0;
    for (const ir::ExprId operand : operands_of(expr)) degree = std::max(degree, degree_of(operand));
    if (const auto* binary = std::get_if<ir::Binary>(&expr.node); binary != nullptr && degree > 0) {
      if (binary->op == ir::BinaryOp::Multiply) degree = degree_of(binary->lhs) + degree_of(binary->rhs);
      if (binary->op == ir::BinaryOp::Power) degree *= std::clamp(pool_[binary->rhs].range.high, 1.0, 100.0);
    }
    return degrees_[id] = degree;
  }

 private:
  const ir::ExprPool& pool_;
  std::map<ir::ExprId, double> degrees_;
};

}  // namespace

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps) {
  return system.clear_slopes() + Rk4Step(system, steps).emit_all_steps({});
}

ir::Block integrate_with_accuracy_test(const FlowSystem& system, ir::VarId needs_refinement) {
  const auto refine_if = [&](ir::ExprHandle condition) {
    return system.set_flag_if(needs_refinement, condition);
  };
  VariationAnalysis variation(system);
  std::set<std::size_t> with_varying_slope;
  for (const FlowSystem::Equation& equation : system.equations) {
    if (variation.varies(equation.slope)) with_varying_slope.insert(equation.quantity);
  }
  const auto [step_count, slow] = plan_first_try(system);
  const Rk4Step step(system, step_count);
  std::vector<ir::ExprId> smooth;
  smooth.reserve(with_varying_slope.size());
  for (const std::size_t i : with_varying_slope) smooth.push_back(step.is_smooth(i, slow.contains(i)).id);
  // The stages sample only three times, and a cubic can vanish at all three. So refine any degree above 2.
  DegreeInTime degree(system, with_varying_slope);
  ir::Block test = system.modes().in_active_modes([&](const ModeNode& mode) {
    return refine_if(
        system.boolean(std::ranges::any_of(system.equations, [&](const FlowSystem::Equation& equation) {
          return equation.mode == &mode && degree.degree_of(equation.slope) >= 3;
        })));
  });
  for (std::span<const ir::ExprId> rest = smooth; !rest.empty();) {
    // LLVM's compile time grows with the square of a statement's length.
    constexpr std::size_t max_tests_per_statement = 16;
    const auto some = rest.first(std::min(rest.size(), max_tests_per_statement));
    test = std::move(test) + refine_if(!ir::ExprHandle{system.pool(), system.pool().all_of(some)});
    rest = rest.subspan(some.size());
  }

  std::vector<ir::VarId> variables(system.quantities.size());
  std::ranges::transform(system.quantities, variables.begin(), &FlowSystem::Quantity::variable);
  std::vector<ir::VarId> first_slopes = step.first_slopes();
  ir::Block steps = system.clear_slopes();
  if (step_count > 1) {
    first_slopes = system.add_reals("'");
    for (const FlowSystem::Quantity& q : system.quantities)
      steps.push_back(assignment(q.stage_value, system[q.value]));
    steps.push_back({ir::Call{system.evaluate_slopes}});
    for (std::size_t i = 0; i < first_slopes.size(); ++i)
      steps.push_back(assignment(first_slopes[i], system[system.quantities[i].slope]));
  }
  steps = std::move(steps) + step.emit_all_steps(test);
  StepEventAnalysis analysis(system,
                             {variables, first_slopes, system.number(0), system.number(system.tick())});
  // The last stage has left the stage values at the end of the tick.
  return steps + system.modes().in_active_modes([&](const ModeNode& mode) {
    const StepEventAnalysis::Events events = analysis.events_in(mode);
    const ir::Block request_refinement =
        refine_if(events.has_crossing || events.may_alias || events.may_skip_pulse);
    return request_refinement.empty() ? request_refinement
                                      : ir::Block{{ir::If{events.may_have_event.id, request_refinement}}};
  });
}

}  // namespace assay::req
