#include "kernel/frontends/jani/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/probability_sums.h"
#include "kernel/support/diagnostic.h"

// If the edges of a synchronisation vector are independent, the vector becomes an ir::Synchronization, whose
// size is the sum of its parts. If they use several assignment indices, may write the same variable, or have
// rates in a Markov automaton, each combination of edges becomes a separate command.

namespace assay::jani {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;

constexpr double max_combinations = 100'000;

/// An edge, a destination or an assignment, and the automaton instance that it belongs to.
struct InstanceNode {
  const AutomatonInstance* instance;
  const JsonNode* node;
};
using InstanceNodes = std::vector<InstanceNode>;

/// Calls `visit` with each element of the Cartesian product of the lists, and deducts these from `budget`.
template <class T>
void for_each_combination(const std::vector<std::vector<T>>& lists, const Span& span, double& budget,
                          const auto& visit) {
  double count = 1;
  for (const std::vector<T>& list : lists) count *= static_cast<double>(list.size());
  if (count > 1) budget -= count;
  if (budget < 0)
    reject(span, fmt::format("written out, the synchronisations are past the limit of {} combinations",
                             max_combinations));
  for (std::size_t number = 0; number < static_cast<std::size_t>(count); ++number) {
    std::vector<T> picked;
    picked.reserve(lists.size());
    for (std::size_t rest = number; const std::vector<T>& list : lists) {
      picked.push_back(list[rest % list.size()]);
      rest /= list.size();
    }
    visit(picked);
  }
}

double assignment_index(const JsonNode& assignment) {
  const JsonNode* order = assignment.find("index");
  if (order != nullptr && order->kind != JsonNode::Kind::Integer)
    reject(order->span, "expected a whole number");
  return order != nullptr ? order->number : 0;
}

/// Returns the name `x` in a target such as `x[i][j]`.
const JsonNode& target_variable_name(const JsonNode& target) {
  const JsonNode* name = &target;
  while (name->op() == "aa") name = &(*name)["exp"];
  return *name;
}

/// Gives a row of a ragged array, which has been padded to the longest one, the lengths of `shape` again.
JaniTerm cut_to(JaniTerm row, const JaniTerm& shape) {
  row.elements.resize(std::min(row.elements.size(), shape.elements.size()));
  row.length = shape.length;
  for (std::size_t i = 0; i < row.elements.size(); ++i)
    row.elements[i] = cut_to(std::move(row.elements[i]), shape.elements[i]);
  return row;
}

class MoveLowering {
 public:
  MoveLowering(const std::deque<AutomatonInstance>& instances, const MoveOptions& options,
               ExpressionLowering& expressions)
      : instances_(instances),
        options_(options),
        expressions_(expressions),
        model_(expressions.model()),
        pool_(model_.expressions),
        commands_(model_.commands()) {}

  void lower(const JsonNode& root) {
    for (const AutomatonInstance& instance : instances_) {
      const InstanceNodes edges = edges_of(instance, nullptr);
      require_rate({edges});
      for (const InstanceNode& edge : edges) add_single_command({edge}, "");
    }
    for (const JsonNode* sync : root["system"].list("syncs")) {
      const std::span actions = sync->list("synchronise");
      if (actions.size() != instances_.size())
        reject(sync->span, "a synchronisation has one entry for each element of the system");
      std::vector<InstanceNodes> lists;
      for (std::size_t i = 0; i < actions.size(); ++i) {
        if (actions[i]->kind != JsonNode::Kind::Null) lists.push_back(edges_of(instances_[i], actions[i]));
      }
      if (lists.empty()) reject(sync->span, "nothing takes part in this synchronisation");
      const JsonNode* result = sync->find("result");
      synchronise(lists, result != nullptr ? result->text() : "", sync->span);
    }
    std::ranges::copy(probabilistic_moves_, std::back_inserter(nondeterministic_moves_));
    for (const auto& [move, action] : nondeterministic_moves_) {
      commands_.choices.parts.push_back(move);
      commands_.choice_actions.push_back(action);
    }
    commands_.nondeterministic_choices = nondeterministic_moves_.size() - probabilistic_moves_.size();
    if (options_.instrumented == nullptr) return;
    for (const AutomatonInstance& instance : instances_) record_module(instance);
  }

