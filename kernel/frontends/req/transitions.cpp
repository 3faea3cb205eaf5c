#include "kernel/frontends/req/transitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/decisions.h"
#include "kernel/frontends/req/draws.h"
#include "kernel/frontends/req/instrumentation.h"

namespace assay::req {
namespace {

using ir::Assignment;
using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;
using ir::VarId;

using PriorityGroup = std::vector<const ast::Transition*>;

constexpr std::size_t max_group_size = 500;

class TransitionLowering {
 public:
  TransitionLowering(InstanceScope& scope, StatementLowering& statements)
      : scope_(scope),
        workspace_(scope.workspace()),
        model_(scope.model()),
        pool_(model_.expressions),
        statements_(statements),
        instrumentation_(workspace_.instrumentation),
        fired_(workspace_.add_scratch(ir::Type::Bool, {0, 1})) {}

  Block lower() {
    if (std::ranges::all_of(scope_.modes().all(),
                            [](const ModeNode* mode) { return mode->syntax->transitions.empty(); }))
      return {};
    return Block{{Assignment{fired_, pool_.boolean(false)}}} + inner_transitions(scope_.modes().root());
  }

 private:
  /// The code that runs when a transition has been chosen. If it may fail, it includes the rollback.
  struct FiringCode {
    Block block;
    bool may_fail = false;
  };

  ExprId none_has_fired() { return pool_.negation(model_.read(fired_)); }

  Block inner_transitions(ModeNode& outer) {
    return scope_.modes().dispatch(outer, [&](ModeNode& mode) {
      Block block;
      const auto add = [&](Block next) {
        block.push_back({If{block.empty() ? pool_.boolean(true) : none_has_fired(), std::move(next)}});
      };
      for (const auto& entry : by_priority(mode)) {
        workspace_.errors.attempt([&, &group = entry.second] {
          add(group.size() == 1 ? lower_single(*group.front(), mode) : lower_weighted_choice(group, mode));
        });
      }
      add(inner_transitions(mode));
      return block;
    });
  }

  std::map<double, PriorityGroup> by_priority(ModeNode& mode) {
    std::map<double, PriorityGroup> groups;
    for (const ast::Transition& transition : mode.syntax->transitions) {
      workspace_.errors.attempt([&] {
        const double priority =
            transition.priority ? evaluate(*transition.priority, int_type, {&scope_}) : ir::infinity;
        if (instrumentation_ != nullptr) record_transition(transition, mode, priority);
        groups[priority].push_back(&transition);
      });
    }
    return groups;
  }

  void record_transition(const ast::Transition& transition, ModeNode& source, double priority) {
    ModeNode& target = target_of(transition, source);
    std::vector<InstrumentedModel::Transition>& recorded = instrumentation_->instrumented().transitions;
    transition_indices_[&transition] = recorded.size();
    const std::optional<ast::Expression>& condition = transition.condition;
    recorded.push_back({instrumentation_->index_of(source), instrumentation_->index_of(target),
                        modes_entered(*target.parent, target).back()->first_leaf, transition.span,
                        condition ? std::optional(condition->span) : std::nullopt, priority,
                        transition.weight.has_value(),
                        condition && has_bool_constant(*condition, context_in(source, nullptr))});
  }

  void add_probe(ir::ProbeCondition InstrumentedModel::Transition::* probe_member,
                 const ast::Transition& transition, ExprId condition, Block& block) {
    if (instrumentation_ != nullptr)
      instrumentation_->instrumented().transitions[transition_indices_.at(&transition)].*probe_member =
          instrumentation_->add_probe(condition, block);
  }

  ModeNode& target_of(const ast::Transition& transition, const ModeNode& source) {
    const auto [tree, target] = scope_.mode(transition.target, &source);
    if (tree != &scope_.modes()) reject(transition.target, "a transition cannot lead into another instance");
    return *target;
  }

  LoweringContext context_in(ModeNode& mode, Block* draws) {
    LoweringContext context = context_for(scope_, mode);
    context.draws = draws;
    return context;
  }

  ExprId condition_of(const ast::Transition& transition, const LoweringContext& context) {
    ExprId condition = pool_.boolean(true);
    if (transition.condition)
      workspace_.errors.attempt(
          [&] { condition = lower_decision(*transition.condition, DecisionKind::Transition, context); });
    add_probe(&InstrumentedModel::Transition::enabled, transition, condition, *context.draws);
    return condition;
  }

