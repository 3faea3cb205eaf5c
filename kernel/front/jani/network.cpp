#include "kernel/front/jani/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"

namespace assay::jani {
namespace {

using ir::ExprId;
using ir::Type;

constexpr std::size_t max_variables = 250'000;

class NetworkReader {
 public:
  NetworkReader(const Node& root, Expressions& expressions)
      : root_(root), expressions_(expressions), model_(expressions.model()), pool_(model_.expressions) {}

  Network declare() && {
    declare_names(root_, "", expressions_.globals());
    const Node& system = root_["system"];
    if (system.list("elements").empty())
      reject(system.span, "this system has no element, so there is no model");
    index_automata();
    for (const Node* element : system.list("elements")) instantiate(*element);
    for (const Instance& instance : instances_) give_transient_values(instance);
    restrict_by(root_, expressions_.globals());
    for (const Instance& instance : instances_) restrict_by(*instance.automaton, instance.names);
    return {std::move(instances_), {pool_.all_of(conditions_), open_, blamed_}};
  }

 private:
  void declare_names(const Node& owner, const std::string& prefix, Names& names) {
    for (const Node* function : owner.list("functions")) {
      const Node& name = (*function)["name"];
      if (!names.functions.emplace(name.text(), function).second)
        reject(name.span, fmt::format("there is already a function '{}'", name.text()));
    }
    for (const Node* written : owner.list("variables")) {
      const Node& name = (*written)["name"];
      const Node& type = (*written)["type"];
      const bool is_transient = written->flag("transient");
      const Node* value = is_transient ? &(*written)["initial-value"] : written->find("initial-value");
      std::optional<Term> initial;
      if (value != nullptr)
        initial =
            expressions_.convert(expressions_.lower(*value, {&names, nullptr, true}), type, value->span);
      const Term usual = is_transient ? *initial
                                      : add_variables(prefix + name.text(), type, initial,
                                                      value != nullptr ? value->span : name.span, names);
      if (!names.variables.emplace(name.text(), expressions_.variables().size()).second)
        reject(name.span, fmt::format("there is already a variable '{}'", name.text()));
      expressions_.variables().push_back({written, is_transient, usual, usual});
    }
  }

  /// Adds one IR variable for each scalar. An array gets its length from its initial value.
  Term add_variables(const std::string& name, const Node& type, const std::optional<Term>& initial,
                     const Span& span, const Names& names) {
    if (model_.variables.size() >= max_variables)
      reject(span, fmt::format("this is past the limit of {} values in a state", max_variables));
    if (initial && initial->is_array()) {
      Term array;
      for (const Term& element : initial->elements)
        array.elements.push_back(add_variables(fmt::format("{}[{}]", name, array.elements.size()),
                                               type["base"], element, span, names));
      return array;
    }
    ir::Variable variable{name, scalar_type(type)};
    const ir::Range range = variable.range = expressions_.range_of(type, names);
    const std::optional<ir::Value> value = initial ? pool_.constant_value(initial->id) : range.low;
    if (!value || !range.contains(*value))
      reject(span, fmt::format("'{}' has no initial value in its range [{}, {}]", name,
                               variable.spell(range.low), variable.spell(range.high)));
    if (!initial && variable.type == Type::Real)
      reject(span, "a real without an initial value is not supported");
    variable.initial = *value;
    const ir::VarId id = model_.add(std::move(variable));
    if (!initial) leave_open(id, span);
    return {model_.read(id)};
  }

  void index_automata() {
    for (const Node* automaton : root_.list("automata")) {
      const Node& name = (*automaton)["name"];
      if (!automata_.emplace(name.text(), automaton).second)
        reject(name.span, fmt::format("there is already an automaton '{}'", name.text()));
    }
  }

