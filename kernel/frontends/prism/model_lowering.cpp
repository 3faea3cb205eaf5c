#include "kernel/frontends/prism/model_lowering.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "kernel/frontends/prism/composition.h"
#include "kernel/frontends/probability_sums.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using ir::Type;

/// A module, or a renamed copy of one. The global variables form an instance that has no name.
struct ModuleInstance {
  std::optional<Span> name;
  const std::vector<ast::Variable>& variables;
  const std::vector<ast::Command>& commands;
  Renaming renaming;
};

class ModelLowering {
 public:
  ModelLowering(const ast::Model& source, PrismScope& scope, ir::Model& model,
                frontends::InstrumentedModel* instrumented)
      : source_(source),
        scope_(scope),
        model_(model),
        pool_(model.expressions),
        commands_(model.commands()),
        actions_(commands_),
        instrumented_(instrumented) {
    for (const ast::Module& module : source.modules) all_modules_.emplace(module.name.text(), &module);
  }

  // Each stage reports all of its errors and then stops, since later stages would only repeat them.
  ModelLoweringResult lower() {
    commands_.time = source_.time;
    scope_.declare(source_.declarations, errors_);
    instances_.push_back({std::nullopt, source_.globals, no_commands_, Renaming({})});
    for (const ast::Module& module : source_.modules) errors_.attempt([&] { instantiate(module); });
    for_each_variable(
        [&](const ModuleInstance& owner, const ast::Variable& variable) { declare(owner, variable); });
    errors_.throw_if_any();

    for_each_variable(
        [&](const ModuleInstance& owner, const ast::Variable& variable) { define(owner, variable); });
    errors_.throw_if_any();

    std::vector<ModuleProcess> modules;
    for (const ModuleInstance& instance : instances_) {
      if (instance.name) modules.push_back({*instance.name, lower_commands(instance)});
    }
    ModelLoweringResult lowered;
    if (source_.initial_states)
      errors_.attempt([&] { lowered.initial_condition = lower_initial_condition(*source_.initial_states); });
    errors_.throw_if_any();

    compose(commands_, actions_, modules, source_.system);
    if (source_.has_nondeterminism) commands_.nondeterministic_choices = commands_.choices.parts.size();
    for (const ir::MoveId move : markovian_moves_) {
      commands_.choices.parts.push_back(move);
      commands_.choice_actions.push_back(ir::silent_action);
    }
    scope_.define_label("init",
                        lowered.initial_condition ? lowered.initial_condition->condition : is_initial());
    scope_.define_label("deadlock", ir::deadlock_condition(pool_, commands_));
    scope_.check(source_.declarations, errors_);
    for (const ast::Rewards& structure : source_.rewards)
      errors_.attempt([&] { add_rewards(structure, lowered.rewards); });
    errors_.throw_if_any();
    return lowered;
  }

 private:
  void instantiate(const ast::Module& module) {
    if (!modules_.emplace(module.name.text(), &module).second) {
      reject(module.name, fmt::format("there is already a module '{}'", module.name.text()));
    }
    const ast::Module& body = module.base ? find_base(*module.base) : module;
    Renaming renaming(module.renames);
    for (const ast::Variable& variable : body.variables) {
      if (!module.base || renaming.renames(variable.name)) continue;
      reject(*module.base, fmt::format("a copy of '{}' must rename its variable '{}'", body.name.text(),
                                       variable.name.text()));
    }
    instances_.push_back({module.name, body.variables, body.commands, std::move(renaming)});
  }

  const ast::Module& find_base(const Span& name) const {
    const auto found = all_modules_.find(name.text());
    if (found == all_modules_.end()) {
      reject(name, fmt::format("unknown module '{}'", name.text()),
             did_you_mean(name.text(), keys_of(modules_)));
    }
    const ast::Module* base = found->second;
    if (base->base) {
      reject(name, fmt::format("'{}' is itself a copy", name.text()),
             fmt::format("copy '{}'", base->base->text()));
    }
    return *base;
  }