  /// Returns the transition's weight if its condition holds, and otherwise 0.
  ExprId effective_weight(const ast::Transition& transition, const LoweringContext& context) {
    const ExprId condition = condition_of(transition, context);
    if (!transition.weight) return pool_.select(condition, pool_.real(1), pool_.real(0));
    const ExprId weight = convert_finite(
        pool_, req::lower(*transition.weight, context.forbidding_draws("in a weight")), double_type);
    const ExprId enabled_weight = pool_.select(condition, weight, pool_.real(0));
    context.draws->push_back(
        {ir::Check{pool_.binary(BinaryOp::LessEqual, pool_.real(0), enabled_weight),
                   "a weight cannot be negative, but this is", weight, transition.span}});
    return enabled_weight;
  }

  ExprId is_positive(ExprId enabled_weight) {
    return pool_.binary(BinaryOp::Less, pool_.real(0), enabled_weight);
  }

  Block lower_single(const ast::Transition& transition, ModeNode& mode) {
    Block block;
    const LoweringContext context = context_in(mode, &block);
    If branch{pool_.boolean(true), {}, {}, transition.span};
    workspace_.errors.attempt([&] {
      branch.condition = transition.weight ? is_positive(effective_weight(transition, context))
                                           : condition_of(transition, context);
    });
    branch.then = lower_firing(transition, mode).block;
    block.push_back({std::move(branch)});
    return block;
  }

  /// Chooses among transitions of equal priority. Each in turn is taken with the probability of its weight
  /// divided by the remaining weight. If the chosen one is rolled back, its weight becomes 0 and the choice
  /// is repeated.
  Block lower_weighted_choice(const PriorityGroup& group, ModeNode& mode) {
    if (group.size() > max_group_size)
      reject(group.back()->span,
             fmt::format("this is past the limit of {} transitions of one priority", max_group_size));
    Block block;
    std::vector<VarId> weights;
    for (const ast::Transition* transition : group) {
      const ExprId enabled_weight = effective_weight(*transition, context_in(mode, &block));
      weights.push_back(workspace_.add_scratch(ir::Type::Real, {0, ir::max_real}));
      block.push_back({Assignment{weights.back(), enabled_weight, transition->span}});
    }
    const VarId is_chosen = workspace_.add_scratch(ir::Type::Bool, {0, 1});
    std::vector<ExprId> left(weights.size());
    std::ranges::transform(weights, left.begin(),
                           [&](VarId enabled_weight) { return model_.read(enabled_weight); });

    Block round{{Assignment{is_chosen, pool_.boolean(false)}}};
    const bool is_nondeterministic =
        std::ranges::none_of(group, [](const ast::Transition* t) { return t->weight.has_value(); });
    std::size_t rounds = 1;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const auto [firing, may_fail] = lower_firing(*group[i], mode);
      rounds += may_fail ? 1 : 0;
      const ExprId total = pool_.unary(ir::UnaryOp::CheckFinite, pool_.sum_of(std::span(left).subspan(i)));
      Block try_transition{
          {ir::Check{is_positive(total), "the weights here add up to", total, group[i]->span}}};
      const ExprId is_taken = draw_bernoulli(pool_.binary(BinaryOp::Divide, left[i], total),
                                             context_in(mode, &try_transition), is_nondeterministic);
      try_transition.push_back({If{is_taken, Block{{Assignment{is_chosen, pool_.boolean(true)}},
                                                   {Assignment{weights[i], pool_.real(0)}}} +
                                                 firing}});
      round.push_back({If{pool_.both(pool_.negation(model_.read(is_chosen)), is_positive(left[i])),
                          std::move(try_transition)}});
    }
    const ir::Call make_round{
        model_.add(ir::Procedure{"choose in " + mode.path, std::move(round), group.front()->span})};
    ExprId any_left = pool_.boolean(false);
    for (const ExprId enabled_weight : left) any_left = pool_.either(any_left, is_positive(enabled_weight));
    block.insert(block.end(), std::min(rounds, group.size()),
                 {If{pool_.both(none_has_fired(), any_left), {{make_round}}}});
    return block;
  }

