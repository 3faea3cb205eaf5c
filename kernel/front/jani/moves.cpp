#include "kernel/front/jani/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/ir/arithmetic.h"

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
struct Part {
  const Instance* instance;
  const Node* node;
};
using Parts = std::vector<Part>;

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

double order_of(const Node& assignment) {
  const Node* order = assignment.find("index");
  if (order != nullptr && order->kind != Node::Kind::Integer) reject(order->span, "expected a whole number");
  return order != nullptr ? order->number : 0;
}

/// Returns the name `x` in a target such as `x[i][j]`.
const Node& name_in(const Node& target) {
  const Node* name = &target;
  while (name->op() == "aa") name = &(*name)["exp"];
  return *name;
}

class MoveLowering {
 public:
  MoveLowering(const std::deque<Instance>& instances, bool has_choices,
               const std::set<std::string_view>& watched, Expressions& expressions)
      : instances_(instances),
        has_choices_(has_choices),
        watched_(watched),
        expressions_(expressions),
        model_(expressions.model()),
        pool_(model_.expressions) {}

  void lower(const Node& root) {
    for (const Instance& instance : instances_) {
      for (const Part& edge : edges_of(instance, nullptr)) add_alone({edge}, "");
    }
    for (const Node* sync : root["system"].list("syncs")) {
      const std::span actions = sync->list("synchronise");
      if (actions.size() != instances_.size())
        reject(sync->span, "a synchronisation has one entry for each element of the system");
      std::vector<Parts> lists;
      for (std::size_t i = 0; i < actions.size(); ++i) {
        if (actions[i]->kind != Node::Kind::Null) lists.push_back(edges_of(instances_[i], actions[i]));
      }
      if (lists.empty()) reject(sync->span, "nothing takes part in this synchronisation");
      const Node* result = sync->find("result");
      synchronise(lists, result != nullptr ? result->text() : "", sync->span);
    }
    std::ranges::copy(by_chance_, std::back_inserter(free_));
    for (const auto& [move, action] : free_) {
      model_.options.parts.push_back(move);
      model_.option_actions.push_back(action);
    }
    model_.free_options = free_.size() - by_chance_.size();
  }

 private:
  using Options = std::vector<std::pair<ir::MoveId, ir::ActionId>>;

  static bool has_rate(const Parts& edges) {
    return std::ranges::any_of(edges, [](const Part& edge) { return edge.node->find("rate") != nullptr; });
  }

  static Parts edges_of(const Instance& instance, const Node* action) {
    Parts edges;
    for (const Node* edge : instance.automaton->list("edges")) {
      const Node* own = edge->find("action");
      if (action == nullptr ? own == nullptr : own != nullptr && own->text() == action->text())
        edges.push_back({&instance, edge});
    }
    return edges;
  }

  bool interfere(const std::vector<Parts>& lists) const {
    std::map<std::size_t, const Instance*> writers;
    std::set<double> orders;
    for (const Parts& edges : lists) {
      for (const auto& [instance, edge] : edges) {
        for (const Node* destination : edge->list("destinations")) {
          for (const Node* assignment : destination->list("assignments")) {
            orders.insert(order_of(*assignment));
            if (writers
                    .emplace(expressions_.variable(name_in((*assignment)["ref"]), instance->names), instance)
                    .first->second != instance)
              return true;
          }
        }
      }
    }
    return orders.size() > 1;
  }

  void synchronise(const std::vector<Parts>& lists, const std::string& action, const Span& span) {
    if (lists.size() == 1 || interfere(lists) || (has_choices_ && std::ranges::any_of(lists, has_rate))) {
      for_each_combination(lists, span, budget_, [&](const Parts& edges) { add_alone(edges, action); });
      return;
    }
    if (std::ranges::any_of(lists, std::ranges::empty)) return;
    ir::AllOf all;
    for (const Parts& edges : lists) {
      ir::OneOf one;
      for (const Part& edge : edges) one.parts.push_back(model_.add(lower_together({edge})));
      all.parts.push_back(one.parts.size() == 1 ? one.parts.front() : model_.add(std::move(one)));
    }
    add_option(model_.add(std::move(all)), action, has_choices_);
  }

  void add_alone(const Parts& edges, const std::string& action) {
    add_option(model_.add(lower_together(edges)), action, has_choices_ && !has_rate(edges));
  }

  void add_option(ir::MoveId move, const std::string& name, bool is_free) {
    const auto [action, is_new] = actions_.try_emplace(name, model_.actions.size());
    if (is_new) model_.actions.push_back(name);
    (is_free ? free_ : by_chance_).emplace_back(move, action->second);
  }

