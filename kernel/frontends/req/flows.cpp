#include "kernel/frontends/req/flows.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/dormand_prince.h"
#include "kernel/frontends/req/exponential_integrator.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/linear_flows.h"
#include "kernel/frontends/req/refinement_criteria.h"
#include "kernel/frontends/req/runge_kutta.h"
#include "kernel/frontends/req/statements.h"
#include "kernel/frontends/req/timing.h"

namespace assay::req {
namespace {

using ir::VarId;

constexpr double max_substeps = 1000;

class FlowLowering {
 public:
  explicit FlowLowering(InstanceScope& scope)
      : scope_(scope),
        model_(scope.model()),
        pool_(model_.expressions),
        instrumentation_(scope.workspace().instrumentation),
        system_{scope} {}

  ir::Block lower() {
    for (ModeNode* mode : scope_.modes().all()) {
      for (const ast::Flow& flow : mode->syntax->flows)
        scope_.workspace().errors.attempt([&] { read_substeps(flow); });
      for_each_equation(*mode, {}, [&](const ast::Statement& equation, VarId id, const LoweringContext&) {
        register_equation(id, *mode, equation);
      });
    }
    if (equations_by_variable_.empty()) return {};
    add_quantities();
    lower_slopes();

    ir::Block start{assignment(system_.time_in_half_steps, system_.number(0))};
    for (const FlowSystem::Quantity& q : system_.quantities)
      start.push_back(assignment(q.value, system_[q.variable]));
    const ir::ProcedureId integration = system_.add_procedure("integrate", integrate());
    if (instrumentation_ != nullptr)
      instrumentation_->instrumented().flows.push_back(make_abstractions(integration));
    ir::Block block = start + system_.call_or_inline(integration);
    for (const FlowSystem::Quantity& q : system_.quantities) {
      const ir::ExprHandle value = system_[q.value];
      block.push_back(assignment(
          q.variable, model_[q.variable].is_single_precision ? apply(ir::UnaryOp::ToSingle, value) : value,
          q.span));
    }
    return {{ir::If{pool_.any_of(active_conditions([](const ast::Flow&) { return true; })), block}}};
  }

 private:
  struct VariableEquations {
    std::vector<std::pair<const ModeNode*, Span>> equations;
    std::size_t quantity = 0;
  };
  using Visit = std::function<void(const ast::Statement&, VarId, const LoweringContext&)>;

  /// For each mode with a flow that satisfies the predicate, returns the condition that the mode is active.
  std::vector<ir::ExprId> active_conditions(bool (*predicate)(const ast::Flow&)) {
    std::vector<ir::ExprId> active;
    for (const ModeNode* mode : scope_.modes().all()) {
      if (std::ranges::any_of(mode->syntax->flows, predicate))
        active.push_back(scope_.modes().is_active(*mode));
    }
    return active;
  }

  void read_substeps(const ast::Flow& flow) {
    const double count = flow.substeps ? evaluate(*flow.substeps, int_type, {&scope_}) : 1;
    if (count < 1 || count > max_substeps)
      reject(flow.substeps->span, fmt::format("a flow has from 1 to {} substeps", max_substeps));
    system_.substeps = std::max(system_.substeps, static_cast<unsigned>(count));
  }

  void for_each_equation(ModeNode& mode, const IntegrationStage* stage, const Visit& visit) {
    LoweringContext context = context_for(scope_, mode).forbidding_draws("in a flow");
    context.stage = stage;
    for (const ast::Flow& flow : mode.syntax->flows) for_each_equation(flow.equations, context, visit);
  }

  void for_each_equation(const ast::Block& equations, const LoweringContext& context, const Visit& visit) {
    for (const ast::Statement& equation : equations) {
      scope_.workspace().errors.attempt([&] {
        if (equation.kind == ast::Statement::Kind::For) {
          unroll(equation, context, [&](const LoweringContext& inside) {
            for_each_equation(equation.blocks.front(), inside, visit);
          });
          return;
        }
        const Span& written = equation.expressions.front().span;
        const ArraySlice target = target_of(equation.expressions.front(), context);
        if (!target.type.is_real() || target.type.is_array())
          reject(written,
                 fmt::format("only a float or a double can flow, but this is {}", target.type.to_string()));
        visit(equation, target.array[value_of(target.offset, written, pool_)], context);
      });
    }
  }