  template <class Visit>
  void for_each_variable(Visit visit) {
    for (const ModuleInstance& instance : instances_) {
      for (const ast::Variable& variable : instance.variables)
        errors_.attempt([&] { visit(instance, variable); });
    }
  }

  void declare(const ModuleInstance& owner, const ast::Variable& variable) {
    scope_.declare_variable(owner.renaming(variable.name));
    if (variable.initial && source_.initial_states) {
      reject(variable.initial->span,
             "a model with an init block cannot give a variable an initial value too");
    }
  }

  void define(const ModuleInstance& owner, const ast::Variable& source) {
    const Span name = owner.renaming(source.name);
    ir::Variable variable{std::string(name.text()), source.type, ir::Range::of(source.type)};
    ir::Range& range = variable.range;
    if (!source.range.empty()) {
      range.low = variable.initial = scope_.evaluate(source.range[0], Type::Int, &owner.renaming);
      range.high = scope_.evaluate(source.range[1], Type::Int, &owner.renaming);
      if (range.low > range.high) {
        reject(source.name,
               fmt::format("the range [{}..{}] of '{}' is empty", range.low, range.high, variable.name));
      }
    }
    if (source.initial) {
      variable.initial = scope_.evaluate(*source.initial, source.type, &owner.renaming);
      if (!range.contains(variable.initial)) {
        reject(source.initial->span, fmt::format("the initial value {} of '{}' is outside its range [{}..{}]",
                                                 variable.initial, variable.name, range.low, range.high));
      }
    }
    const ir::VarId id = model_.add(std::move(variable));
    scope_.define_variable(name, id);
    if (instrumented_ != nullptr)
      instrumented_->data.push_back(
          {frontends::InstrumentedModel::Datum::Kind::Variable, model_[id].name, name, 0, {id, 1}});
    owners_.push_back(&owner);
  }

  /// Returns the module's commands, except for those with a rate in a Markov automaton.
  Process lower_commands(const ModuleInstance& module) {
    Process process;
    std::vector<ir::MoveId> markovian;
    for (const ast::Command& source : module.commands) {
      const ir::ActionId action =
          source.action ? actions_.intern(module.renaming(*source.action).text()) : ir::silent_action;
      const ir::MoveId move = commands_.add(lower_command(module, source));
      (source.is_markovian && source_.has_nondeterminism ? markovian : process[action]).push_back(move);
    }
    std::ranges::copy(markovian, std::back_inserter(markovian_moves_));
    if (instrumented_ != nullptr) {
      frontends::InstrumentedModel::Module& recorded = instrumented_->modules.emplace_back(
          frontends::InstrumentedModel::Module{std::string(module.name->text()), *module.name});
      const auto record = [&](const std::vector<ir::MoveId>& moves) {
        auto& competitors = recorded.commands.emplace_back();
        for (const ir::MoveId move : moves)
          competitors.push_back({std::get<ir::Command>(commands_[move]).span, {move}});
      };
      for (const auto& [action, moves] : process) record(moves);
      if (!markovian.empty()) record(markovian);
    }
    return process;
  }

  ir::Command lower_command(const ModuleInstance& module, const ast::Command& source) {
    ir::Command command{.span = source.span};
    errors_.attempt([&] { command.guard = scope_.lower(source.guard, Type::Bool, {&module.renaming}); });
    bool has_all_branches = true;
    for (const ast::Branch& branch : source.branches)
      has_all_branches &=
          errors_.attempt([&] { command.branches.push_back(lower_branch(module, source, branch)); });
    if (has_all_branches) errors_.attempt([&] { check_weights(source, command); });
    return command;
  }

  void check_weights(const ast::Command& source, ir::Command& command) {
    const bool is_discrete = source_.time == ir::Time::Discrete;
    if (source.is_markovian && is_discrete)
      reject(source.span, "a command that begins with <> has rates, so it needs a ctmc or an ma");
    if (!is_discrete && (source.is_markovian || !source_.has_nondeterminism)) return;
    std::vector<ir::ExprId> probabilities(command.branches.size());
    std::ranges::transform(command.branches, probabilities.begin(), &ir::Branch::weight);
    const std::optional<ir::ExprId> factor =
        is_discrete ? frontends::normalizing_factor(model_, probabilities)
                    : frontends::checked_normalizing_factor(model_, probabilities, source.span);
    if (!factor || pool_.constant_value(*factor) == 1) return;
    for (ir::Branch& branch : command.branches)
      branch.weight = pool_.binary(ir::BinaryOp::Multiply, branch.weight, *factor);
  }