 private:
  using LabelledMoves = std::vector<std::pair<ir::MoveId, ir::ActionId>>;

  static bool is_rated(const InstanceNode& edge) { return edge.node->find("rate") != nullptr; }
  static bool has_rate(const InstanceNodes& edges) { return std::ranges::any_of(edges, is_rated); }

  /// In a CTMC, an edge may leave the rate to the edges that it synchronises with, but one of them must give
  /// it.
  void require_rate(const std::vector<InstanceNodes>& lists) const {
    if (commands_.time != ir::Time::Continuous || options_.has_nondeterminism) return;
    if (std::ranges::any_of(lists,
                            [](const InstanceNodes& edges) { return std::ranges::all_of(edges, is_rated); }))
      return;
    reject(std::ranges::find_if_not(lists.front(), is_rated)->node->span, "this edge of a CTMC has no rate",
           "for an edge that takes no time, make the model a Markov automaton");
  }

  InstanceNodes edges_of(const AutomatonInstance& instance, const JsonNode* action) {
    const auto name_of = [](const JsonNode* node) {
      return node != nullptr ? std::optional<std::string_view>(node->text()) : std::nullopt;
    };
    const auto [by_action, is_new] = edges_by_action_.try_emplace(&instance);
    if (is_new) {
      for (const JsonNode* edge : instance.automaton->list("edges"))
        by_action->second[name_of(edge->find("action"))].push_back({&instance, edge});
    }
    return by_action->second[name_of(action)];
  }

  bool may_interfere(const std::vector<InstanceNodes>& lists) const {
    std::map<std::size_t, const AutomatonInstance*> writers;
    std::set<double> orders;
    for (const InstanceNodes& edges : lists) {
      for (const auto& [instance, edge] : edges) {
        for (const JsonNode* destination : edge->list("destinations")) {
          for (const JsonNode* assignment : destination->list("assignments")) {
            orders.insert(assignment_index(*assignment));
            if (writers
                    .emplace(
                        expressions_.variable(target_variable_name((*assignment)["ref"]), instance->names),
                        instance)
                    .first->second != instance)
              return true;
          }
        }
      }
    }
    return orders.size() > 1;
  }

  void synchronise(const std::vector<InstanceNodes>& lists, const std::string& action, const Span& span) {
    require_rate(lists);
    if (lists.size() == 1 || may_interfere(lists) ||
        (options_.has_nondeterminism && std::ranges::any_of(lists, has_rate))) {
      for_each_combination(lists, span, budget_,
                           [&](const InstanceNodes& edges) { add_single_command(edges, action); });
      return;
    }
    if (std::ranges::any_of(lists, std::ranges::empty)) return;
    ir::Synchronization synchronization;
    for (const InstanceNodes& edges : lists) {
      ir::Choice choice;
      for (const InstanceNode& edge : edges) choice.parts.push_back(add_command({edge}));
      synchronization.parts.push_back(choice.parts.size() == 1 ? choice.parts.front()
                                                               : commands_.add(std::move(choice)));
    }
    add_choice(commands_.add(std::move(synchronization)), action, options_.has_nondeterminism);
  }

  void add_single_command(const InstanceNodes& edges, const std::string& action) {
    add_choice(add_command(edges), action, options_.has_nondeterminism && !has_rate(edges));
  }

  void add_choice(ir::MoveId move, const std::string& name, bool is_nondeterministic) {
    const auto [action, is_new] = actions_.try_emplace(name, commands_.actions.size());
    if (is_new) commands_.actions.push_back(name);
    (is_nondeterministic ? nondeterministic_moves_ : probabilistic_moves_).emplace_back(move, action->second);
  }

  ir::MoveId add_command(const InstanceNodes& edges) {
    const ir::MoveId command = commands_.add(lower_combined_edges(edges));
    if (options_.instrumented == nullptr) return command;
    for (const auto& [instance, edge] : edges) copies_of_edges_[{instance, edge}].push_back(command);
    return command;
  }