  void register_equation(VarId id, const ModeNode& mode, const ast::Statement& equation) {
    const std::string name = model_[id].name;
    for (const auto& [other, span] : equations_by_variable_[id].equations) {
      if (other->contains(mode))
        reject(equation.span, fmt::format("'{}' has another equation that is active with this one, at {}",
                                          name, format_location(span)));
    }
    equations_by_variable_[id].equations.emplace_back(&mode, equation.span);
  }

  void add_quantities() {
    for (auto& [id, entry] : equations_by_variable_) {
      const std::string name = model_[id].name;
      entry.quantity = system_.quantities.size();
      system_.quantities.push_back({id, entry.equations.front().second, system_.add_real(name),
                                    system_.add_real(name), system_.add_real(name + "'")});
    }
    system_.time_in_half_steps = system_.add_real();
  }

  void lower_slopes() {
    IntegrationStage stage{.tick_fraction =
                               (system_[system_.time_in_half_steps] / (2.0 * system_.substeps)).id};
    for (const FlowSystem::Quantity& q : system_.quantities)
      stage.values[q.variable] = system_[q.stage_value].id;
    stage.tables = &system_.tables;
    system_.evaluate_slopes =
        system_.add_procedure("slopes", system_.modes().in_active_modes([&](ModeNode& mode) {
          ir::Block block;
          for_each_equation(
              mode, &stage, [&](const ast::Statement& equation, VarId id, LoweringContext context) {
                const auto slope_in = [&](const LoweringContext& where) {
                  return convert(pool_, req::lower(equation.expressions.back(), where), double_type).id();
                };
                LoweringContext uninstrumented = context;
                uninstrumented.owner.reset();
                context.probes = &block;
                ir::ExprId slope = slope_in(context);
                const std::size_t quantity = equations_by_variable_.at(id).quantity;
                block.push_back({ir::Assignment{system_.quantities[quantity].slope, slope, equation.span}});
                if (instrumentation_ != nullptr) {
                  for (const auto kind :
                       {InstrumentedModel::Access::Kind::Read, InstrumentedModel::Access::Kind::Write})
                    instrumentation_->record_target_access(kind, equation.expressions.front(), context);
                  slope = slope_in(
                      uninstrumented);  // The integration steps must be the same as without instrumentation.
                }
                system_.equations.push_back({&mode, quantity, slope, equation.span});
              });
          return block;
        }));
  }

  ir::Block integrate() {
    const auto needs_error_control = active_conditions([](const ast::Flow& flow) { return !flow.substeps; });
    const auto as_written = [&] { return integrate_in_fixed_steps(system_, system_.substeps); };
    if (needs_error_control.empty()) return as_written();
    const std::optional<unsigned> sufficient_steps = steps_for_linear_flow(system_);
    if (sufficient_steps == system_.substeps) return as_written();
    model_.script().has_adaptive_integration = true;
    ir::Block block = integrate_accurately(sufficient_steps);
    block = std::move(block) + round_into_ranges();
    if (active_conditions([](const ast::Flow& flow) { return flow.substeps.has_value(); }).empty())
      return block;
    return {{ir::If{pool_.any_of(needs_error_control), block, as_written()}}};
  }

  ir::Block integrate_accurately(std::optional<unsigned> sufficient_steps) {
    const std::vector<SemilinearFlow> semilinear = split_into_semilinear_flows(system_);
    if (!semilinear.empty() && std::ranges::all_of(semilinear, &SemilinearFlow::is_linear))
      return visit_probes() + integrate_exactly(semilinear);
    if (sufficient_steps) return integrate_in_fixed_steps(system_, *sufficient_steps);
    return integrate_with_error_control([&](VarId needs_refinement) {
      return visit_probes() +
             (semilinear.empty() ? integrate_with_accuracy_test(system_.with_new_scratch(), needs_refinement)
                                 : integrate_exponentially(semilinear, needs_refinement));
    });
  }