  ExprId times(ExprId a, ExprId b) {
    if (pool_.constant_value(a) == 1 || pool_.constant_value(b) == 1)
      return pool_.constant_value(a) == 1 ? b : a;
    return pool_.binary(BinaryOp::Multiply, a, b);
  }

  /// Lowers a guard, a rate or a probability. A missing one is true or 1.
  ExprId lower_member(const Part& part, std::string_view member, Type type) {
    const Node* written = part.node->find(member);
    return written != nullptr ? expressions_.lower((*written)["exp"], type, {&part.instance->names})
                              : pool_.constant(type, 1);
  }

  /// Returns rate * probability. Converters write the rates a and b as one rate a + b with the probabilities
  /// a / (a + b) and b / (a + b). In that case the division is cancelled, which recovers a and b exactly.
  ExprId weight_of(const Part& edge, const Node* destination) {
    const ExprId rate = lower_member(edge, "rate", Type::Real);
    const ExprId probability = lower_member({edge.instance, destination}, "probability", Type::Real);
    const auto* share = std::get_if<ir::Binary>(&pool_[probability].node);
    if (share != nullptr && share->op == BinaryOp::Divide && share->rhs == rate) return share->lhs;
    return times(rate, probability);
  }

  /// Returns a factor that is 1 if the edge's probabilities add up to 1, and NaN otherwise. The simulators
  /// check this sum only in discrete time, but they always reject a NaN weight.
  ExprId checked_probabilities(const Part& edge) {
    std::optional<ExprId> all_rates;
    for (const Node* destination : edge.node->list("destinations")) {
      const ExprId weight = weight_of(edge, destination);
      all_rates = all_rates ? pool_.binary(BinaryOp::Add, *all_rates, weight) : weight;
    }
    if (all_rates == lower_member(edge, "rate", Type::Real) && !pool_.constant_value(*all_rates))
      return pool_.real(1);

    ExprId sum = pool_.real(0);
    for (const Node* destination : edge.node->list("destinations"))
      sum = pool_.binary(BinaryOp::Add, sum,
                         lower_member({edge.instance, destination}, "probability", Type::Real));
    if (const auto known = pool_.constant_value(sum); known && !(std::abs(*known - 1) <= ir::sum_tolerance))
      reject((*edge.node)["destinations"].span, fmt::format("these probabilities add up to {}", *known));
    const ir::Real excess = apply(ir::UnaryOp::Abs, ir::Real(pool_, sum) - 1);
    return select(excess <= ir::sum_tolerance, 1, NAN).id;
  }

  ir::Command lower_together(const Parts& edges) {
    ir::Command command{pool_.boolean(true), {}, edges.front().node->span};
    ExprId& guard = command.guard;
    ExprId check = pool_.real(1);
    ExprId rate = pool_.real(1);
    std::vector<Parts> destinations;
    for (const Part& edge : edges) {
      const Node& node = *edge.node;
      if (node.find("assignments") != nullptr)
        reject(node["assignments"].span, "assignments of an edge are not supported",
               "give them to its destinations");
      if (node.find("rate") != nullptr && model_.time == ir::Time::Discrete)
        reject(node["rate"].span, "an edge of a DTMC or an MDP has no rate");
      if (node.list("destinations").empty()) reject(node.span, "an edge needs a destination");
      if (model_.time == ir::Time::Continuous) check = times(check, checked_probabilities(edge));
      const ExprId is_there = edge.instance->is_at(node["location"], model_);
      guard = pool_.both(guard, pool_.both(is_there, lower_member(edge, "guard", Type::Bool)));
      rate = times(rate, lower_member(edge, "rate", Type::Real));
      Parts& own = destinations.emplace_back();
      for (const Node* destination : node.list("destinations")) own.push_back({edge.instance, destination});
    }
    guard = pool_.both(guard, pool_.binary(BinaryOp::NotEqual, rate, pool_.real(0)));
    for_each_combination(destinations, command.span, edges.size() > 1 ? budget_ : unlimited_,
                         [&](const Parts& picked) {
                           ExprId weight = check;
                           for (auto edge = edges.begin(); const Part& destination : picked)
                             weight = times(weight, weight_of(*edge++, destination.node));
                           lower_update(picked, command.branches.emplace_back(ir::Branch{weight}));
                         });
    return command;
  }

  /// Returns the new value of the whole variable after `value` is assigned to `target`, such as `x[i]`.
  Term with_value(const Node& target, const Term& value, const Place& reading, const Changes& so_far) {
    if (target.op() != "aa") return value;
    const Node& outer = target["exp"];
    Term array = current(outer, reading, so_far);
    const ExprId index = expressions_.index_into(array, target, reading);
    for (std::size_t i = 0; i < array.elements.size(); ++i)
      array.elements[i] = expressions_.choose(is_index(index, i), value, array.elements[i], target.span);
    return with_value(outer, array, reading, so_far);
  }