  void record_module(const AutomatonInstance& instance) {
    using frontends::InstrumentedModel;
    std::map<std::string, std::vector<InstrumentedModel::WrittenCommand>> by_action;
    for (const JsonNode* edge : instance.automaton->list("edges")) {
      const JsonNode* action = edge->find("action");
      InstrumentedModel::WrittenCommand written{edge->span, copies_of_edges_[{&instance, edge}]};
      if (commands_.time == ir::Time::Continuous && !written.copies.empty()) {
        const ir::Expr check = pool_[checked_probabilities({&instance, edge})];
        if (const auto* test = std::get_if<ir::Select>(&check.node))
          written.has_wrong_sum = pool_.negation(test->condition);
      }
      by_action[action != nullptr ? action->text() : ""].push_back(std::move(written));
    }
    InstrumentedModel::Module module{instance.name, (*instance.automaton)["name"].content_span()};
    for (auto& [action, edges] : by_action) module.commands.push_back(std::move(edges));
    options_.instrumented->modules.push_back(std::move(module));
  }

  /// Lowers a guard, a rate or a probability. A missing one is true or 1.
  ExprId lower_member(const InstanceNode& part, std::string_view member, Type type) {
    const JsonNode* written = part.node->find(member);
    return written != nullptr ? expressions_.lower((*written)["exp"], type, {&part.instance->names})
                              : pool_.constant(type, 1);
  }

  /// Returns rate * probability. Converters write the rates a and b as one rate a + b with the probabilities
  /// a / (a + b) and b / (a + b). In that case the division is cancelled, which recovers a and b exactly.
  ExprId weight_of(const InstanceNode& edge, const JsonNode* destination) {
    const ExprId rate = lower_member(edge, "rate", Type::Real);
    const ExprId probability = lower_member({edge.instance, destination}, "probability", Type::Real);
    const auto* quotient = std::get_if<ir::Binary>(&pool_[probability].node);
    if (quotient != nullptr && quotient->op == BinaryOp::Divide && quotient->rhs == rate)
      return quotient->lhs;
    return times(pool_, rate, probability);
  }

  std::vector<ExprId> probabilities_of(const InstanceNode& edge) {
    std::vector<ExprId> probabilities;
    for (const JsonNode* destination : edge.node->list("destinations"))
      probabilities.push_back(lower_member({edge.instance, destination}, "probability", Type::Real));
    return probabilities;
  }

  /// Returns the factor for the weights of an edge in continuous time. See probability_sums.h.
  ExprId checked_probabilities(const InstanceNode& edge) {
    std::optional<ExprId> all_rates;
    for (const JsonNode* destination : edge.node->list("destinations")) {
      const ExprId weight = weight_of(edge, destination);
      all_rates = all_rates ? pool_.binary(BinaryOp::Add, *all_rates, weight) : weight;
    }
    if (all_rates == lower_member(edge, "rate", Type::Real) && !pool_.constant_value(*all_rates))
      return pool_.real(1);
    return frontends::checked_normalizing_factor(model_, probabilities_of(edge),
                                                 (*edge.node)["destinations"].span);
  }