  /// A quantity that approaches the end of its range, such as a decay to 0, may pass it by a rounding error.
  /// That is no fault of the model, so it is put back on the end.
  ir::Block round_into_ranges() const {
    ir::Block block;
    for (const FlowSystem::Quantity& q : system_.quantities) {
      const ir::Range range = model_[q.variable].range;
      if (range.contains(double_type.range())) continue;
      const ir::ExprHandle value = system_[q.value];
      const ir::ExprHandle nearest = min(max(value, range.low), range.high);
      // Below 1e-308, a slope is rounded to a multiple of 5e-324, and a long tick magnifies that.
      const ir::ExprHandle slack = negligible_fraction * max(abs(system_[q.variable]), abs(nearest)) + 1e-290;
      block.push_back(assignment(q.value, select(abs(value - nearest) <= slack, nearest, value)));
    }
    return block;
  }

  /// The instrumentation's probes are in the original equations, so a tick that integrates a copy of those
  /// must also evaluate them.
  ir::Block visit_probes() const {
    if (instrumentation_ == nullptr) return {};
    ir::Block block;
    for (const FlowSystem::Quantity& q : system_.quantities)
      block.push_back(assignment(q.stage_value, system_[q.value]));
    return block + ir::Block{{ir::Call{system_.evaluate_slopes}}};
  }

  /// Tries fixed steps first, and refines with Dormand-Prince if they ask for it. A step that is too long may
  /// leave the domain of the equations, so a failure of the first try is not a fault.
  ir::Block integrate_with_error_control(const std::function<ir::Block(VarId)>& fixed_steps) {
    const VarId has_failed = system_.add_flag();
    const VarId needs_refinement = system_.add_flag();
    const ir::ProcedureId first_try = system_.add_procedure("first_try", fixed_steps(needs_refinement));
    const ir::ProcedureId refine = system_.add_procedure("refine", integrate_adaptively(system_, has_failed));
    return {assignment(has_failed, system_.boolean(false)),
            assignment(needs_refinement, system_.boolean(false)),
            {ir::Call{first_try, has_failed}},
            {ir::If{(system_[has_failed] || system_[needs_refinement]).id, {{ir::Call{refine}}}}}};
  }

  /// Builds the two simple blocks that Z3 may get in place of the integrator. In `frozen`, no variable
  /// changes. In `havoc`, a variable with a nonzero slope may take any value. Here a Draw just stands for
  /// "any value".
  InstrumentedModel::Flow make_abstractions(ir::ProcedureId integration) {
    constexpr std::size_t max_stages = 16;
    InstrumentedModel::Flow flow{integration};
    flow.frozen = flow.havoc = system_.clear_slopes();
    ir::Block stage;
    ir::Block havoc_quantities;
    for (const FlowSystem::Quantity& q : system_.quantities) {
      flow.variables.push_back(q.variable);
      flow.frozen.push_back(assignment(q.stage_value, system_[q.value]));
      stage.push_back({ir::Draw{q.stage_value, ir::DrawDistribution::Normal}});
      const ir::ExprId has_zero_slope =
          system_.quantities.size() <= max_stages ? has_value(model_, q.slope, 0) : pool_.boolean(false);
      havoc_quantities.push_back(
          {ir::If{has_zero_slope, {}, {{ir::Draw{q.value, ir::DrawDistribution::Normal}}}}});
    }
    flow.frozen.push_back({ir::Call{system_.evaluate_slopes}});
    // An abstract stage evaluates the slopes at an arbitrary point and time, and each quantity with a nonzero
    // slope then takes an arbitrary value. So n such stages cover any number of real stages over n
    // quantities. If n is large, there is one stage, in which every quantity takes an arbitrary value.
    stage = stage +
            ir::Block{{ir::Draw{system_.time_in_half_steps, ir::DrawDistribution::Normal}},
                      {ir::Call{system_.evaluate_slopes}}} +
            havoc_quantities;
    const std::size_t stages = system_.quantities.size() <= max_stages ? system_.quantities.size() : 1;
    for (std::size_t i = 0; i < stages; ++i) flow.havoc = std::move(flow.havoc) + stage;
    return flow;
  }

  InstanceScope& scope_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  Instrumentation* instrumentation_;
  std::map<VarId, VariableEquations> equations_by_variable_;
  FlowSystem system_;
};

}  // namespace

ir::Block lower_flows(InstanceScope& scope) { return FlowLowering(scope).lower(); }

}  // namespace assay::req
