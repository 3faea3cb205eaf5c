#include "kernel/frontends/jani/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::jani {
namespace {

using ir::ExprId;
using ir::Type;

constexpr std::size_t max_variables = 250'000;

class NetworkLowering {
 public:
  NetworkLowering(const JsonNode& root, ExpressionLowering& expressions)
      : root_(root), expressions_(expressions), model_(expressions.model()), pool_(model_.expressions) {}

  AutomataNetwork declare() && {
    declare_names(root_, "", expressions_.globals());
    const JsonNode& system = root_["system"];
    if (system.list("elements").empty())
      reject(system.span, "this system has no element, so there is no model");
    index_automata();
    for (const JsonNode* element : system.list("elements")) instantiate(*element);
    for (const AutomatonInstance& instance : instances_) lower_transient_values(instance);
    add_initial_restriction(root_, expressions_.globals());
    for (const AutomatonInstance& instance : instances_)
      add_initial_restriction(*instance.automaton, instance.names);
    return {std::move(instances_), {pool_.all_of(conditions_), free_variables_, error_span_}};
  }

 private:
  void declare_names(const JsonNode& owner, const std::string& prefix, JaniScope& names) {
    for (const JsonNode* function : owner.list("functions")) {
      const JsonNode& name = (*function)["name"];
      if (!names.functions.emplace(name.text(), function).second)
        reject(name.span, fmt::format("there is already a function '{}'", name.text()));
    }
    for (const JsonNode* written : owner.list("variables")) {
      const JsonNode& name = (*written)["name"];
      const JsonNode& type = (*written)["type"];
      const bool is_transient = written->flag("transient");
      const JsonNode* value = is_transient ? &(*written)["initial-value"] : written->find("initial-value");
      std::optional<JaniTerm> initial;
      if (value != nullptr)
        initial =
            expressions_.convert(expressions_.lower(*value, {&names, nullptr, true}), type, value->span);
      const JaniTerm base_value = is_transient
                                      ? expressions_.convert_within_bounds(*initial, type, value->span)
                                      : add_variables(prefix + name.text(), type, initial,
                                                      value != nullptr ? value->span : name.span, names);
      if (!names.variables.emplace(name.text(), expressions_.variables().size()).second)
        reject(name.span, fmt::format("there is already a variable '{}'", name.text()));
      expressions_.variables().push_back({written, is_transient, base_value, base_value});
    }
  }

  /// Adds one IR variable for each scalar. An array gets its length from its initial value.
  JaniTerm add_variables(const std::string& name, const JsonNode& type,
                         const std::optional<JaniTerm>& initial, const Span& span, const JaniScope& names) {
    if (model_.variables.size() >= max_variables)
      reject(span, fmt::format("this is past the limit of {} values in a state", max_variables));
    if (initial && initial->is_array()) {
      JaniTerm array;
      for (const JaniTerm& element : initial->elements)
        array.elements.push_back(add_variables(fmt::format("{}[{}]", name, array.elements.size()),
                                               type["base"], element, span, names));
      return array;
    }
    ir::Variable variable{name, scalar_type(type)};
    const ir::Range range = variable.range = expressions_.range_of(type, names);
    const std::optional<ir::Value> value = initial ? pool_.constant_value(initial->id) : range.low;
    if (!value || !range.contains(*value))
      reject(span, fmt::format("'{}' has no initial value in its range [{}, {}]", name,
                               variable.format_value(range.low), variable.format_value(range.high)));
    if (!initial && variable.type == Type::Real)
      reject(span, "a real without an initial value is not supported");
    variable.initial = *value;
    const ir::VarId id = model_.add(std::move(variable));
    if (!initial) add_free_variable(id, span);
    return {model_.read(id)};
  }

  void index_automata() {
    for (const JsonNode* automaton : root_.list("automata")) {
      const JsonNode& name = (*automaton)["name"];
      if (!automata_.emplace(name.text(), automaton).second)
        reject(name.span, fmt::format("there is already an automaton '{}'", name.text()));
    }
  }