  ir::Command lower_combined_edges(const InstanceNodes& edges) {
    ir::Command command{pool_.boolean(true), {}, edges.front().node->span};
    ExprId& guard = command.guard;
    ExprId check = pool_.real(1);
    ExprId rate = pool_.real(1);
    std::vector<InstanceNodes> destinations;
    for (const InstanceNode& edge : edges) {
      const JsonNode& node = *edge.node;
      if (node.find("assignments") != nullptr)
        reject(node["assignments"].span, "assignments of an edge are not supported",
               "give them to its destinations");
      if (node.find("rate") != nullptr && commands_.time == ir::Time::Discrete)
        reject(node["rate"].span, "an edge of a DTMC or an MDP has no rate");
      if (node.list("destinations").empty()) reject(node.span, "an edge needs a destination");
      const auto [factor, is_new] = factors_.try_emplace({edge.instance, edge.node});
      if (is_new)
        factor->second =
            commands_.time == ir::Time::Continuous
                ? checked_probabilities(edge)
                : frontends::normalizing_factor(model_, probabilities_of(edge)).value_or(pool_.real(1));
      check = times(pool_, check, factor->second);
      const ExprId is_at_source = edge.instance->is_at(node["location"], model_);
      guard = pool_.both(guard, pool_.both(is_at_source, lower_member(edge, "guard", Type::Bool)));
      rate = times(pool_, rate, lower_member(edge, "rate", Type::Real));
      InstanceNodes& own = destinations.emplace_back();
      for (const JsonNode* destination : node.list("destinations"))
        own.push_back({edge.instance, destination});
    }
    guard = pool_.both(guard, pool_.binary(BinaryOp::NotEqual, rate, pool_.real(0)));
    for_each_combination(destinations, command.span, edges.size() > 1 ? budget_ : unlimited_,
                         [&](const InstanceNodes& picked) {
                           ExprId weight = check;
                           for (auto edge = edges.begin(); const InstanceNode& destination : picked)
                             weight = times(pool_, weight, weight_of(*edge++, destination.node));
                           add_branches(picked, weight, command);
                         });
    return command;
  }

  void add_branches(const InstanceNodes& destinations, ExprId weight, ir::Command& command) {
    SampleOutcomes outcomes(pool_, options_.sample_policy);
    do {
      ir::Branch& branch = command.branches.emplace_back();
      lower_update(destinations, branch, outcomes);
      branch.weight = outcomes.weight_of_outcome(weight);
    } while (outcomes.advance(destinations.front().node->span));
  }

  /// Returns the new value of the whole variable after `value` is assigned to `target`, such as `x[i]`.
  /// `keeps_lengths` says that `value` is the old value of `target` with one element changed.
  JaniTerm with_value(const JsonNode& target, const JaniTerm& value, const JaniContext& context,
                      const PendingAssignments& so_far, bool keeps_lengths = false) {
    if (target.op() != "aa") return value;
    const JsonNode& outer = target["exp"];
    JaniTerm array = current_value(outer, context, so_far);
    const ExprId index = expressions_.checked_index(array, target, context);
    for (std::size_t i = 0; i < array.elements.size(); ++i) {
      JaniTerm& element = array.elements[i];
      element = expressions_.select_term(is_index(index, i), keeps_lengths ? cut_to(value, element) : value,
                                         element, target.span);
    }
    return with_value(outer, array, context, so_far, true);
  }

  /// Returns the value of `target`, including the assignments made so far with the same assignment index. The
  /// array subscripts in `target` do not see those assignments.
  JaniTerm current_value(const JsonNode& target, const JaniContext& context,
                         const PendingAssignments& so_far) {
    if (target.op() != "aa") return expressions_.lower(target, {context.names, &so_far});
    expressions_.lower(target, context);  // Only to report errors, including nesting that is too deep.
    const JaniTerm array = current_value(target["exp"], context, so_far);
    const ExprId index = expressions_.checked_index(array, target, context);
    JaniTerm picked = array.elements.front();
    for (std::size_t i = 1; i < array.elements.size(); ++i)
      picked = expressions_.select_term(is_index(index, i), array.elements[i], picked, target.span);
    return picked;
  }

  ExprId is_index(ExprId index, std::size_t position) {
    return pool_.binary(BinaryOp::Equal, index, pool_.constant(Type::Int, static_cast<double>(position)));
  }

