#include "kernel/frontends/jani/prism_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/frontends/jani/query_lowering.h"
#include "kernel/frontends/prism/parse.h"

namespace assay::jani {
namespace {

void add_term(const std::string& name, const JaniTerm& term, prism::ForeignNames& names) {
  if (!term.is_array()) names.try_emplace(name, [id = term.id] { return id; });
  for (std::size_t i = 0; i < term.elements.size(); ++i)
    add_term(fmt::format("{}[{}]", name, i), term.elements[i], names);
}

void add_locations(const AutomatonInstance& instance, ir::Model& model, prism::ForeignNames& names) {
  names.try_emplace(instance.name + ".location", [&instance, &model] {
    return instance.location ? model.read(*instance.location) : model.expressions.integer(0);
  });
  for (const JsonNode* location : instance.automaton->list("locations")) {
    const JsonNode& name = (*location)["name"];
    names.try_emplace(instance.name + "." + name.text(),
                      [&instance, &model, &name] { return instance.is_at(name, model); });
  }
}

/// A name keeps its first meaning. A local variable needs no prefix if no other automaton has one of its
/// name.
prism::ForeignNames names_of(const JsonNode& root, const AutomataNetwork& network,
                             ExpressionLowering& expressions) {
  prism::ForeignNames names;
  const auto value_of = [&](std::size_t variable) { return expressions.variables()[variable].state_value; };
  for (const auto& [name, variable] : expressions.globals().variables)
    add_term(std::string(name), value_of(variable), names);
  for (const JsonNode* constant : root.list("constants")) {
    names.try_emplace((*constant)["name"].text(), [constant, &expressions] {
      scalar_type((*constant)["type"]);  // This refuses an array.
      return expressions.lower_constant(*constant).id;
    });
  }
  std::map<std::string_view, int> owners;
  for (const AutomatonInstance& instance : network.instances) {
    for (const auto& [name, variable] : instance.names.variables) ++owners[name];
  }
  for (const AutomatonInstance& instance : network.instances) {
    for (const auto& [name, variable] : instance.names.variables) {
      add_term(fmt::format("{}.{}", instance.name, name), value_of(variable), names);
      if (owners[name] == 1) add_term(std::string(name), value_of(variable), names);
    }
    add_locations(instance, expressions.model(), names);
  }
  return names;
}

prism::PrismScope scope_of(const JsonNode& root, const AutomataNetwork& network,
                           ExpressionLowering& expressions) {
  ir::Model& model = expressions.model();
  prism::PrismScope scope(model, names_of(root, network, expressions));
  scope.define_label("init", is_initial_state(model, network.initial_condition));
  scope.define_label("deadlock", deadlock_condition(model.expressions, model.commands()));
  return scope;
}

/// Each global transient number is a reward structure.
std::vector<prism::RewardStructure> reward_structures(const JsonNode& root, ExpressionLowering& expressions) {
  std::vector<prism::RewardStructure> structures;
  for (const JsonNode* declared : root.list("variables")) {
    const std::string& name = (*declared)["name"].text();
    const JaniVariable& variable = expressions.variables()[expressions.globals().variables.at(name)];
    if (variable.is_transient && !variable.base_value.is_array() &&
        scalar_type((*declared)["type"]) != ir::Type::Bool)
      structures.push_back({name, rewards_of(variable, expressions)});
  }
  return structures;
}

}  // namespace

std::vector<prism::ast::Property> parse_prism_properties(const Span& text) {
  prism::ast::Properties parsed = prism::parse_properties(text);
  const auto& [constants, formulas, labels] = parsed.declarations;
  if (!constants.empty() || !formulas.empty() || !labels.empty())
    reject(text, "a property of a JANI model cannot declare names");
  return std::move(parsed.properties);
}

void add_reward_names(const prism::ChosenProperty& property, const JsonNode& root,
                      std::set<std::string_view>& names) {
  const auto add = [&](const syntax::Expression* structure) {
    for (const JsonNode* variable : root.list("variables")) {
      const std::string& name = (*variable)["name"].text();
      const bool is_named = structure != nullptr && structure->kind == syntax::Expression::Kind::Quoted;
      if (variable->flag("transient") && (!is_named || structure->tokens.front().text() == name))
        names.insert(name);
    }
  };
  for (const prism::ast::Query* query : property.queries()) {
    if (query->operator_token.text().starts_with('R') && query->kind != prism::ast::Query::Kind::Probability)
      add(query->reward_structure ? &*query->reward_structure : nullptr);
    for_each_subexpression(query->operand, [&](const syntax::Expression& part) {
      if (part.kind == syntax::Expression::Kind::List) add(&part.operands.front());
    });
  }
}

logic::Query lower_prism_query(const prism::ChosenProperty& property, std::size_t index, const JsonNode& root,
                               const AutomataNetwork& network, ExpressionLowering& expressions) {
  prism::PrismScope scope = scope_of(root, network, expressions);
  return property.lower(index, {expressions.model(), scope, reward_structures(root, expressions)});
}

void lower_prism_compound(const prism::ChosenProperty& property, frontends::CompoundExpression& compound,
                          const JsonNode& root, const AutomataNetwork& network,
                          ExpressionLowering& expressions) {
  prism::PrismScope scope = scope_of(root, network, expressions);
  property.lower_compound(compound, scope);
}

ir::ExprId lower_importance(const syntax::Expression& importance, const JsonNode& root,
                            const AutomataNetwork& network, ExpressionLowering& expressions) {
  return prism::PrismScope(expressions.model(), names_of(root, network, expressions))
      .lower(importance, ir::Type::Real, prism::property_context);
}

}  // namespace assay::jani