  ir::Branch lower_branch(const ModuleInstance& module, const ast::Command& command,
                          const ast::Branch& source) {
    const PrismContext context{&module.renaming};
    ir::Branch branch{.weight =
                          source.weight ? scope_.lower(*source.weight, Type::Real, context) : pool_.real(1)};
    std::set<ir::VarId> updated;
    for (const ast::Assignment& assignment : source.update) {
      const ir::VarId id = scope_.variable(module.renaming(assignment.variable));
      const std::string& name = model_[id].name;
      const ModuleInstance& owner = *owners_[index(id)];
      if (owner.name && &owner != &module) {
        reject(assignment.variable, fmt::format("the module '{}' cannot set '{}', which belongs to '{}'",
                                                module.name->text(), name, owner.name->text()));
      }
      if (!owner.name && command.action) {
        reject(assignment.variable,
               fmt::format("a command with an action cannot set the global variable '{}'", name));
      }
      if (!updated.insert(id).second) {
        reject(assignment.variable, fmt::format("'{}' is set twice in one update", name));
      }
      branch.update.push_back(
          {id, scope_.lower(assignment.value, model_[id].type, context), assignment.span});
    }
    return branch;
  }

  frontends::InitialCondition lower_initial_condition(const ast::Expression& predicate) {
    frontends::InitialCondition initial_condition{
        scope_.lower(predicate, Type::Bool, {}), {}, predicate.span};
    initial_condition.free_variables = model_.variables_of(ir::Role::Declared);
    return initial_condition;
  }

  ir::ExprId is_initial() {
    std::vector<ir::ExprId> unchanged;
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      const ir::ExprId initial = pool_.constant(model_.variables[i].type, model_.variables[i].initial);
      unchanged.push_back(pool_.binary(ir::BinaryOp::Equal, model_.read(ir::VarId{i}), initial));
    }
    return pool_.all_of(unchanged);
  }

  void add_rewards(const ast::Rewards& source, std::vector<RewardStructure>& rewards) {
    RewardStructure structure{.name = source.name ? std::string(source.name->text()) : ""};
    if (source.name && reward_names_.contains(structure.name)) {
      reject(*source.name, fmt::format("there are already rewards named \"{}\"", structure.name));
    }
    for (const ast::RewardItem& item : source.items) {
      std::optional<ir::ActionId> action;
      if (item.is_transition_reward) action = item.action ? actions_.find(*item.action) : ir::silent_action;
      structure.items.push_back({action, scope_.lower(item.guard, Type::Bool, {}),
                                 scope_.lower(item.value, Type::Real, {}), item.span});
    }
    reward_names_.insert(structure.name);
    rewards.push_back(std::move(structure));
  }

  const ast::Model& source_;
  PrismScope& scope_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  ir::GuardedCommands& commands_;
  ActionTable actions_;
  frontends::InstrumentedModel* instrumented_;
  Diagnostics errors_;
  std::vector<ast::Command> no_commands_;
  std::map<std::string_view, const ast::Module*> all_modules_;
  std::map<std::string_view, const ast::Module*> modules_;  // Those that have been instantiated.
  std::set<std::string> reward_names_;
  std::vector<ir::MoveId> markovian_moves_;  // The commands with a rate in a Markov automaton.
  std::deque<ModuleInstance> instances_;
  std::vector<const ModuleInstance*> owners_;  // Indexed by variable.
};

}  // namespace

ModelLoweringResult lower_model(const ast::Model& source, PrismScope& scope, ir::Model& model,
                                frontends::InstrumentedModel* instrumented) {
  return ModelLowering(source, scope, model, instrumented).lower();
}

}  // namespace assay::prism
