#include "kernel/simulation/jit/lockstep.h"

#include <algorithm>
#include <bit>
#include <set>

#include "kernel/ir/range_predicate.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

using ConditionValues = std::map<ir::ExprId, bool>;
using UniformVariables = std::set<ir::VarId>;

ir::AbstractState abstract_state_from(const ConditionValues& facts, const ir::Model& model) {
  ir::AbstractState known(model);
  // The second round lets each fact use the bounds from all the others.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [condition, holds] : facts) known.assume(condition, holds);
  }
  return known;
}

bool reads_only(const UniformVariables& variables, const ir::ExprPool& pool, ir::ExprId id) {
  return std::ranges::all_of(pool.variables_read({id}),
                             [&](ir::VarId read) { return variables.contains(read); });
}

/// Tests the hypothesis that a set of variables is uniform, and collects the variables that refute it.
/// `find_lockstep` removes those and tries again, until it reaches a fixed point.
class UniformityCheck {
 public:
  UniformityCheck(const ir::Model& model, const ir::GuardedCommands& commands,
                  const UniformVariables& uniform, std::size_t max_work)
      : model_(model),
        commands_(commands),
        uniform_(uniform),
        max_cases_(std::min(max_work / commands.moves.size(), 64 + 4 * commands.moves.size())),
        max_evaluations_(std::clamp<std::size_t>(16 * max_cases_ * commands.moves.size(), 1'000'000,
                                                 1'000'000 + 4 * max_work)),
        uniform_conjuncts_(commands.moves.size()),
        plan_{{uniform.begin(), uniform.end()}} {
    for (std::size_t i = 0; i < commands.moves.size(); ++i) {
      const auto* command = std::get_if<ir::Command>(&commands.moves[i]);
      if (command == nullptr) continue;
      uniform_conjuncts_[i] = conjuncts_of(model.expressions, command->guard);
      std::erase_if(uniform_conjuncts_[i], [&](ir::ExprId id) {
        return model.expressions[id].range.may_fail || !reads_only(uniform, model.expressions, id);
      });
      for (const ir::Branch& branch : command->branches) {
        for (const auto& [variable, value, span] : branch.update) {
          if (uniform.contains(variable) && !reads_only(uniform, model.expressions, value))
            refuted_.insert(variable);
        }
      }
      uniform_update(*command);  // The branches of single commands already refute most hypotheses.
    }
    if (refuted_.empty() && !follow_run() && refuted_.empty()) split_cases({});
  }

  const UniformVariables& refuted() const { return refuted_; }
  std::optional<LockstepPlan> plan() const {
    return has_too_many_cases() ? std::nullopt : std::optional(plan_);
  }

 private:
  using UniformUpdate = std::map<ir::VarId, ir::ExprId>;

  bool has_too_many_cases() const {
    return plan_.cases.size() > max_cases_ || evaluations_to_split_ > max_evaluations_;
  }

  /// The uniform variables take the same course in every run. This follows it and adds the cases that it
  /// meets. Returns whether it came to an end or to a cycle, so that no other case can occur.
  bool follow_run() {
    std::set<ir::ExprId> conjuncts;
    for (const std::vector<ir::ExprId>& of_command : uniform_conjuncts_)
      conjuncts.insert(of_command.begin(), of_command.end());
    std::map<std::vector<bool>, std::size_t> case_by_conjunct_values;
    ir::State state = model_.initial_state();
    ir::State earlier = state;  // For Brent's cycle detection.
    for (std::size_t step = 1; step * (conjuncts.size() + 8) < max_evaluations_; ++step) {
      std::vector<bool> conjunct_values;
      conjunct_values.reserve(conjuncts.size());
      for (const ir::ExprId id : conjuncts)
        conjunct_values.push_back(ir::evaluate(model_.expressions, id, state) != 0);
      const auto [entry, is_new] = case_by_conjunct_values.try_emplace(conjunct_values);
      if (is_new) entry->second = add_case(facts_in(state));
      if (!refuted_.empty() || has_too_many_cases()) return false;
      if (!apply(plan_.cases[entry->second].update, state)) return true;
      if (state == earlier) {
        plan_.may_leave_ranges = false;
        return true;
      }
      if (std::has_single_bit(step)) earlier = state;
    }
    return false;
  }

