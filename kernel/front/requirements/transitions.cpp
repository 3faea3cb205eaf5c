#include "kernel/front/requirements/transitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/chance.h"
#include "kernel/front/requirements/decisions.h"
#include "kernel/front/requirements/survey.h"

namespace assay::requirements {
namespace {

using ir::Assignment;
using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;
using ir::VarId;

using Group = std::vector<const ast::Transition*>;

constexpr std::size_t max_equals = 500;

class TransitionLowering {
 public:
  TransitionLowering(Scope& scope, StatementLowering& statements)
      : scope_(scope),
        workspace_(scope.workspace()),
        model_(scope.model()),
        pool_(model_.expressions),
        statements_(statements),
        survey_(workspace_.survey),
        fired_(workspace_.add_scratch(ir::Type::Bool, {0, 1})) {}

  Block lower() {
    if (std::ranges::all_of(scope_.modes().all(),
                            [](const Mode* mode) { return mode->syntax->transitions.empty(); }))
      return {};
    return Block{{Assignment{fired_, pool_.boolean(false)}}} + inner_transitions(scope_.modes().root());
  }

 private:
  /// The code that runs when a transition has been chosen. If it may fail, it includes the rollback.
  struct Attempt {
    Block block;
    bool may_fail = false;
  };

  ExprId unfired() { return pool_.negation(model_.read(fired_)); }

  Block inner_transitions(Mode& outer) {
    return scope_.modes().dispatch(outer, [&](Mode& mode) {
      Block block;
      const auto add = [&](Block next) {
        block.push_back({If{block.empty() ? pool_.boolean(true) : unfired(), std::move(next)}});
      };
      for (const auto& entry : by_priority(mode)) {
        workspace_.errors.attempt([&, &group = entry.second] {
          add(group.size() == 1 ? alone(*group.front(), mode) : among(group, mode));
        });
      }
      add(inner_transitions(mode));
      return block;
    });
  }

  std::map<double, Group> by_priority(Mode& mode) {
    std::map<double, Group> groups;
    for (const ast::Transition& transition : mode.syntax->transitions) {
      workspace_.errors.attempt([&] {
        const double priority =
            transition.priority ? evaluate(*transition.priority, int_type, {&scope_}) : ir::infinity;
        if (survey_ != nullptr) note(transition, mode, priority);
        groups[priority].push_back(&transition);
      });
    }
    return groups;
  }

  void note(const ast::Transition& transition, Mode& source, double priority) {
    Mode& target = target_of(transition, source);
    std::vector<Anatomy::Transition>& noted = survey_->anatomy().transitions;
    places_[&transition] = noted.size();
    const std::optional<ast::Expression>& condition = transition.condition;
    noted.push_back({survey_->place_of(source), survey_->place_of(target),
                     modes_entered(*target.parent, target).back()->first_leaf, transition.span,
                     condition ? std::optional(condition->span) : std::nullopt, priority,
                     transition.weight.has_value(),
                     condition && has_switch(*condition, place_in(source, nullptr))});
  }

  void watch(ir::Sight Anatomy::Transition::* sight, const ast::Transition& transition, ExprId condition,
             Block& block) {
    if (survey_ != nullptr)
      survey_->anatomy().transitions[places_.at(&transition)].*sight = survey_->watch(condition, block);
  }

  Mode& target_of(const ast::Transition& transition, const Mode& source) {
    const auto [tree, target] = scope_.mode(transition.target, &source);
    if (tree != &scope_.modes()) reject(transition.target, "a transition cannot lead into another instance");
    return *target;
  }

  Place place_in(Mode& mode, Block* draws) {
    Place place = in_code_of(scope_, mode);
    place.draws = draws;
    return place;
  }

  ExprId condition_of(const ast::Transition& transition, const Place& place) {
    ExprId condition = pool_.boolean(true);
    if (transition.condition)
      workspace_.errors.attempt(
          [&] { condition = lower_decision(*transition.condition, DecisionKind::Transition, place); });
    watch(&Anatomy::Transition::enabled, transition, condition, *place.draws);
    return condition;
  }