  void lower_update(const InstanceNodes& destinations, ir::Branch& branch, SampleOutcomes& outcomes) {
    std::vector<ir::Assignment>& update = branch.update;
    std::map<double, InstanceNodes> by_order;
    for (const auto& [instance, destination] : destinations) {
      const JsonNode& position = (*destination)["location"];
      const ExprId number = pool_.constant(Type::Int, instance->location_index(position));
      if (instance->location) update.push_back({*instance->location, number, position.span});
      for (const JsonNode* assignment : destination->list("assignments"))
        by_order[assignment_index(*assignment)].push_back({instance, assignment});
    }
    PendingAssignments changes;
    std::map<std::size_t, Span> spans;
    for (const auto& [order, assignments] : by_order) {
      const PendingAssignments before = changes;
      std::set<std::size_t> assigned;
      for (const auto& [instance, assignment] : assignments) {
        const JsonNode& target = (*assignment)["ref"];
        const JaniContext context{&instance->names, &before};
        const std::size_t variable = expressions_.variable(target_variable_name(target), instance->names);
        const JaniTerm whole = with_value(
            target,
            expressions_.lower((*assignment)["value"],
                               {context.names, &before, false, &branch.random_variables, &outcomes}),
            context, changes);
        const JsonNode& type = (*expressions_.variables()[variable].syntax)["type"];
        const JaniTerm value = expressions_.variables()[variable].is_transient
                                   ? expressions_.convert_within_bounds(whole, type, assignment->span)
                                   : expressions_.convert(whole, type, assignment->span);
        if (!assigned.insert(variable).second && target.op() != "aa" && changes[variable] != value)
          reject(target.span, fmt::format("'{}' is set twice at once", target.text()));
        changes[variable] = value;
        spans[variable] = assignment->span;
      }
    }
    for (const auto& [position, value] : changes) {
      JaniVariable& variable = expressions_.variables()[position];
      if (!variable.is_transient) {
        assign(variable.base_value, value, spans[position], update);
      } else if (options_.observed_names.contains((*variable.syntax)["name"].text())) {
        store_transient_value(variable, value, spans[position], update);
      }
    }
  }

  void store_transient_value(JaniVariable& transient, const JaniTerm& value, const Span& span,
                             std::vector<ir::Assignment>& update) {
    const std::optional<ir::Value> initial =
        value.is_array() ? std::nullopt : pool_.constant_value(transient.base_value.id);
    if (!initial) reject(span, "a property cannot read what a destination gives to a transient array");
    if (!transient.last_assigned)
      transient.last_assigned =
          model_.add({"", pool_[value.id].type, ir::Range::exactly(*initial), *initial, ir::Role::Transient});
    ir::Range& range = model_.variables[index(*transient.last_assigned)].range;
    range = {std::min(range.low, pool_[value.id].range.low),
             std::max(range.high, pool_[value.id].range.high)};
    update.push_back({*transient.last_assigned, value.id, span});
  }

  void assign(const JaniTerm& reads, const JaniTerm& value, const Span& span,
              std::vector<ir::Assignment>& update) const {
    if (reads.elements.size() != value.elements.size() || value.length)
      reject(span, "changing the length of an array is not supported");
    for (std::size_t i = 0; i < reads.elements.size(); ++i)
      assign(reads.elements[i], value.elements[i], span, update);
    if (!reads.is_array() && reads != value)
      update.push_back({std::get<ir::Read>(pool_[reads.id].node).variable, value.id, span});
  }

  const std::deque<AutomatonInstance>& instances_;
  const MoveOptions& options_;
  ExpressionLowering& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  ir::GuardedCommands& commands_;
  std::map<std::string, ir::ActionId> actions_{{"", ir::silent_action}};
  std::map<const AutomatonInstance*, std::map<std::optional<std::string_view>, InstanceNodes>>
      edges_by_action_;
  LabelledMoves nondeterministic_moves_, probabilistic_moves_;
  std::map<std::pair<const AutomatonInstance*, const JsonNode*>, std::vector<ir::MoveId>> copies_of_edges_;
  std::map<std::pair<const AutomatonInstance*, const JsonNode*>, ExprId>
      factors_;  // For the weights of each edge.
  double budget_ = max_combinations, unlimited_ = ir::infinity;
};

}  // namespace

void lower_moves(const JsonNode& root, const std::deque<AutomatonInstance>& instances,
                 const MoveOptions& options, ExpressionLowering& expressions) {
  MoveLowering(instances, options, expressions).lower(root);
}

}  // namespace assay::jani