  /// Returns the value of `target`, including the assignments made so far with the same assignment index. The
  /// array subscripts in `target` do not see those assignments.
  Term current(const Node& target, const Place& reading, const Changes& so_far) {
    if (target.op() != "aa") return expressions_.lower(target, {reading.names, &so_far});
    expressions_.lower(target, reading);  // Only to report errors, including nesting that is too deep.
    const Term array = current(target["exp"], reading, so_far);
    const ExprId index = expressions_.index_into(array, target, reading);
    Term picked = array.elements.front();
    for (std::size_t i = 1; i < array.elements.size(); ++i)
      picked = expressions_.choose(is_index(index, i), array.elements[i], picked, target.span);
    return picked;
  }

  ExprId is_index(ExprId index, std::size_t place) {
    return pool_.binary(BinaryOp::Equal, index, pool_.constant(Type::Int, static_cast<double>(place)));
  }

  void lower_update(const Parts& destinations, ir::Branch& branch) {
    std::vector<ir::Assignment>& update = branch.update;
    std::map<double, Parts> by_order;
    for (const auto& [instance, destination] : destinations) {
      const Node& place = (*destination)["location"];
      const ExprId number = pool_.constant(Type::Int, instance->number_of(place));
      if (instance->location) update.push_back({*instance->location, number, place.span});
      for (const Node* assignment : destination->list("assignments"))
        by_order[order_of(*assignment)].push_back({instance, assignment});
    }
    Changes changes;
    std::map<std::size_t, Span> spans;
    for (const auto& [order, assignments] : by_order) {
      const Changes before = changes;
      std::set<std::size_t> assigned;
      for (const auto& [instance, assignment] : assignments) {
        const Node& target = (*assignment)["ref"];
        const Place reading{&instance->names, &before};
        const std::size_t variable = expressions_.variable(name_in(target), instance->names);
        const Term whole = with_value(
            target, expressions_.lower((*assignment)["value"], {reading.names, &before, false, &branch.dice}),
            reading, changes);
        const Term value = expressions_.convert(whole, (*expressions_.variables()[variable].syntax)["type"],
                                                assignment->span);
        if (!assigned.insert(variable).second && target.op() != "aa" && changes[variable] != value)
          reject(target.span, fmt::format("'{}' is set twice at once", target.text()));
        changes[variable] = value;
        spans[variable] = assignment->span;
      }
    }
    for (const auto& [place, value] : changes) {
      Variable& variable = expressions_.variables()[place];
      if (!variable.is_transient) {
        assign(variable.usual, value, spans[place], update);
      } else if (watched_.contains((*variable.syntax)["name"].text())) {
        carry(variable, value, spans[place], update);
      }
    }
  }

  void carry(Variable& transient, const Term& value, const Span& span, std::vector<ir::Assignment>& update) {
    const std::optional<ir::Value> initial =
        value.is_array() ? std::nullopt : pool_.constant_value(transient.usual.id);
    if (!initial) reject(span, "a property cannot read what a destination gives to a transient array");
    if (!transient.carrier)
      transient.carrier =
          model_.add({"", pool_[value.id].type, ir::Range::exactly(*initial), *initial, ir::Role::Transient});
    ir::Range& range = model_.variables[index(*transient.carrier)].range;
    range = {std::min(range.low, pool_[value.id].range.low),
             std::max(range.high, pool_[value.id].range.high)};
    update.push_back({*transient.carrier, value.id, span});
  }

  void assign(const Term& reads, const Term& value, const Span& span,
              std::vector<ir::Assignment>& update) const {
    if (reads.elements.size() != value.elements.size())
      reject(span, "changing the length of an array is not supported");
    for (std::size_t i = 0; i < reads.elements.size(); ++i)
      assign(reads.elements[i], value.elements[i], span, update);
    if (!reads.is_array() && reads != value)
      update.push_back({std::get<ir::Read>(pool_[reads.id].node).variable, value.id, span});
  }

  const std::deque<Instance>& instances_;
  bool has_choices_;
  const std::set<std::string_view>& watched_;
  Expressions& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  std::map<std::string, ir::ActionId> actions_{{"", ir::silent_action}};
  Options free_, by_chance_;
  double budget_ = max_combinations, unlimited_ = ir::infinity;
};

}  // namespace

void lower_moves(const Node& root, const std::deque<Instance>& instances, bool has_choices,
                 const std::set<std::string_view>& watched, Expressions& expressions) {
  MoveLowering(instances, has_choices, watched, expressions).lower(root);
}

}  // namespace assay::jani