  /// Returns the transition's weight if its condition holds, and otherwise 0.
  ExprId share_of(const ast::Transition& transition, const Place& place) {
    const ExprId condition = condition_of(transition, place);
    if (!transition.weight) return pool_.select(condition, pool_.real(1), pool_.real(0));
    const ExprId weight = checked(
        pool_, requirements::lower(*transition.weight, place.forbidding_draws("in a weight")), double_type);
    const ExprId share = pool_.select(condition, weight, pool_.real(0));
    place.draws->push_back({ir::Check{pool_.binary(BinaryOp::LessEqual, pool_.real(0), share),
                                      "a weight cannot be negative, but this is", weight, transition.span}});
    return share;
  }

  ExprId is_positive(ExprId share) { return pool_.binary(BinaryOp::Less, pool_.real(0), share); }

  Block alone(const ast::Transition& transition, Mode& mode) {
    Block block;
    const Place place = place_in(mode, &block);
    If branch{pool_.boolean(true), {}, {}, transition.span};
    workspace_.errors.attempt([&] {
      branch.condition =
          transition.weight ? is_positive(share_of(transition, place)) : condition_of(transition, place);
    });
    branch.then = attempt(transition, mode).block;
    block.push_back({std::move(branch)});
    return block;
  }

  /// Chooses among transitions of equal priority. Each in turn is taken with the probability of its weight
  /// divided by the remaining weight. If the chosen one is rolled back, its weight becomes 0 and the choice
  /// is repeated.
  Block among(const Group& group, Mode& mode) {
    if (group.size() > max_equals)
      reject(group.back()->span,
             fmt::format("this is past the limit of {} transitions of one priority", max_equals));
    Block block;
    std::vector<VarId> shares;
    for (const ast::Transition* transition : group) {
      const ExprId share = share_of(*transition, place_in(mode, &block));
      shares.push_back(workspace_.add_scratch(ir::Type::Real, {0, ir::max_real}));
      block.push_back({Assignment{shares.back(), share, transition->span}});
    }
    const VarId is_chosen = workspace_.add_scratch(ir::Type::Bool, {0, 1});
    std::vector<ExprId> left(shares.size());
    std::ranges::transform(shares, left.begin(), [&](VarId share) { return model_.read(share); });

    Block round{{Assignment{is_chosen, pool_.boolean(false)}}};
    const bool is_free =
        std::ranges::none_of(group, [](const ast::Transition* t) { return t->weight.has_value(); });
    std::size_t rounds = 1;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const auto [firing, may_fail] = attempt(*group[i], mode);
      rounds += may_fail ? 1 : 0;
      const ExprId total = pool_.unary(ir::UnaryOp::Finite, pool_.sum_of(std::span(left).subspan(i)));
      Block offer{{ir::Check{is_positive(total), "the weights here add up to", total, group[i]->span}}};
      const ExprId is_taken =
          draw_event(pool_.binary(BinaryOp::Divide, left[i], total), place_in(mode, &offer), is_free);
      offer.push_back({If{is_taken, Block{{Assignment{is_chosen, pool_.boolean(true)}},
                                          {Assignment{shares[i], pool_.real(0)}}} +
                                        firing}});
      round.push_back(
          {If{pool_.both(pool_.negation(model_.read(is_chosen)), is_positive(left[i])), std::move(offer)}});
    }
    const ir::Call make_round{
        model_.add(ir::Procedure{"choose in " + mode.path, std::move(round), group.front()->span})};
    ExprId any_left = pool_.boolean(false);
    for (const ExprId share : left) any_left = pool_.either(any_left, is_positive(share));
    block.insert(block.end(), std::min(rounds, group.size()),
                 {If{pool_.both(unfired(), any_left), {{make_round}}}});
    return block;
  }