  /// Returns false if the update is an error.
  bool apply(const std::vector<ir::Assignment>& update, ir::State& state) const try {
    const ir::State old = state;
    return std::ranges::all_of(update, [&](const ir::Assignment& assignment) {
      const ir::Value value = ir::evaluate(model_.expressions, assignment.value, old);
      state[index(assignment.variable)] = value;
      return model_[assignment.variable].range.contains(value);
    });
  } catch (const ir::EvaluationError&) {
    return false;
  }

  ConditionValues facts_in(ir::StateView state) const {
    ConditionValues facts;
    for (std::size_t command = 0;
         const std::optional<ir::ExprId> conjunct = undecided_conjunct(facts, command);)
      facts[*conjunct] = ir::evaluate(model_.expressions, *conjunct, state) != 0;
    return facts;
  }

  /// Splits on one undecided conjunct after another, until the facts decide the uniform part of every guard.
  void split_cases(const ConditionValues& facts, std::size_t command = 0) {
    evaluations_to_split_ += 8 * facts.size();
    if (has_too_many_cases() || abstract_state_from(facts, model_).is_empty()) return;
    const std::optional<ir::ExprId> conjunct = undecided_conjunct(facts, command);
    if (!conjunct) {
      add_case(facts);
      return;
    }
    for (const bool answer : {true, false}) {
      ConditionValues more = facts;
      more[*conjunct] = answer;
      split_cases(more, command);
    }
  }

  /// Returns the number of the case, whether it is new or not.
  std::size_t add_case(const ConditionValues& facts) {
    const auto [entry, is_new] = case_by_facts_.try_emplace(facts, plan_.cases.size());
    if (!is_new) return entry->second;
    // Most facts follow from the bounds, and an abstract state without them is quicker to copy.
    LockstepPlan::UniformCase added{.known = ir::AbstractState(model_), .commands = {.time = commands_.time}};
    const ir::AbstractState implied = abstract_state_from(facts, model_);
    for (const auto& [variable, range] : implied.bounds()) added.known.constrain(variable, range);
    for (const auto& [condition, holds] : facts) {
      if (!added.known.range_of(condition).is_point()) added.facts_beyond_bounds[condition] = holds;
    }
    for (const auto& [condition, holds] : added.facts_beyond_bounds) added.known.assume(condition, holds);
    for (const auto& [variable, value] : uniform_update(commands_.choices, facts).value_or(UniformUpdate{}))
      added.update.push_back({variable, value});
    added.commands.derived_values = commands_.derived_values;
    for (std::size_t i = 0; i < commands_.choices.parts.size(); ++i) {
      if (const std::optional<ir::MoveId> option =
              copy_unless_ruled_out(commands_.choices.parts[i], facts, added)) {
        added.commands.choices.parts.push_back(*option);
        added.commands.choice_actions.push_back(commands_.choice_actions[i]);
      }
    }
    plan_.cases.push_back(std::move(added));
    return entry->second;
  }

  /// Copies the move to the case, with the facts about its guards. A command with a guard that may fail is
  /// kept, because the failure is an error even where the command is disabled.
  std::optional<ir::MoveId> copy_unless_ruled_out(ir::MoveId move, const ConditionValues& facts,
                                                  LockstepPlan::UniformCase& to) const {
    const auto copy_parts = [&](const std::vector<ir::MoveId>& parts) {
      std::vector<ir::MoveId> copies;
      for (const ir::MoveId part : parts) {
        if (const std::optional<ir::MoveId> copy = copy_unless_ruled_out(part, facts, to))
          copies.push_back(*copy);
      }
      return copies;
    };
    using Copy = std::optional<ir::MoveId>;
    return match(
        commands_[move],
        [&](const ir::Command& command) -> Copy {
          if (is_ruled_out(index(move), facts) && !model_.expressions[command.guard].range.may_fail)
            return std::nullopt;
          for (const ir::ExprId conjunct : uniform_conjuncts_[index(move)]) {
            if (facts.contains(conjunct)) to.facts[conjunct] = facts.at(conjunct);
          }
          return to.commands.add(command);
        },
        [&](const ir::Choice& choice) -> Copy {
          std::vector<ir::MoveId> parts = copy_parts(choice.parts);
          return parts.empty() ? Copy() : to.commands.add(ir::Choice{std::move(parts)});
        },
        [&](const ir::Synchronization& synchronization) -> Copy {
          std::vector<ir::MoveId> parts = copy_parts(synchronization.parts);
          // An empty choice blocks the synchronisation, whose other guards must still be evaluated.
          if (parts.size() < synchronization.parts.size()) parts.push_back(to.commands.add(ir::Choice{}));
          return to.commands.add(ir::Synchronization{std::move(parts)});
        });
  }

