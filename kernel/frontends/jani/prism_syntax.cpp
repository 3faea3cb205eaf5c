#include "kernel/frontends/jani/prism_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/frontends/prism/parse.h"
#include "kernel/frontends/prism/parsed_property.h"
#include "kernel/frontends/prism/query_lowering.h"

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

ir::ExprId is_initial_state(ir::Model& model, const frontends::InitialCondition& initial_condition) {
  ir::ExprPool& pool = model.expressions;
  std::vector<ir::ExprId> conditions;
  for (const ir::VarId id : model.variables_of(ir::Role::Declared)) {
    if (!std::ranges::binary_search(initial_condition.free_variables, id))
      conditions.push_back(
          pool.binary(ir::BinaryOp::Equal, model.read(id), pool.constant(model[id].type, model[id].initial)));
  }
  conditions.push_back(initial_condition.condition);
  return pool.all_of(conditions);
}

}  // namespace

std::vector<prism::ast::Query> parse_prism_queries(const Span& text, bool is_exhaustive) {
  const prism::ast::Properties parsed = prism::parse_properties(text);
  const auto& [constants, formulas, labels] = parsed.declarations;
  if (!constants.empty() || !formulas.empty() || !labels.empty())
    reject(text, "a property of a JANI model cannot declare names");
  std::vector<prism::ast::Query> queries;
  for (const prism::ast::Property& property : parsed.properties) {
    prism::ParsedPrismProperty resolved = prism::resolve_property(property, {}, is_exhaustive);
    if (resolved.filter || (!is_exhaustive && resolved.body.kind != syntax::Expression::Kind::Query))
      reject(property.body.span,
             "for a JANI model, a filter or an expression over queries must be in the model's file");
    queries.push_back(std::move(resolved.queries.front()));
    queries.back().span = property.body.span;
  }
  return queries;
}

logic::Query lower_prism_query(const prism::ast::Query& query, const JsonNode& root,
                               const AutomataNetwork& network, ExpressionLowering& expressions) {
  ir::Model& model = expressions.model();
  prism::PrismScope scope(model, names_of(root, network, expressions));
  scope.define_label("init", is_initial_state(model, network.initial_condition));
  scope.define_label("deadlock", deadlock_condition(model.expressions, model.commands()));
  return prism::lower_query(query, {}, scope, model);
}

ir::ExprId lower_importance(const syntax::Expression& importance, const JsonNode& root,
                            const AutomataNetwork& network, ExpressionLowering& expressions) {
  return prism::PrismScope(expressions.model(), names_of(root, network, expressions))
      .lower(importance, ir::Type::Real, prism::property_context);
}

}  // namespace assay::jani
