#include "kernel/front/requirements/runge_kutta.h"

#include <algorithm>
#include <array>

#include "kernel/front/requirements/slope_analysis.h"

namespace assay::requirements {
namespace {

/// An error below this fraction of a quantity's magnitude is no reason to refine a step.
constexpr double negligible_share = 16 * rounding_unit;

class ClassicalStep {
 public:
  ClassicalStep(const FlowSystem& system, unsigned steps)
      : system_(system),
        steps_(steps),
        length_(system.tick() / steps),
        kept_slopes_{system.add_reals("'"), system.add_reals("'"), system.add_reals("'")} {}

  /// Returns the code for all steps of the tick. `test` runs in each step, after its four slopes are known.
  ir::Block repeated(const ir::Block& test) const {
    ir::Block body;
    for (const FlowSystem::Quantity& q : system_.quantities)
      body.push_back(assignment(q.probe, system_[q.value]));
    body = std::move(body) + system_.call_or_inline(system_.slopes) + stage(0, length_ / 2) +
           stage(1, length_ / 2) + stage(2, length_) + test;
    for (std::size_t i = 0; i < system_.quantities.size(); ++i) {
      const FlowSystem::Quantity& q = system_.quantities[i];
      const auto [k1, k2, k3, k4] = slopes_of(i);
      body.push_back(
          assignment(q.value, system_[q.value] + length_ / 6 * (k1 + 2.0 * k2 + 2.0 * k3 + k4), q.span));
    }
    if (steps_ == 1) return body;
    return ir::Block(steps_, {ir::Call{system_.add_procedure("substep", std::move(body))}});
  }

  /// Whether the second differences of the slopes are small compared with the slope or its first difference.
  /// For x' = a x they are z^2 / 2 times the slope, where z = a h, and they vanish only at z = 0. So a step
  /// passes up to about z = 0.1, where its error is 1e-6 of the distance that it covers. The test does not
  /// depend on the unit of the quantity and, except for rounding, not on its origin.
  ir::Real is_smooth(std::size_t i) const {
    const auto [k1, k2, k3, k4] = slopes_of(i);
    const ir::Real first = abs(k4 - k1);
    const ir::Real second = abs((k1 - k2) + (k4 - k3)) + abs(k3 - k2);
    const ir::Real size = abs(system_[system_.quantities[i].value]);
    return second <= 0.005 * abs(k1) + 0.03 * first + negligible_share / length_ * size;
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
      block.push_back(assignment(q.probe, system_[q.value] + distance * system_[q.slope], q.span));
    }
    if (number != 1 && reads_time_)
      block.push_back(
          assignment(system_.half_steps, system_[system_.half_steps] + 1.0 * system_.substeps / steps_));
    return block + system_.call_or_inline(system_.slopes);
  }

  std::array<ir::Real, 4> slopes_of(std::size_t i) const {
    return {system_[kept_slopes_[0][i]], system_[kept_slopes_[1][i]], system_[kept_slopes_[2][i]],
            system_[system_.quantities[i].slope]};
  }

  const FlowSystem& system_;
  unsigned steps_;
  double length_;
  bool reads_time_ = std::ranges::any_of(system_.equations, [this](const FlowSystem::Equation& equation) {
    return std::ranges::binary_search(system_.pool().variables_read({equation.slope}), system_.half_steps);
  });
  std::array<std::vector<ir::VarId>, 3> kept_slopes_;
};

/// Computes an expression's degree as a polynomial in time. A quantity with a constant slope has degree 1.
class DegreeInTime {
 public:
  DegreeInTime(const FlowSystem& system, const std::set<std::size_t>& curved) : pool_(system.pool()) {
    degrees_[system[system.half_steps].id] = 1;
    for (std::size_t i = 0; i < system.quantities.size(); ++i) {
      if (!curved.contains(i)) degrees_[system[system.quantities[i].probe].id] = 1;
    }
  }

  double of(ir::ExprId id) {
    if (const auto known = degrees_.find(id); known != degrees_.end()) return known->second;
    const ir::Expr& expr = pool_[id];
    double degree = 0;
    for (const ir::ExprId operand : operands_of(expr)) degree = std::max(degree, of(operand));
    if (const auto* binary = std::get_if<ir::Binary>(&expr.node); binary != nullptr && degree > 0) {
      if (binary->op == ir::BinaryOp::Multiply) degree = of(binary->lhs) + of(binary->rhs);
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
  return system.clear_slopes() + ClassicalStep(system, steps).repeated({});
}

ir::Block integrate_with_test(const FlowSystem& system, ir::VarId is_in_doubt) {
  const auto doubt_if = [&](ir::Real condition) { return system.raise_if(is_in_doubt, condition); };
  Variation variation(system);
  std::set<std::size_t> curved;
  for (const FlowSystem::Equation& equation : system.equations) {
    if (variation.varies(equation.slope)) curved.insert(equation.quantity);
  }
  const ClassicalStep step(system, system.substeps);
  std::vector<ir::ExprId> smooth;
  smooth.reserve(curved.size());
  for (const std::size_t i : curved) smooth.push_back(step.is_smooth(i).id);
  // The stages sample only three times, and a cubic can vanish at all three. So refine any degree above 2.
  DegreeInTime degree(system, curved);
  ir::Block test = system.modes().in_active_modes([&](const Mode& mode) {
    return doubt_if(
        system.truth(std::ranges::any_of(system.equations, [&](const FlowSystem::Equation& equation) {
          return equation.mode == &mode && degree.of(equation.slope) >= 3;
        })));
  });
  for (std::span<const ir::ExprId> rest = smooth; !rest.empty();) {
    // LLVM's compile time grows with the square of a statement's length.
    constexpr std::size_t most_in_a_statement = 16;
    const auto some = rest.first(std::min(rest.size(), most_in_a_statement));
    test = std::move(test) + doubt_if(!ir::Real{system.pool(), system.pool().all_of(some)});
    rest = rest.subspan(some.size());
  }

  std::vector<ir::VarId> variables(system.quantities.size());
  std::ranges::transform(system.quantities, variables.begin(), &FlowSystem::Quantity::variable);
  std::vector<ir::VarId> first_slopes = step.first_slopes();
  ir::Block steps = system.clear_slopes();
  if (system.substeps > 1) {
    first_slopes = system.add_reals("'");
    for (const FlowSystem::Quantity& q : system.quantities)
      steps.push_back(assignment(q.probe, system[q.value]));
    steps.push_back({ir::Call{system.slopes}});
    for (std::size_t i = 0; i < first_slopes.size(); ++i)
      steps.push_back(assignment(first_slopes[i], system[system.quantities[i].slope]));
  }
  steps = std::move(steps) + step.repeated(test);
  StepAnalysis analysis(system, {variables, first_slopes, system.number(0), system.number(system.tick())});
  // The last stage has left the stage values at the end of the tick.
  return steps + system.modes().in_active_modes([&](const Mode& mode) {
    const StepAnalysis::Events events = analysis.events_in(mode);
    const ir::Block doubt = doubt_if(events.crosses || events.aliases || events.skips);
    return doubt.empty() ? doubt : ir::Block{{ir::If{events.is_eventful.id, doubt}}};
  });
}

}  // namespace assay::requirements
