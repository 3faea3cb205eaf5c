#include "kernel/jit/lockstep.h"

#include <algorithm>
#include <set>

#include "kernel/base/match.h"
#include "kernel/ir/range_test.h"

namespace assay::jit {
namespace {

using Facts = std::map<ir::ExprId, bool>;
using Variables = std::set<ir::VarId>;

constexpr std::size_t most_stages = 48, most_moves = 512;

bool is_of(const Variables& variables, const ir::ExprPool& pool, ir::ExprId id) {
  return std::ranges::all_of(pool.variables_read({id}),
                             [&](ir::VarId read) { return variables.contains(read); });
}

/// Tests the hypothesis that a set of variables is uniform, and collects the variables that refute it.
/// `find_lockstep` removes those and tries again, until it reaches a fixed point.
class Trial {
 public:
  Trial(const ir::Model& model, const Variables& common)
      : model_(model), common_(common), questions_(model.moves.size()) {
    for (std::size_t i = 0; i < model.moves.size(); ++i) {
      const auto* command = std::get_if<ir::Command>(&model.moves[i]);
      if (command == nullptr) continue;
      questions_[i] = conjuncts_of(model.expressions, command->guard);
      std::erase_if(questions_[i], [&](ir::ExprId id) {
        return model.expressions[id].range.may_fail || !is_of(common, model.expressions, id);
      });
      for (const ir::Branch& branch : command->branches) {
        for (const auto& [variable, value, span] : branch.update) {
          if (common.contains(variable) && !is_of(common, model.expressions, value))
            refuted_.insert(variable);
        }
      }
      update_by(*command);  // The branches of single commands already refute most hypotheses.
    }
    if (refuted_.empty()) divide({});
  }

  const Variables& refuted() const { return refuted_; }
  const std::vector<Lockstep::Stage>& stages() const { return stages_; }

 private:
  using Update = std::map<ir::VarId, ir::ExprId>;

  /// Splits on one undecided conjunct after another, until the facts decide the uniform part of every guard.
  void divide(const Facts& facts) {
    if (stages_.size() > most_stages || confinement_by(facts, model_).is_empty()) return;
    if (const std::optional<ir::ExprId> question = open_question(facts)) {
      for (const bool answer : {true, false}) {
        Facts more = facts;
        more[*question] = answer;
        divide(more);
      }
      return;
    }
    Lockstep::Stage& stage = stages_.emplace_back(Lockstep::Stage{facts, without_consequences(facts)});
    for (const auto& [variable, value] : update_by(model_.options, facts).value_or(Update{}))
      stage.update.push_back({variable, value});
    for (const ir::MoveId option : model_.options.parts) stage.options += update_by(option, facts) ? 1 : 0;
  }

  bool is_ruled_out(std::size_t command, const Facts& facts) const {
    return std::ranges::any_of(questions_[command],
                               [&](ir::ExprId id) { return facts.contains(id) && !facts.at(id); });
  }

  std::optional<ir::ExprId> open_question(const Facts& facts) const {
    for (std::size_t command = 0; command < questions_.size(); ++command) {
      if (is_ruled_out(command, facts)) continue;
      for (const ir::ExprId question : questions_[command]) {
        if (!facts.contains(question)) return question;
      }
    }
    return std::nullopt;
  }

  Facts without_consequences(const Facts& facts) const {
    Facts needed = facts;
    for (const auto& [condition, holds] : facts) {
      needed.erase(condition);
      ir::Confinement otherwise = confinement_by(needed, model_);
      otherwise.assume(condition, !holds);
      if (!otherwise.is_empty()) needed[condition] = holds;
    }
    return needed;
  }

  // These functions return the update of the uniform variables, or nullopt if the facts disable the move. A
  // variable whose update depends on a random choice is refuted.

  std::optional<Update> update_by(ir::MoveId move, const Facts& facts) {
    return match(
        model_[move],
        [&](const ir::Command& command) {
          return is_ruled_out(index(move), facts) ? std::nullopt : update_by(command);
        },
        [&](const ir::OneOf& one) { return update_by(one, facts); },
        [&](const ir::AllOf& all) -> std::optional<Update> {
          Update whole;
          for (const ir::MoveId part : all.parts) {
            std::optional<Update> of_part = update_by(part, facts);
            if (!of_part) return std::nullopt;
            whole.merge(*of_part);
          }
          return whole;
        });
  }

  std::optional<Update> update_by(const ir::OneOf& one, const Facts& facts) {
    std::optional<Update> agreed;
    for (const ir::MoveId part : one.parts) {
      if (const std::optional<Update> update = update_by(part, facts)) reconcile(agreed, *update);
    }
    return agreed;
  }

  std::optional<Update> update_by(const ir::Command& command) {
    std::optional<Update> agreed;
    for (const ir::Branch& branch : command.branches) {
      Update update;
      for (const auto& [variable, value, span] : branch.update) {
        if (common_.contains(variable)) update[variable] = value;
      }
      reconcile(agreed, update);
    }
    return agreed;
  }

  void reconcile(std::optional<Update>& agreed, const Update& update) {
    if (!agreed) agreed = update;
    std::vector<std::pair<ir::VarId, ir::ExprId>> differences;
    std::ranges::set_symmetric_difference(*agreed, update, std::back_inserter(differences));
    for (const auto& [variable, value] : differences) refuted_.insert(variable);
  }

  const ir::Model& model_;
  const Variables& common_;
  std::vector<std::vector<ir::ExprId>>
      questions_;  // For each move, its guard's conjuncts that read only uniform variables.
  Variables refuted_;
  std::vector<Lockstep::Stage> stages_;
};

}  // namespace

ir::Confinement confinement_by(const Facts& facts, const ir::Model& model) {
  ir::Confinement known(model);
  // The second round lets each fact use the bounds from all the others.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [condition, holds] : facts) known.assume(condition, holds);
  }
  return known;
}

Lockstep find_lockstep(const ir::Program& program) {
  const ir::Model& model = program.model;
  if (model.script || model.time == ir::Time::Continuous || model.moves.size() > most_moves) return {};
  Variables common;
  for (const ir::VarId id : model.variables_of(ir::Role::Declared)) {
    if (index(id) < program.state_size && model[id].type != ir::Type::Real && !model[id].is_element)
      common.insert(id);
  }
  for (const ir::VarId id : program.remembered()) common.erase(id);
  while (!common.empty()) {
    const Trial trial(model, common);
    if (trial.refuted().empty())
      return trial.stages().size() > most_stages ? Lockstep{}
                                                 : Lockstep{{common.begin(), common.end()}, trial.stages()};
    for (const ir::VarId id : trial.refuted()) common.erase(id);
  }
  return {};
}

}  // namespace assay::jit
