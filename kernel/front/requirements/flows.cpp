#include "kernel/front/requirements/flows.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/dormand_prince.h"
#include "kernel/front/requirements/linear_flows.h"
#include "kernel/front/requirements/runge_kutta.h"
#include "kernel/front/requirements/statements.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/timing.h"

namespace assay::requirements {
namespace {

using ir::VarId;

constexpr double max_substeps = 1000;

class FlowLowering {
 public:
  explicit FlowLowering(Scope& scope)
      : scope_(scope),
        model_(scope.model()),
        pool_(model_.expressions),
        survey_(scope.workspace().survey),
        system_{scope} {}

  ir::Block lower() {
    for (Mode* mode : scope_.modes().all()) {
      for (const ast::Flow& flow : mode->syntax->flows)
        scope_.workspace().errors.attempt([&] { read_substeps(flow); });
      for_each_equation(*mode, {}, [&](const ast::Statement& equation, VarId id, const Place&) {
        claim(id, *mode, equation);
      });
    }
    if (claims_.empty()) return {};
    add_quantities();
    lower_slopes();

    ir::Block start{assignment(system_.half_steps, system_.number(0))};
    for (const FlowSystem::Quantity& q : system_.quantities)
      start.push_back(assignment(q.value, system_[q.variable]));
    const ir::ProcedureId integration = system_.add_procedure("integrate", integrate());
    if (survey_ != nullptr) survey_->anatomy().flows.push_back(sketch(integration));
    ir::Block block = start + system_.call_or_inline(integration);
    for (const FlowSystem::Quantity& q : system_.quantities) {
      const ir::Real value = system_[q.value];
      block.push_back(assignment(
          q.variable, model_[q.variable].is_single ? apply(ir::UnaryOp::Single, value) : value, q.span));
    }
    return {{ir::If{pool_.any_of(activity_of([](const ast::Flow&) { return true; })), block}}};
  }

 private:
  struct Claims {
    std::vector<std::pair<const Mode*, Span>> equations;
    std::size_t quantity = 0;
  };
  using Visit = std::function<void(const ast::Statement&, VarId, const Place&)>;

