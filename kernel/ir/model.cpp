#include "kernel/ir/model.h"

#include "kernel/base/match.h"

namespace assay::ir {
namespace {

std::vector<ExprId> enabling_conditions(Model& model, const std::vector<MoveId>& moves) {
  ExprPool& pool = model.expressions;
  std::vector<ExprId> conditions;
  conditions.reserve(moves.size());
  for (const MoveId id : moves) {
    conditions.push_back(match(
        model[id], [](const Command& command) { return command.guard; },
        [&](const OneOf& one) { return pool.any_of(enabling_conditions(model, one.parts)); },
        [&](const AllOf& all) { return pool.all_of(enabling_conditions(model, all.parts)); }));
  }
  return conditions;
}

}  // namespace

VarId Model::add(Variable variable) {
  variables.push_back(std::move(variable));
  return static_cast<VarId>(variables.size() - 1);
}

MoveId Model::add(Move move) {
  moves.push_back(std::move(move));
  return static_cast<MoveId>(moves.size() - 1);
}

State Model::initial_state() const {
  State state;
  state.reserve(variables.size());
  for (const Variable& variable : variables) state.push_back(variable.initial);
  return state;
}

std::string Model::describe(StateView state) const {
  std::string text;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (i > 0) text += ", ";
    text += variables[i].name + "=" + to_string(variables[i].type, state[i]);
  }
  return text;
}

ExprId deadlock_condition(Model& model) {
  return model.expressions.negation(
      model.expressions.any_of(enabling_conditions(model, model.options.parts)));
}

}  // namespace assay::ir
