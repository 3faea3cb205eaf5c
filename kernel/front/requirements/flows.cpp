#include "kernel/front/requirements/flows.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/statements.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/timing.h"

namespace assay::requirements {
namespace {

using ir::Assignment;
using ir::BinaryOp;
using ir::ExprId;
using ir::VarId;

constexpr double max_substeps = 1000;

class FlowLowering {
 public:
  explicit FlowLowering(Scope& scope)
      : scope_(scope), model_(scope.model()), pool_(model_.expressions), survey_(scope.workspace().survey) {}

  ir::Block lower() {
    for (Mode* mode : scope_.modes().all()) {
      for (const ast::Flow& flow : mode->syntax->flows)
        scope_.workspace().errors.attempt([&] { read_substeps(flow); });
      for_each_equation(*mode, {}, [&](const ast::Statement& equation, VarId id, const Place&) {
        claim(id, *mode, equation);
      });
    }
    if (quantities_.empty()) return {};
    half_steps_ = scratch("");
    const ir::ProcedureId slopes = lower_slopes();
    const ir::ProcedureId substep = lower_substep(slopes);
    if (survey_ != nullptr) survey_->anatomy().flows.push_back(sketch(substep, slopes));

    ir::Block block{{Assignment{half_steps_, pool_.real(0)}}};
    for (const auto& [id, q] : quantities_) {
      block.push_back({Assignment{q.value, model_.read(id)}});
      block.push_back(
          {Assignment{q.slope, pool_.real(0)}});  // It stays so if no active mode has an equation.
    }
    block.insert(block.end(), substeps_, {ir::Call{substep}});
    for (const auto& [id, q] : quantities_) {
      const ExprId value = model_.read(q.value);
      block.push_back({Assignment{id, model_[id].is_single ? pool_.unary(ir::UnaryOp::Single, value) : value,
                                  q.equations.front().second}});
    }
    std::vector<ExprId> flowing;
    for (const Mode* mode : scope_.modes().all()) {
      if (!mode->syntax->flows.empty()) flowing.push_back(scope_.modes().is_active(*mode));
    }
    return {{ir::If{pool_.any_of(flowing), block}}};
  }

 private:
  /// A variable that flows, with the values that the method keeps for it.
  struct Quantity {
    std::vector<std::pair<const Mode*, Span>> equations;
    VarId value, probe, slope, sum;
  };
  using Visit = std::function<void(const ast::Statement&, VarId, const Place&)>;

  VarId scratch(std::string name) {
    const VarId id = scope_.workspace().add_scratch(ir::Type::Real, double_type.range());
    model_.variables[index(id)].name = std::move(name);
    return id;
  }

  void read_substeps(const ast::Flow& flow) {
    const double count = flow.substeps ? evaluate(*flow.substeps, int_type, {&scope_}) : 1;
    if (count < 1 || count > max_substeps)
      reject(flow.substeps->span, fmt::format("a flow has from 1 to {} substeps", max_substeps));
    substeps_ = std::max(substeps_, static_cast<unsigned>(count));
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
    if (!quantities_.contains(id))
      quantities_[id] = {{}, scratch(name), scratch(name), scratch(name + "'"), scratch(name + "'")};
    for (const auto& [other, span] : quantities_[id].equations) {
      if (other->contains(mode))
        reject(equation.span, fmt::format("'{}' has another equation that is active with this one, at {}",
                                          name, locate(span)));
    }
    quantities_[id].equations.emplace_back(&mode, equation.span);
  }