  /// For each mode with a flow that satisfies the predicate, returns the condition that the mode is active.
  std::vector<ir::ExprId> activity_of(bool (*is_such)(const ast::Flow&)) {
    std::vector<ir::ExprId> active;
    for (const Mode* mode : scope_.modes().all()) {
      if (std::ranges::any_of(mode->syntax->flows, is_such))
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

  void for_each_equation(Mode& mode, const Stage* stage, const Visit& visit) {
    Place place = in_code_of(scope_, mode).forbidding_draws("in a flow");
    place.stage = stage;
    for (const ast::Flow& flow : mode.syntax->flows) for_each_equation(flow.equations, place, visit);
  }

  void for_each_equation(const ast::Block& equations, const Place& place, const Visit& visit) {
    for (const ast::Statement& equation : equations) {
      scope_.workspace().errors.attempt([&] {
        if (equation.kind == ast::Statement::Kind::For) {
          unroll(equation, place,
                 [&](const Place& inside) { for_each_equation(equation.blocks.front(), inside, visit); });
          return;
        }
        const Span& written = equation.expressions.front().span;
        const Slice target = target_of(equation.expressions.front(), place);
        if (!target.type.is_real() || target.type.is_array())
          reject(written,
                 fmt::format("only a float or a double can flow, but this is {}", target.type.spell()));
        visit(equation, target.array[value_of(target.offset, written, pool_)], place);
      });
    }
  }

  void claim(VarId id, const Mode& mode, const ast::Statement& equation) {
    const std::string name = model_[id].name;
    for (const auto& [other, span] : claims_[id].equations) {
      if (other->contains(mode))
        reject(equation.span, fmt::format("'{}' has another equation that is active with this one, at {}",
                                          name, locate(span)));
    }
    claims_[id].equations.emplace_back(&mode, equation.span);
  }

  void add_quantities() {
    for (auto& [id, claims] : claims_) {
      const std::string name = model_[id].name;
      claims.quantity = system_.quantities.size();
      system_.quantities.push_back({id, claims.equations.front().second, system_.add_real(name),
                                    system_.add_real(name), system_.add_real(name + "'")});
    }
    system_.half_steps = system_.add_real();
  }

  void lower_slopes() {
    Stage stage{.share_of_tick = (system_[system_.half_steps] / (2.0 * system_.substeps)).id};
    for (const FlowSystem::Quantity& q : system_.quantities) stage.values[q.variable] = system_[q.probe].id;
    stage.tables = &system_.tables;
    system_.slopes = system_.add_procedure("slopes", system_.modes().in_active_modes([&](Mode& mode) {
      ir::Block block;
      for_each_equation(mode, &stage, [&](const ast::Statement& equation, VarId id, Place place) {
        const auto slope_in = [&](const Place& where) {
          return convert(pool_, requirements::lower(equation.expressions.back(), where), double_type).id();
        };
        Place unwatched = place;
        unwatched.owner.reset();
        place.probes = &block;
        ir::ExprId slope = slope_in(place);
        const std::size_t quantity = claims_.at(id).quantity;
        block.push_back({ir::Assignment{system_.quantities[quantity].slope, slope, equation.span}});
        if (survey_ != nullptr) {
          for (const auto kind : {Anatomy::Access::Kind::Read, Anatomy::Access::Kind::Write})
            survey_->note_target(kind, equation.expressions.front(), place);
          slope = slope_in(unwatched);  // The integration steps must be the same as without instrumentation.
        }
        system_.equations.push_back({&mode, quantity, slope});
      });
      return block;
    }));
  }

  ir::Block integrate() {
    const auto controlled = activity_of([](const ast::Flow& flow) { return !flow.substeps; });
    const auto as_written = [&] { return integrate_in_fixed_steps(system_, system_.substeps); };
    if (controlled.empty()) return as_written();
    const std::optional<unsigned> enough = steps_for_linear_flow(system_);
    if (enough == system_.substeps) return as_written();
    model_.script->refines_flows = true;
    ir::Block block = enough ? integrate_in_fixed_steps(system_, *enough) : integrate_under_control();
    if (activity_of([](const ast::Flow& flow) { return flow.substeps.has_value(); }).empty()) return block;
    return {{ir::If{pool_.any_of(controlled), block, as_written()}}};
  }

  /// Tries the classical method first, and refines with Dormand-Prince if needed. A step that is too long may
  /// leave the domain of the equations, so a failure of the first try is not a fault.
  ir::Block integrate_under_control() {
    const VarId has_failed = system_.add_flag();
    const VarId is_in_doubt = system_.add_flag();
    // The instrumentation's probes are in the original equations, so every tick must evaluate those.
    const ir::ProcedureId first_try = system_.add_procedure(
        "first_try",
        integrate_with_test(survey_ != nullptr ? system_ : system_.with_new_scratch(), is_in_doubt));
    const ir::ProcedureId refine = system_.add_procedure("refine", integrate_adaptively(system_, has_failed));
    return {assignment(has_failed, system_.truth(false)),
            assignment(is_in_doubt, system_.truth(false)),
            {ir::Call{first_try, has_failed}},
            {ir::If{(system_[has_failed] || system_[is_in_doubt]).id, {{ir::Call{refine}}}}}};
  }

  Anatomy::Flow sketch(ir::ProcedureId integration) {
    constexpr std::size_t most_stages = 16;
    Anatomy::Flow flow{integration};
    flow.still = flow.free = system_.clear_slopes();
    ir::Block stage;
    ir::Block moves;
    for (const FlowSystem::Quantity& q : system_.quantities) {
      flow.variables.push_back(q.variable);
      flow.still.push_back(assignment(q.probe, system_[q.value]));
      stage.push_back({ir::Draw{q.probe, ir::Distribution::Normal}});
      const ir::ExprId rests =
          system_.quantities.size() <= most_stages ? has_value(model_, q.slope, 0) : pool_.boolean(false);
      moves.push_back({ir::If{rests, {}, {{ir::Draw{q.value, ir::Distribution::Normal}}}}});
    }
    flow.still.push_back({ir::Call{system_.slopes}});
    // An abstract stage evaluates the slopes at an arbitrary point and time, and each quantity with a nonzero
    // slope then takes an arbitrary value. So n such stages cover any number of real stages over n
    // quantities. If n is large, there is one stage, in which every quantity takes an arbitrary value.
    stage = stage +
            ir::Block{{ir::Draw{system_.half_steps, ir::Distribution::Normal}}, {ir::Call{system_.slopes}}} +
            moves;
    const std::size_t stages = system_.quantities.size() <= most_stages ? system_.quantities.size() : 1;
    for (std::size_t i = 0; i < stages; ++i) flow.free = std::move(flow.free) + stage;
    return flow;
  }

  Scope& scope_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  Survey* survey_;
  std::map<VarId, Claims> claims_;
  FlowSystem system_;
};

}  // namespace

ir::Block lower_flows(Scope& scope) { return FlowLowering(scope).lower(); }

}  // namespace assay::requirements
