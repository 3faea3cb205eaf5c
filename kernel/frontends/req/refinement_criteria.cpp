#include "kernel/frontends/req/refinement_criteria.h"

#include <algorithm>

namespace assay::req {
namespace {

/// Computes an expression's degree as a polynomial in time. A quantity with a constant slope has degree 1.
class DegreeInTime {
 public:
  explicit DegreeInTime(const FlowSystem& system) : pool_(system.pool()) {
    const std::set<std::size_t> with_varying_slope = find_varying_slopes(system);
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

ir::Block refine_unless(const FlowSystem& system, ir::VarId needs_refinement,
                        std::span<const ir::ExprId> conditions) {
  // LLVM's compile time grows with the square of a statement's length.
  constexpr std::size_t max_tests_per_statement = 16;
  ir::Block block;
  while (!conditions.empty()) {
    const auto some = conditions.first(std::min(conditions.size(), max_tests_per_statement));
    block = std::move(block) +
            system.set_flag_if(needs_refinement, !ir::ExprHandle{system.pool(), system.pool().all_of(some)});
    conditions = conditions.subspan(some.size());
  }
  return block;
}

ir::Block refine_high_degrees(const FlowSystem& system, ir::VarId needs_refinement) {
  DegreeInTime degree(system);
  std::set<const ModeNode*> modes;
  for (const FlowSystem::Equation& equation : system.equations) {
    if (degree.degree_of(equation.slope) >= 3) modes.insert(equation.mode);
  }
  return system.modes().in_active_modes([&](const ModeNode& mode) {
    return system.set_flag_if(needs_refinement, system.boolean(modes.contains(&mode)));
  });
}

ir::Block refine_at_events(const FlowSystem& system, ir::VarId needs_refinement,
                           const StepEventAnalysis::IntegrationStep& step) {
  StepEventAnalysis analysis(system, step);
  bool has_tests = false;
  const ir::Block tests = system.modes().in_active_modes([&](const ModeNode& mode) {
    const StepEventAnalysis::Events events = analysis.events_in(mode);
    const ir::Block refine =
        system.set_flag_if(needs_refinement, events.has_crossing || events.has_kink || events.may_alias ||
                                                 events.may_skip_pulse);
    has_tests = has_tests || !refine.empty();
    return refine.empty() ? refine : ir::Block{{ir::If{events.may_have_event.id, refine}}};
  });
  return has_tests ? tests : ir::Block{};
}

std::set<std::size_t> find_varying_slopes(const FlowSystem& system) {
  VariationAnalysis variation(system);
  std::set<std::size_t> quantities;
  for (const FlowSystem::Equation& equation : system.equations) {
    if (variation.varies(equation.slope)) quantities.insert(equation.quantity);
  }
  return quantities;
}

}  // namespace assay::req