  bool is_ruled_out(std::size_t command, const ConditionValues& facts) const {
    return std::ranges::any_of(uniform_conjuncts_[command],
                               [&](ir::ExprId id) { return facts.contains(id) && !facts.at(id); });
  }

  /// Returns a guard conjunct that the facts do not decide. It searches from the move number `command` on,
  /// and sets `command` to the move in which it has found one.
  std::optional<ir::ExprId> undecided_conjunct(const ConditionValues& facts, std::size_t& command) const {
    for (; command < uniform_conjuncts_.size(); ++command) {
      if (is_ruled_out(command, facts)) continue;
      for (const ir::ExprId conjunct : uniform_conjuncts_[command]) {
        if (!facts.contains(conjunct)) return conjunct;
      }
    }
    return std::nullopt;
  }

  // These functions return the update of the uniform variables, or nullopt if the facts disable the move. A
  // variable whose update depends on a random choice is refuted.

  std::optional<UniformUpdate> uniform_update(ir::MoveId move, const ConditionValues& facts) {
    return match(
        commands_[move],
        [&](const ir::Command& command) {
          return is_ruled_out(index(move), facts) ? std::nullopt : uniform_update(command);
        },
        [&](const ir::Choice& choice) { return uniform_update(choice, facts); },
        [&](const ir::Synchronization& synchronization) -> std::optional<UniformUpdate> {
          UniformUpdate combined;
          for (const ir::MoveId part : synchronization.parts) {
            std::optional<UniformUpdate> of_part = uniform_update(part, facts);
            if (!of_part) return std::nullopt;
            combined.merge(*of_part);
          }
          return combined;
        });
  }

  std::optional<UniformUpdate> uniform_update(const ir::Choice& choice, const ConditionValues& facts) {
    std::optional<UniformUpdate> agreed;
    for (const ir::MoveId part : choice.parts) {
      if (const std::optional<UniformUpdate> update = uniform_update(part, facts))
        merge_update(agreed, *update);
    }
    return agreed;
  }

  std::optional<UniformUpdate> uniform_update(const ir::Command& command) {
    std::optional<UniformUpdate> agreed;
    for (const ir::Branch& branch : command.branches) {
      UniformUpdate update;
      for (const auto& [variable, value, span] : branch.update) {
        if (uniform_.contains(variable)) update[variable] = value;
      }
      merge_update(agreed, update);
    }
    return agreed;
  }

  void merge_update(std::optional<UniformUpdate>& agreed, const UniformUpdate& update) {
    if (!agreed) agreed = update;
    std::vector<std::pair<ir::VarId, ir::ExprId>> differences;
    std::ranges::set_symmetric_difference(*agreed, update, std::back_inserter(differences));
    for (const auto& [variable, value] : differences) refuted_.insert(variable);
  }

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  const UniformVariables& uniform_;
  std::size_t max_cases_;
  // The limit on evaluations of conjuncts. It applies once to `follow_run`, and again to `split_cases`.
  std::size_t max_evaluations_;
  std::size_t evaluations_to_split_ = 0;
  // For each move, its guard's conjuncts that read only uniform variables.
  std::vector<std::vector<ir::ExprId>> uniform_conjuncts_;
  UniformVariables refuted_;
  LockstepPlan plan_;
  std::map<ConditionValues, std::size_t> case_by_facts_;
};

}  // namespace

std::optional<LockstepPlan> find_lockstep(const ir::Program& program, std::size_t max_work) {
  const ir::Model& model = program.model;
  const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour);
  if (commands == nullptr || commands->time == ir::Time::Continuous || commands->moves.empty()) return {};
  UniformVariables uniform;
  for (const ir::VarId id : model.variables_of(ir::Role::Declared)) {
    if (index(id) < program.state_size && model[id].type != ir::Type::Real && !model[id].is_array_element)
      uniform.insert(id);
  }
  for (const ir::VarId id : program.history_variables()) uniform.erase(id);
  while (!uniform.empty()) {
    const UniformityCheck check(model, *commands, uniform, max_work);
    if (check.refuted().empty()) return check.plan();
    for (const ir::VarId id : check.refuted()) uniform.erase(id);
  }
  return {};
}

}  // namespace assay::jit