  /// From the probes to the slopes.
  ir::ProcedureId lower_slopes() {
    Stage stage{.share_of_tick =
                    pool_.binary(BinaryOp::Divide, model_.read(half_steps_), pool_.real(2.0 * substeps_))};
    for (const auto& [id, q] : quantities_) stage.values[id] = model_.read(q.probe);
    const std::function<ir::Block(Mode&)> slopes_of = [&](Mode& mode) {
      ir::Block block;
      for_each_equation(mode, &stage, [&](const ast::Statement& equation, VarId id, Place place) {
        place.probes = &block;
        const Term slope =
            convert(pool_, requirements::lower(equation.expressions.back(), place), double_type);
        if (survey_ != nullptr) {
          for (const auto kind : {Anatomy::Access::Kind::Read, Anatomy::Access::Kind::Write})
            survey_->note_target(kind, equation.expressions.front(), place);
        }
        block.push_back({Assignment{quantities_.at(id).slope, slope.id(), equation.span}});
      });
      return block + scope_.modes().dispatch(mode, slopes_of);
    };
    ir::Block body = scope_.modes().dispatch(scope_.modes().root(), slopes_of);
    return model_.add(ir::Procedure{scope_.prefix() + "slopes", std::move(body)});
  }

  ir::ProcedureId lower_substep(ir::ProcedureId slopes) {
    const double step = scope_.workspace().tick->seconds() / substeps_;
    ir::Block body;
    const auto for_each = [&](VarId Quantity::* target, const auto& value) {
      for (const auto& [id, q] : quantities_)
        body.push_back({Assignment{q.*target, value(q), q.equations.front().second}});
    };
    const auto plus = [&](VarId base, double factor, VarId term) {
      return pool_.binary(BinaryOp::Add, model_.read(base),
                          pool_.binary(BinaryOp::Multiply, pool_.real(factor), model_.read(term)));
    };
    const auto probe = [&](double distance, double half_steps, double weight) {
      for_each(&Quantity::probe, [&](const Quantity& q) { return plus(q.value, distance, q.slope); });
      body.push_back({Assignment{
          half_steps_, pool_.binary(BinaryOp::Add, model_.read(half_steps_), pool_.real(half_steps))}});
      body.push_back({ir::Call{slopes}});
      for_each(&Quantity::sum, [&](const Quantity& q) { return plus(q.sum, weight, q.slope); });
    };
    for_each(&Quantity::probe, [&](const Quantity& q) { return model_.read(q.value); });
    body.push_back({ir::Call{slopes}});
    for_each(&Quantity::sum, [&](const Quantity& q) { return model_.read(q.slope); });
    probe(step / 2, 1, 2);
    probe(step / 2, 0, 2);
    probe(step, 1, 1);
    for_each(&Quantity::value, [&](const Quantity& q) { return plus(q.value, step / 6, q.sum); });
    return model_.add(ir::Procedure{scope_.prefix() + "substep", std::move(body)});
  }

  Anatomy::Flow sketch(ir::ProcedureId substep, ir::ProcedureId slopes) {
    Anatomy::Flow flow{substep};
    ir::Block moves;
    for (const auto& [id, q] : quantities_) {
      flow.variables.push_back(id);
      flow.still.push_back({Assignment{q.probe, model_.read(q.value)}});
      flow.free.push_back({ir::Draw{q.probe, ir::Distribution::Normal}});
      moves.push_back(
          {ir::If{has_value(model_, q.slope, 0), {}, {{ir::Draw{q.value, ir::Distribution::Normal}}}}});
    }
    flow.still.push_back({ir::Call{slopes}});
    // Each of the four stages may be at any point and time, and whatever has a slope there may go anywhere.
    const ir::Block stage =
        flow.free + ir::Block{{ir::Draw{half_steps_, ir::Distribution::Normal}}, {ir::Call{slopes}}} + moves;
    flow.free = stage + stage + stage + stage;
    return flow;
  }

  Scope& scope_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  Survey* survey_;
  std::map<VarId, Quantity> quantities_;
  unsigned substeps_ = 1;
  VarId half_steps_{};  // Made so far in this tick.
};

}  // namespace

ir::Block lower_flows(Scope& scope) { return FlowLowering(scope).lower(); }

}  // namespace assay::requirements
