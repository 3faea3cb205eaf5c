#include "kernel/front/jani/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/syntax/nesting.h"

namespace assay::jani {
namespace {

using ir::ExprId;
using ir::Type;
using logic::Formula;

/// Whether the formula has a temporal operator at its root, or under Boolean connectives only.
bool has_temporal(const Node& formula) {
  for (std::vector pending{&formula}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    const std::string_view op = node.op();
    if (op == "U" || op == "W" || op == "R" || op == "F" || op == "G") return true;
    if (op == "¬") pending.push_back(&node["exp"]);
    if (op == "∧" || op == "∨" || op == "⇒") pending.insert(pending.end(), {&node["left"], &node["right"]});
  }
  return false;
}

/// Returns the `a` of `G (a ⇒ b)`, or null for any other query.
const Node* trigger_of(const Query& query) {
  const Node* path = query.subject->op().starts_with('P') ? query.subject->find("exp") : nullptr;
  const Node* body = path != nullptr && path->op() == "G" ? path->find("exp") : nullptr;
  const Node* premise = body != nullptr && body->op() == "⇒" ? body->find("left") : nullptr;
  return premise != nullptr && !has_temporal(*premise) ? premise : nullptr;
}

using Sums = std::set<std::string_view>;

Sums sums_of(const Node& node) {
  Sums sums;
  for (const Node* sum : node.list("accumulate")) {
    if (sum->text() != "steps" && sum->text() != "time" && sum->text() != "exit")
      reject(sum->span, "one can accumulate steps, time and exit");
    sums.insert(sum->text());
  }
  return sums;
}

class QueryLowering {
 public:
  explicit QueryLowering(Expressions& expressions)
      : expressions_(expressions),
        model_(expressions.model()),
        pool_(model_.expressions),
        in_state_{&expressions.globals()},
        is_discrete_(model_.time == ir::Time::Discrete) {}

  logic::Query lower(const Query& asked) && {
    const Node& node = *asked.subject;
    logic::Query query = node.op().starts_with('P')
                             ? probability(node["exp"])
                             : logic::Query{node.op().starts_with('E') ? expectation(node) : long_run(node)};
    if (const Node* trigger = trigger_of(asked))
      query.trigger = expressions_.lower(*trigger, Type::Bool, in_state_);
    query.history = std::move(history_);
    if (asked.bound == nullptr) return query;
    const bool is_probability =
        node.op().starts_with('P') || (query.long_run() != nullptr && query.long_run()->is_share);
    query.threshold = logic::make_threshold(asked.relation,
                                            expressions_.evaluate(*asked.bound, Type::Real, *in_state_.names),
                                            asked.bound->span, is_probability);
    return query;
  }

 private:
  logic::Query probability(const Node& node) {
    const Formula formula = path(node);
    check_size(formula, node.span);
    if (!reward_bounds_.empty() && !as_simple_path(formula))
      reject(node.span,
             "reward bounds, and step bounds in continuous time, are not supported in nested temporal "
             "operators");
    return {.subject = formula, .reward_bounds = std::move(reward_bounds_)};
  }

  Formula path(const Node& node) {
    const syntax::Nesting nesting(depth_, node.span);
    const std::string_view op = node.op();
    if (!has_temporal(node)) return logic::atom(expressions_.lower(node, Type::Bool, in_state_), node.span);
    if (op == "¬") return !path(node["exp"]);
    const logic::Window window = window_of(node);
    if (op == "F") return eventually(pool_, path(node["exp"]), window);
    if (op == "G") return always(pool_, path(node["exp"]), window);
    const Formula left = path(node["left"]);
    const Formula right = path(node["right"]);
    if (op == "∧" || op == "∨") return op == "∧" ? left && right : left || right;
    if (op == "⇒") return !left || right;
    if (op == "U") return until(left, right, window);
    if (op == "W" &&
        std::ranges::any_of(reward_bounds_, [](const logic::RewardBound& b) { return b.lower.has_value(); }))
      reject(node.span, "a lower reward bound on W is not supported");
    return op == "W" ? weak_until(left, right, window) : release(left, right, window);
  }

  logic::RewardQuery expectation(const Node& node) {
    const Node* goal = node.find("reach");
    const Node* time = node.find("time-instant");
    const Node* steps = node.find("step-instant");
    if (node.find("reward-instants") != nullptr || (steps != nullptr && !is_discrete_) ||
        std::ranges::count(std::array{goal, time, steps}, nullptr) != 2)
      reject(node.span,
             "only an expectation up to just one of a goal, a time or, in discrete time, a number of steps "
             "is supported");
    const Sums sums = sums_of(node);
    if (goal != nullptr && sums.empty())
      reject(node.span, "a value at a goal, with nothing to accumulate, is not supported");
    std::vector<logic::RewardItem> items = items_of(node["exp"], sums.empty() ? Sums{"time"} : sums);
    if (goal != nullptr)
      return {std::move(items), logic::Reach{expressions_.lower(*goal, Type::Bool, in_state_)}};
    const double end = bound(time != nullptr ? *time : *steps, is_discrete_ ? Type::Int : Type::Real);
    if (sums.empty()) return {std::move(items), logic::Instant{end}};
    return {std::move(items), logic::Cumulative{end}};
  }

  logic::RewardQuery long_run(const Node& node) {
    const Node& value = node["exp"];
    if (const Term term = expressions_.lower(value, in_state_);
        !term.is_array() && pool_[term.id].type == Type::Bool)
      return logic::long_run_share(pool_, term.id, value.span);
    Sums sums = sums_of(node);
    if (sums.empty()) sums = is_set_by_jumps(value) ? Sums{"steps", "time"} : Sums{"time"};
    return {items_of(value, sums), logic::LongRun{}};
  }

