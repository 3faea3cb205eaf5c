#include "kernel/ir/model.h"

#include <fmt/format.h>

#include "kernel/support/match.h"

namespace assay::ir {
namespace {

std::vector<ExprId> enabling_conditions(Model& model, const std::vector<MoveId>& moves) {
  std::vector<ExprId> conditions;
  conditions.reserve(moves.size());
  for (const MoveId move : moves) conditions.push_back(enabling_condition(model, move));
  return conditions;
}

}  // namespace

std::string Variable::format_value(Value value) const {
  if (enumerators && range.contains(value)) return enumerators->at(static_cast<std::size_t>(value));
  return is_single_precision && std::isfinite(value) ? fmt::format("{}", static_cast<float>(value))
                                                     : to_string(type, value);
}

double Period::periods_in(double time) const {
  const double count = time * denominator / numerator;
  return std::abs(count - std::round(count)) <= 1e-12 * count ? std::round(count) : count;
}

VarId Model::add(Variable variable) {
  variables.push_back(std::move(variable));
  return static_cast<VarId>(variables.size() - 1);
}

MoveId Model::add(Move move) {
  moves.push_back(std::move(move));
  return static_cast<MoveId>(moves.size() - 1);
}

ProcedureId Model::add(Procedure procedure) {
  procedures.push_back(std::move(procedure));
  return static_cast<ProcedureId>(procedures.size() - 1);
}

Array Model::add_array(Variable element, std::uint32_t size) {
  const Array array{static_cast<VarId>(variables.size()), size};
  element.is_array_element = true;
  variables.insert(variables.end(), size, element);
  return array;
}

ExprId Model::read(const Element& element) {
  const Variable& first = (*this)[element.array.first];
  return expressions.element(element, first.type, first.range);
}

State Model::initial_state() const {
  State state;
  state.reserve(variables.size());
  for (const Variable& variable : variables) state.push_back(variable.initial);
  return state;
}

std::vector<VarId> Model::variables_of(Role role) const {
  std::vector<VarId> found;
  for (std::uint32_t i = 0; i < variables.size(); ++i) {
    if (variables[i].role == role) found.push_back(VarId{i});
  }
  return found;
}

std::string Model::describe(StateView state) const {
  std::string text;
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!variables[i].is_declared()) continue;
    if (!text.empty()) text += ", ";
    text += variables[i].name + "=" + variables[i].format_value(state[i]);
  }
  return text;
}

ExprId enabling_condition(Model& model, MoveId move) {
  ExprPool& pool = model.expressions;
  return match(
      model[move], [](const Command& command) { return command.guard; },
      [&](const Choice& choice) { return pool.any_of(enabling_conditions(model, choice.parts)); },
      [&](const Synchronization& synchronization) {
        return pool.all_of(enabling_conditions(model, synchronization.parts));
      });
}

ExprId deadlock_condition(Model& model) {
  return model.expressions.negation(
      model.expressions.any_of(enabling_conditions(model, model.choices.parts)));
}

}  // namespace assay::ir
