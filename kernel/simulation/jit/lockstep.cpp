#include "kernel/simulation/jit/lockstep.h"

#include <algorithm>
#include <set>

#include "kernel/ir/range_predicate.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

using ConditionValues = std::map<ir::ExprId, bool>;
using UniformVariables = std::set<ir::VarId>;

constexpr std::size_t max_cases = 48, max_moves = 512;

bool reads_only(const UniformVariables& variables, const ir::ExprPool& pool, ir::ExprId id) {
  return std::ranges::all_of(pool.variables_read({id}),
                             [&](ir::VarId read) { return variables.contains(read); });
}

/// Tests the hypothesis that a set of variables is uniform, and collects the variables that refute it.
/// `find_lockstep` removes those and tries again, until it reaches a fixed point.
class UniformityCheck {
 public:
  UniformityCheck(const ir::Model& model, const ir::GuardedCommands& commands,
                  const UniformVariables& uniform)
      : model_(model), commands_(commands), uniform_(uniform), uniform_conjuncts_(commands.moves.size()) {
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
    if (refuted_.empty()) split_cases({});
  }

  const UniformVariables& refuted() const { return refuted_; }
  const std::vector<LockstepPlan::UniformCase>& cases() const { return cases_; }

 private:
  using UniformUpdate = std::map<ir::VarId, ir::ExprId>;

  /// Splits on one undecided conjunct after another, until the facts decide the uniform part of every guard.
  void split_cases(const ConditionValues& facts) {
    if (cases_.size() > max_cases || abstract_state_from(facts, model_).is_empty()) return;
    if (const std::optional<ir::ExprId> conjunct = undecided_conjunct(facts)) {
      for (const bool answer : {true, false}) {
        ConditionValues more = facts;
        more[*conjunct] = answer;
        split_cases(more);
      }
      return;
    }
    LockstepPlan::UniformCase& uniform_case =
        cases_.emplace_back(LockstepPlan::UniformCase{facts, minimal_facts(facts)});
    for (const auto& [variable, value] : uniform_update(commands_.choices, facts).value_or(UniformUpdate{}))
      uniform_case.update.push_back({variable, value});
    for (const ir::MoveId option : commands_.choices.parts)
      uniform_case.options += uniform_update(option, facts) ? 1 : 0;
  }

  bool is_ruled_out(std::size_t command, const ConditionValues& facts) const {
    return std::ranges::any_of(uniform_conjuncts_[command],
                               [&](ir::ExprId id) { return facts.contains(id) && !facts.at(id); });
  }

  std::optional<ir::ExprId> undecided_conjunct(const ConditionValues& facts) const {
    for (std::size_t command = 0; command < uniform_conjuncts_.size(); ++command) {
      if (is_ruled_out(command, facts)) continue;
      for (const ir::ExprId conjunct : uniform_conjuncts_[command]) {
        if (!facts.contains(conjunct)) return conjunct;
      }
    }
    return std::nullopt;
  }

  ConditionValues minimal_facts(const ConditionValues& facts) const {
    ConditionValues needed = facts;
    for (const auto& [condition, holds] : facts) {
      needed.erase(condition);
      ir::AbstractState otherwise = abstract_state_from(needed, model_);
      otherwise.assume(condition, !holds);
      if (!otherwise.is_empty()) needed[condition] = holds;
    }
    return needed;
  }

  // These functions return the update of the uniform variables, or nullopt if the facts disable the move. A
  // variable whose update depends on a random choice is refuted.

  std::optional<UniformUpdate> uniform_update(ir::MoveId move, const ConditionValues& facts) {
    return match(
        commands_[move],
        [&](const ir::Command& command) {
          return is_ruled_out(index(move), facts) ? std::nullopt : uniform_update(command);
        },
        [&](const ir::Choice& one) { return uniform_update(one, facts); },
        [&](const ir::Synchronization& all) -> std::optional<UniformUpdate> {
          UniformUpdate whole;
          for (const ir::MoveId part : all.parts) {
            std::optional<UniformUpdate> of_part = uniform_update(part, facts);
            if (!of_part) return std::nullopt;
            whole.merge(*of_part);
          }
          return whole;
        });
  }

  std::optional<UniformUpdate> uniform_update(const ir::Choice& one, const ConditionValues& facts) {
    std::optional<UniformUpdate> agreed;
    for (const ir::MoveId part : one.parts) {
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
  std::vector<std::vector<ir::ExprId>>
      uniform_conjuncts_;  // For each move, its guard's conjuncts that read only uniform variables.
  UniformVariables refuted_;
  std::vector<LockstepPlan::UniformCase> cases_;
};

}  // namespace

ir::AbstractState abstract_state_from(const ConditionValues& facts, const ir::Model& model) {
  ir::AbstractState known(model);
  // The second round lets each fact use the bounds from all the others.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [condition, holds] : facts) known.assume(condition, holds);
  }
  return known;
}

LockstepPlan find_lockstep(const ir::Program& program) {
  const ir::Model& model = program.model;
  const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour);
  if (commands == nullptr || commands->time == ir::Time::Continuous || commands->moves.size() > max_moves)
    return {};
  UniformVariables uniform;
  for (const ir::VarId id : model.variables_of(ir::Role::Declared)) {
    if (index(id) < program.state_size && model[id].type != ir::Type::Real && !model[id].is_array_element)
      uniform.insert(id);
  }
  for (const ir::VarId id : program.history_variables()) uniform.erase(id);
  while (!uniform.empty()) {
    const UniformityCheck check(model, *commands, uniform);
    if (check.refuted().empty())
      return check.cases().size() > max_cases ? LockstepPlan{}
                                              : LockstepPlan{{uniform.begin(), uniform.end()}, check.cases()};
    for (const ir::VarId id : check.refuted()) uniform.erase(id);
  }
  return {};
}

}  // namespace assay::jit
