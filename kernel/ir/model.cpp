#include "kernel/ir/model.h"

#include <fmt/format.h>

#include "kernel/ir/enabling_rule.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::ir {
namespace {

template <class Kind>
auto& behaviour_as(auto& behaviour) {
  auto* kind = std::get_if<Kind>(&behaviour);
  ensure(kind != nullptr, "a pass was given a kind of model that it does not handle");
  return *kind;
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

GuardedCommands& Model::commands() { return behaviour_as<GuardedCommands>(behaviour); }
const GuardedCommands& Model::commands() const { return behaviour_as<GuardedCommands>(behaviour); }
Script& Model::script() { return behaviour_as<Script>(behaviour); }
const Script& Model::script() const { return behaviour_as<Script>(behaviour); }

Time Model::time() const {
  return match(
      behaviour, [](const GuardedCommands& kind) { return kind.time; },
      [](const Script&) { return Time::Discrete; });
}

std::optional<Period> Model::tick() const {
  return match(
      behaviour, [](const GuardedCommands&) { return std::optional<Period>(); },
      [](const Script& kind) { return std::optional(kind.tick); });
}

std::optional<VarId> Model::fault() const {
  return match(
      behaviour, [](const GuardedCommands&) { return std::optional<VarId>(); },
      [](const Script& kind) { return std::optional(kind.fault); });
}

bool Model::can_halt() const {
  return match(behaviour, [](const GuardedCommands&) { return true; }, [](const Script&) { return false; });
}

bool Model::has_adaptive_integration() const {
  return match(
      behaviour, [](const GuardedCommands&) { return false; },
      [](const Script& kind) { return kind.has_adaptive_integration; });
}

std::span<const std::string> Model::actions() const {
  static const std::vector<std::string> only_silent{""};
  return match(
      behaviour, [](const GuardedCommands& kind) { return std::span(kind.actions); },
      [](const Script&) { return std::span(only_silent); });
}

VarId Model::add(Variable variable) {
  variables.push_back(std::move(variable));
  return static_cast<VarId>(variables.size() - 1);
}

MoveId GuardedCommands::add(Move move) {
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

ExprId enabling_condition(ExprPool& pool, const GuardedCommands& commands, MoveId move) {
  return enabled_by_parts(pool, commands[move],
                          [&](MoveId part) { return enabling_condition(pool, commands, part); });
}

ExprId deadlock_condition(ExprPool& pool, const GuardedCommands& commands) {
  return pool.negation(enabled_by_parts(
      pool, commands.choices, [&](MoveId option) { return enabling_condition(pool, commands, option); }));
}

void require_one_initial_state(const std::vector<State>& initial_states) {
  if (!initial_states.empty())
    reject("a model with several initial states cannot be sampled, since they have no probabilities");
}

}  // namespace assay::ir