  bool is_set_by_jumps(const Node& reward) {
    const Changes none;
    const Changes carried = carried_values();
    return expressions_.lower(reward, Type::Real, {in_state_.names, &carried}) !=
           expressions_.lower(reward, Type::Real, {in_state_.names, &none});
  }

  Changes carried_values() {
    Changes changes;
    for (std::size_t i = 0; const Variable& variable : expressions_.variables()) {
      if (variable.carrier) changes[i] = {model_.read(*variable.carrier)};
      ++i;
    }
    return changes;
  }

  std::vector<logic::RewardItem> items_of(const Node& reward, const Sums& sums) {
    std::vector<logic::RewardItem> items;
    const auto earn = [&](std::optional<ir::ActionId> action, ExprId value, bool is_on_arrival = false) {
      if (pool_.constant_value(value) != 0)
        items.push_back({action, pool_.boolean(true), value, reward.span, is_on_arrival});
    };
    const ExprId in_state = expressions_.lower(reward, Type::Real, in_state_);
    if (sums.contains("time")) earn({}, in_state);
    if (sums.contains("exit") && is_discrete_) earn({}, in_state);
    for (ir::ActionId action = 0; sums.contains("exit") && !is_discrete_ && action < model_.actions.size();
         ++action)
      earn(action, in_state);
    if (sums.contains("steps")) earn({}, of_last_jump(reward), true);
    return items;
  }

  /// Returns the reward of the last transition, to be evaluated in the state after it. Transient variables
  /// have the values that the transition assigned, and other variables have their values from before it.
  ExprId of_last_jump(const Node& reward) {
    Changes changes = carried_values();
    const Place in_jump{in_state_.names, &changes};
    const std::vector<ir::VarId> read =
        pool_.variables_read({expressions_.lower(reward, Type::Real, in_jump)});
    for (std::size_t i = 0; const Variable& variable : expressions_.variables()) {
      if (!variable.is_transient && !read.empty()) changes[i] = remember(variable.usual, read);
      ++i;
    }
    return expressions_.lower(reward, Type::Real, in_jump);
  }

  Term remember(Term reads, const std::vector<ir::VarId>& needed) {
    for (Term& element : reads.elements) element = remember(std::move(element), needed);
    if (reads.is_array()) return reads;
    const ir::VarId id = std::get<ir::Read>(pool_[reads.id].node).variable;
    if (!std::ranges::binary_search(needed, id)) return reads;
    const ir::VarId past =
        model_.add({"", model_[id].type, model_[id].range, model_[id].initial, ir::Role::Hidden});
    history_.advance.push_back({ir::Assignment{past, reads.id}});
    return {model_.read(past)};
  }

  double bound(const Node& node, Type type) {
    const double value = expressions_.evaluate(node, type, *in_state_.names);
    if (!ir::Range{0, ir::max_real}.contains(value))
      reject(node.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
    return value;
  }

  void add_reward_bound(std::vector<logic::RewardItem> items, const Node& interval) {
    logic::RewardBound& added = reward_bounds_.emplace_back(logic::RewardBound{std::move(items)});
    if (const Node* lower = interval.find("lower"))
      added.lower = {bound(*lower, Type::Real), true, interval.flag("lower-exclusive")};
    if (const Node* upper = interval.find("upper"))
      added.upper = {bound(*upper, Type::Real), false, interval.flag("upper-exclusive")};
  }

  logic::Window window_of(const Node& node) {
    for (const Node* limit : node.list("reward-bounds"))
      add_reward_bound(items_of((*limit)["exp"], sums_of(*limit)), (*limit)["bounds"]);
    logic::Window window;
    if (const Node* times = node.find("time-bounds")) narrow(window, *times);
    const Node* steps = node.find("step-bounds");
    if (steps != nullptr && is_discrete_) narrow(window, *steps);
    if (steps != nullptr && !is_discrete_)
      add_reward_bound({{std::nullopt, pool_.boolean(true), pool_.real(1), steps->span, true}}, *steps);
    return window;
  }

  void narrow(logic::Window& window, const Node& bounds) {
    const Type type = is_discrete_ ? Type::Int : Type::Real;
    const auto gap = [&](const char* strictness) { return is_discrete_ && bounds.flag(strictness) ? 1 : 0; };
    if (const Node* lower = bounds.find("lower"))
      window.earliest = std::max(window.earliest, bound(*lower, type) + gap("lower-exclusive"));
    if (const Node* upper = bounds.find("upper"))
      window.latest = std::min(window.latest, bound(*upper, type) - gap("upper-exclusive"));
    const bool is_open = bounds.flag("lower-exclusive") || bounds.flag("upper-exclusive");
    if (window.earliest > window.latest || (!is_discrete_ && is_open && window.earliest == window.latest))
      reject(bounds.span, "no time is within this bound");
    if (!is_discrete_ && bounds.flag("lower-exclusive") && window.earliest == 0)
      reject(bounds.span, "a lower bound of 0 that is exclusive is not supported");
  }

  Expressions& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  Place in_state_;
  bool is_discrete_;
  logic::History history_;
  std::vector<logic::RewardBound> reward_bounds_;
  int depth_ = 0;
};

}  // namespace

logic::Query lower_query(const Query& query, Expressions& expressions) {
  return QueryLowering(expressions).lower(query);
}

std::string describe_trigger(const Query& query) {
  return trigger_of(query) != nullptr ? "the left side of its implication" : "";
}

}  // namespace assay::jani