  /// Returns code that runs the action and, if the guards of the new modes hold, switches modes. If a guard
  /// may be false, the code first saves the variables that the action writes, and restores them in that case.
  FiringCode lower_firing(const ast::Transition& transition, ModeNode& source) {
    Block action = statements_.lower_block(transition.action, context_in(source, nullptr));
    ModeNode* target = &target_of(transition, source);
    ModeNode* outer = target->parent;
    while (!outer->contains(source)) outer = outer->parent;
    const std::vector<ModeNode*> entered = modes_entered(*outer, *target);

    If guarded{pool_.boolean(true), {}, {}, transition.span};
    add_probe(&InstrumentedModel::Transition::fired, transition, guarded.condition, guarded.then);
    guarded.then = guarded.then + switch_modes(source, *outer, entered);
    for (ModeNode* mode : entered) {
      LoweringContext entering = context_in(*mode, nullptr).forbidding_draws("in a guard");
      entering.entering_leaf = entered.back();
      if (instrumentation_ != nullptr) entering.probes = &action;
      for (const ast::Expression& guard : mode->syntax->guards) {
        const ExprId holds = lower_decision(guard, DecisionKind::Guard, entering.only_if(guarded.condition));
        guarded.condition = pool_.both(guarded.condition, holds);
      }
    }
    const bool may_fail = pool_.constant_value(guarded.condition) != 1;
    if (instrumentation_ != nullptr)
      instrumentation_->instrumented().transitions[transition_indices_.at(&transition)].may_roll_back =
          may_fail;
    Block block;
    for (const VarId id : may_fail ? state_written_by(action) : std::set<VarId>{}) {
      workspace_.count_statements(2, transition.span);
      const auto [copy, is_new] = rollback_copies_.try_emplace(id);
      if (is_new) copy->second = workspace_.add_scratch(model_[id].type, model_[id].range);
      block.push_back({Assignment{copy->second, model_.read(id)}});
      guarded.otherwise.push_back({Assignment{id, model_.read(copy->second)}});
    }
    return {block + action + Block{{std::move(guarded)}}, may_fail};
  }

  /// Leaves the active modes below `outer`, which contains both source and target, and enters the new ones.
  Block switch_modes(ModeNode& source, ModeNode& outer, const std::vector<ModeNode*>& entered) {
    const auto leave = [](const ModeNode& mode) { return Block{{ir::Call{mode.leave}}}; };
    const ModeNode* left = &source;
    while (left != &outer && left->parent != &outer) left = left->parent;
    Block block = left == &outer ? scope_.modes().dispatch(outer, leave) : leave(*left);
    block.push_back(
        {Assignment{scope_.modes().variable(), pool_.constant(ir::Type::Int, entered.back()->first_leaf)}});
    for (const ModeNode* mode : entered) block.push_back({ir::Call{mode->enter}});
    block.push_back({Assignment{fired_, pool_.boolean(true)}});
    return block;
  }

  std::set<VarId> state_written_by(const Block& action) const {
    std::set<VarId> written;
    std::set<ir::ProcedureId> called;
    const std::function<void(const ir::Statement&)> collect_writes = [&](const ir::Statement& statement) {
      if (const auto* assignment = std::get_if<Assignment>(&statement.node))
        written.insert(assignment->variable);
      if (const auto* assignment = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < assignment->target.array.size; ++i)
          written.insert(assignment->target.array[i]);
      }
      const auto* call = std::get_if<ir::Call>(&statement.node);
      if (call != nullptr && called.insert(call->procedure).second)
        for_each_statement(model_[call->procedure].body, collect_writes);
    };
    for_each_statement(action, collect_writes);
    std::erase_if(written, [&](VarId id) { return model_[id].role == ir::Role::Scratch; });
    return written;
  }

  InstanceScope& scope_;
  LoweringWorkspace& workspace_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  StatementLowering& statements_;
  Instrumentation* instrumentation_;
  VarId fired_;                             // Whether a transition has fired in this tick.
  std::map<VarId, VarId> rollback_copies_;  // For each variable, the scratch copy that a rollback restores.
  std::map<const ast::Transition*, std::size_t>
      transition_indices_;  // Indices into InstrumentedModel::transitions.
};

}  // namespace

std::vector<ModeNode*> modes_entered(const ModeNode& outer, ModeNode& target) {
  std::vector<ModeNode*> modes;
  for (ModeNode* mode = &target; mode != &outer; mode = mode->parent) modes.insert(modes.begin(), mode);
  for (ModeNode* mode = target.initial; mode != nullptr; mode = mode->initial) modes.push_back(mode);
  return modes;
}

Block lower_transitions(InstanceScope& scope, StatementLowering& statements) {
  return TransitionLowering(scope, statements).lower();
}

}  // namespace assay::req