  void instantiate(const JsonNode& element) {
    const JsonNode& wanted = element["automaton"];
    if (!automata_.contains(wanted.text()))
      reject(wanted.span, fmt::format("unknown automaton '{}'", wanted.text()),
             did_you_mean(wanted.text(), keys_of(automata_)));
    const JsonNode& automaton = *automata_.at(wanted.text());
    if (!element.list("input-enable").empty())
      reject(element["input-enable"].span, "input-enable is not supported");
    const auto copies = std::ranges::count(instances_, &automaton, &AutomatonInstance::automaton);
    AutomatonInstance& instance = instances_.emplace_back(
        AutomatonInstance{&automaton,
                          copies == 0 ? wanted.text() : fmt::format("{}_{}", wanted.text(), copies + 1),
                          {&expressions_.globals()}});
    declare_names(automaton, instance.name + ".", instance.names);

    auto names = std::make_shared<std::vector<std::string>>();
    for (const JsonNode* location : automaton.list("locations")) {
      const JsonNode& name = (*location)["name"];
      if (!instance.locations.emplace(name.text(), names->size()).second)
        reject(name.span, fmt::format("there is already a location '{}'", name.text()));
      names->push_back(name.text());
    }
    const std::span initial_locations = automaton.list("initial-locations");
    const Span& written = automaton["initial-locations"].span;
    if (initial_locations.empty()) reject(written, "an automaton needs an initial location");
    const auto start = static_cast<double>(instance.location_index(*initial_locations.front()));
    if (names->size() == 1) return;
    instance.location = model_.add({.name = instance.name + ".location",
                                    .type = Type::Int,
                                    .range = {0, static_cast<double>(names->size() - 1)},
                                    .initial = start,
                                    .enumerators = names});
    if (initial_locations.size() == 1) return;
    add_free_variable(*instance.location, written);
    ExprId& is_in_one = conditions_.emplace_back(pool_.boolean(false));
    for (const JsonNode* location : initial_locations)
      is_in_one = pool_.either(is_in_one, instance.is_at(*location, model_));
  }

  void add_free_variable(ir::VarId id, const Span& span) {
    free_variables_.push_back(id);
    error_span_ = span;
  }

  /// Lowers the values that locations give to transient variables. These expressions are evaluated as at the
  /// start of a transition, so any transient variable that they read has its initial value.
  void lower_transient_values(const AutomatonInstance& instance) {
    const PendingAssignments none;
    for (const JsonNode* location : instance.automaton->list("locations")) {
      std::set<std::string_view> assigned;
      for (const JsonNode* given : location->list("transient-values")) {
        if (const JsonNode& name = (*given)["ref"]; !assigned.insert(name.text()).second)
          reject(name.span, fmt::format("'{}' is set twice at once", name.text()));
        const JsonNode& value = (*given)["value"];
        JaniVariable& variable =
            expressions_.variables()[expressions_.variable((*given)["ref"], instance.names)];
        if (!variable.is_transient)
          reject((*given)["ref"].span, "a location gives values only to transient variables");
        const JaniTerm term = expressions_.convert_within_bounds(
            expressions_.lower(value, {&instance.names, &none}), (*variable.syntax)["type"], value.span);
        variable.state_value = expressions_.select_term(instance.is_at((*location)["name"], model_), term,
                                                        variable.state_value, value.span);
      }
    }
  }

  void add_initial_restriction(const JsonNode& owner, const JaniScope& names) {
    const JsonNode* restriction = owner.find("restrict-initial");
    if (restriction == nullptr) return;
    conditions_.push_back(expressions_.lower((*restriction)["exp"], Type::Bool, {&names}));
    if (pool_.constant_value(conditions_.back()) != 1) error_span_ = restriction->span;
  }

  const JsonNode& root_;
  ExpressionLowering& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  std::map<std::string_view, const JsonNode*> automata_;
  std::deque<AutomatonInstance> instances_;
  std::vector<ir::VarId> free_variables_;  // The variables that have no single initial value.
  std::vector<ExprId> conditions_;
  Span error_span_;
};

}  // namespace

std::uint32_t AutomatonInstance::location_index(const JsonNode& location_name) const {
  if (!locations.contains(location_name.text()))
    reject(location_name.span, fmt::format("unknown location '{}'", location_name.text()),
           did_you_mean(location_name.text(), keys_of(locations)));
  return locations.at(location_name.text());
}

ExprId AutomatonInstance::is_at(const JsonNode& location_name, ir::Model& model) const {
  ir::ExprPool& pool = model.expressions;
  const ExprId number = pool.constant(Type::Int, location_index(location_name));
  return location ? pool.binary(ir::BinaryOp::Equal, model.read(*location), number) : pool.boolean(true);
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

AutomataNetwork declare_network(const JsonNode& root, ExpressionLowering& expressions) {
  return NetworkLowering(root, expressions).declare();
}

}  // namespace assay::jani