  void instantiate(const Node& element) {
    const Node& wanted = element["automaton"];
    if (!automata_.contains(wanted.text()))
      reject(wanted.span, fmt::format("unknown automaton '{}'", wanted.text()),
             did_you_mean(wanted.text(), keys_of(automata_)));
    const Node& automaton = *automata_.at(wanted.text());
    if (!element.list("input-enable").empty())
      reject(element["input-enable"].span, "input-enable is not supported");
    const auto copies = std::ranges::count(instances_, &automaton, &Instance::automaton);
    Instance& instance = instances_.emplace_back(
        Instance{&automaton,
                 copies == 0 ? wanted.text() : fmt::format("{}_{}", wanted.text(), copies + 1),
                 {&expressions_.globals()}});
    declare_names(automaton, instance.name + ".", instance.names);

    auto names = std::make_shared<std::vector<std::string>>();
    for (const Node* location : automaton.list("locations")) {
      const Node& name = (*location)["name"];
      if (!instance.locations.emplace(name.text(), names->size()).second)
        reject(name.span, fmt::format("there is already a location '{}'", name.text()));
      names->push_back(name.text());
    }
    const std::span starts = automaton.list("initial-locations");
    const Span& written = automaton["initial-locations"].span;
    if (starts.empty()) reject(written, "an automaton needs an initial location");
    const auto start = static_cast<double>(instance.number_of(*starts.front()));
    if (names->size() == 1) return;
    instance.location = model_.add({.name = instance.name + ".location",
                                    .type = Type::Int,
                                    .range = {0, static_cast<double>(names->size() - 1)},
                                    .initial = start,
                                    .enumerators = names});
    if (starts.size() == 1) return;
    leave_open(*instance.location, written);
    ExprId& is_in_one = conditions_.emplace_back(pool_.boolean(false));
    for (const Node* location : starts)
      is_in_one = pool_.either(is_in_one, instance.is_at(*location, model_));
  }

  void leave_open(ir::VarId id, const Span& span) {
    open_.push_back(id);
    blamed_ = span;
  }

  /// Lowers the values that locations give to transient variables. These expressions are evaluated as at the
  /// start of a transition, so any transient variable that they read has its initial value.
  void give_transient_values(const Instance& instance) {
    const Changes none;
    for (const Node* location : instance.automaton->list("locations")) {
      std::set<std::string_view> assigned;
      for (const Node* given : location->list("transient-values")) {
        if (const Node& name = (*given)["ref"]; !assigned.insert(name.text()).second)
          reject(name.span, fmt::format("'{}' is set twice at once", name.text()));
        const Node& value = (*given)["value"];
        Variable& variable = expressions_.variables()[expressions_.variable((*given)["ref"], instance.names)];
        if (!variable.is_transient)
          reject((*given)["ref"].span, "a location gives values only to transient variables");
        const Term term = expressions_.convert(expressions_.lower(value, {&instance.names, &none}),
                                               (*variable.syntax)["type"], value.span);
        variable.in_state = expressions_.choose(instance.is_at((*location)["name"], model_), term,
                                                variable.in_state, value.span);
      }
    }
  }

  void restrict_by(const Node& owner, const Names& names) {
    const Node* restriction = owner.find("restrict-initial");
    if (restriction == nullptr) return;
    conditions_.push_back(expressions_.lower((*restriction)["exp"], Type::Bool, {&names}));
    if (pool_.constant_value(conditions_.back()) != 1) blamed_ = restriction->span;
  }

  const Node& root_;
  Expressions& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  std::map<std::string_view, const Node*> automata_;
  std::deque<Instance> instances_;
  std::vector<ir::VarId> open_;  // The variables that have no single initial value.
  std::vector<ExprId> conditions_;
  Span blamed_;
};

}  // namespace

std::uint32_t Instance::number_of(const Node& place) const {
  if (!locations.contains(place.text()))
    reject(place.span, fmt::format("unknown location '{}'", place.text()),
           did_you_mean(place.text(), keys_of(locations)));
  return locations.at(place.text());
}

ExprId Instance::is_at(const Node& place, ir::Model& model) const {
  ir::ExprPool& pool = model.expressions;
  const ExprId number = pool.constant(Type::Int, number_of(place));
  return location ? pool.binary(ir::BinaryOp::Equal, model.read(*location), number) : pool.boolean(true);
}

Network declare_network(const Node& root, Expressions& expressions) {
  return NetworkReader(root, expressions).declare();
}

}  // namespace assay::jani