  Attempt attempt(const ast::Transition& transition, Mode& source) {
    Block action = statements_.lower_block(transition.action, place_in(source, nullptr));
    Mode* target = &target_of(transition, source);
    Mode* outer = target->parent;
    while (!outer->contains(source)) outer = outer->parent;
    const std::vector<Mode*> entered = modes_entered(*outer, *target);

    If guarded{pool_.boolean(true), {}, {}, transition.span};
    watch(&Anatomy::Transition::fired, transition, guarded.condition, guarded.then);
    guarded.then = guarded.then + switch_modes(source, *outer, entered);
    for (Mode* mode : entered) {
      Place entering = place_in(*mode, nullptr).forbidding_draws("in a guard");
      entering.destination = entered.back();
      if (survey_ != nullptr) entering.probes = &action;
      for (const ast::Expression& guard : mode->syntax->guards) {
        const ExprId holds = lower_decision(guard, DecisionKind::Guard, entering.only_if(guarded.condition));
        guarded.condition = pool_.both(guarded.condition, holds);
      }
    }
    const bool may_fail = pool_.constant_value(guarded.condition) != 1;
    if (survey_ != nullptr) survey_->anatomy().transitions[places_.at(&transition)].is_guarded = may_fail;
    Block block;
    for (const VarId id : may_fail ? state_written_by(action) : std::set<VarId>{}) {
      workspace_.count_statements(2, transition.span);
      const auto [copy, is_new] = copies_.try_emplace(id);
      if (is_new) copy->second = workspace_.add_scratch(model_[id].type, model_[id].range);
      block.push_back({Assignment{copy->second, model_.read(id)}});
      guarded.otherwise.push_back({Assignment{id, model_.read(copy->second)}});
    }
    return {block + action + Block{{std::move(guarded)}}, may_fail};
  }

  Block switch_modes(Mode& source, Mode& outer, const std::vector<Mode*>& entered) {
    const auto leave = [](const Mode& mode) { return Block{{ir::Call{mode.leave}}}; };
    Block block = &outer == &source ? scope_.modes().dispatch(outer, leave)
                                    : leave(*std::ranges::find_if(outer.children, [&](const Mode& child) {
                                        return child.contains(source);
                                      }));
    block.push_back(
        {Assignment{scope_.modes().variable(), pool_.constant(ir::Type::Int, entered.back()->first_leaf)}});
    for (const Mode* mode : entered) block.push_back({ir::Call{mode->enter}});
    block.push_back({Assignment{fired_, pool_.boolean(true)}});
    return block;
  }

  std::set<VarId> state_written_by(const Block& action) const {
    std::set<VarId> written;
    std::set<ir::ProcedureId> called;
    const std::function<void(const ir::Statement&)> note = [&](const ir::Statement& statement) {
      if (const auto* assignment = std::get_if<Assignment>(&statement.node))
        written.insert(assignment->variable);
      if (const auto* assignment = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < assignment->target.array.size; ++i)
          written.insert(assignment->target.array[i]);
      }
      const auto* call = std::get_if<ir::Call>(&statement.node);
      if (call != nullptr && called.insert(call->procedure).second)
        for_each_statement(model_[call->procedure].body, note);
    };
    for_each_statement(action, note);
    std::erase_if(written, [&](VarId id) { return model_[id].role == ir::Role::Scratch; });
    return written;
  }

  Scope& scope_;
  Workspace& workspace_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  StatementLowering& statements_;
  Survey* survey_;
  VarId fired_;
  std::map<VarId, VarId> copies_;  // For each variable, the scratch copy that a rollback restores.
  std::map<const ast::Transition*, std::size_t> places_;  // Indices into InstrumentedModel::transitions.
};

}  // namespace

std::vector<Mode*> modes_entered(const Mode& outer, Mode& target) {
  std::vector<Mode*> modes;
  for (Mode* mode = &target; mode != &outer; mode = mode->parent) modes.insert(modes.begin(), mode);
  for (Mode* mode = target.initial; mode != nullptr; mode = mode->initial) modes.push_back(mode);
  return modes;
}

Block lower_transitions(Scope& scope, StatementLowering& statements) {
  return TransitionLowering(scope, statements).lower();
}

}  // namespace assay::requirements
