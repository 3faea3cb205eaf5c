#include "kernel/frontends/jani/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernel/frontends/state_queries.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::jani {
namespace {

using ir::ExprId;
using ir::Type;
using logic::Formula;

/// Returns the `a` of `G (a ⇒ b)`, or null for any other path formula or for none.
const JsonNode* trigger_of(const JsonNode* path) {
  const JsonNode* body = path != nullptr && path->op() == "G" ? path->find("exp") : nullptr;
  const JsonNode* premise = body != nullptr && body->op() == "⇒" ? body->find("left") : nullptr;
  return premise != nullptr && !has_temporal(*premise) ? premise : nullptr;
}

const JsonNode* trigger_of(const JaniQuery& query) {
  return trigger_of(query.operator_node->op().starts_with('P') ? query.operator_node->find("exp") : nullptr);
}

const JsonNode* trigger_of(const QualitativeProperty& property) {
  return trigger_of(property.is_negated ? nullptr : property.path);
}

constexpr const char* trigger_description = "the left side of its implication";

using AccumulateSet = std::set<std::string_view>;

AccumulateSet accumulate_set_of(const JsonNode& node) {
  AccumulateSet accumulated;
  for (const JsonNode* item : node.list("accumulate")) {
    if (item->text() != "steps" && item->text() != "time" && item->text() != "exit")
      reject(item->span, "one can accumulate steps, time and exit");
    accumulated.insert(item->text());
  }
  return accumulated;
}

class JaniQueryLowering {
 public:
  explicit JaniQueryLowering(ExpressionLowering& expressions)
      : expressions_(expressions),
        model_(expressions.model()),
        pool_(model_.expressions),
        state_context_{&expressions.globals()},
        is_discrete_(model_.time() == ir::Time::Discrete) {}

  logic::Query lower(const JaniQuery& asked) && {
    const JsonNode& node = *asked.operator_node;
    logic::Query query = node.op().starts_with('P')
                             ? probability(node["exp"])
                             : logic::Query{node.op().starts_with('E') ? expectation(node) : long_run(node)};
    if (const JsonNode* trigger = trigger_of(asked))
      query.trigger = expressions_.lower(*trigger, Type::Bool, state_context_);
    query.history = std::move(history_);
    if (asked.bound == nullptr) return query;
    const bool is_probability =
        node.op().starts_with('P') || (query.long_run() != nullptr && query.long_run()->is_probability);
    query.threshold = logic::make_threshold(
        asked.relation, expressions_.evaluate(*asked.bound, Type::Real, *state_context_.names),
        asked.bound->span, is_probability);
    return query;
  }

  logic::Query lower(const QualitativeProperty& asked) && {
    const Formula formula = path(*asked.path);
    check_size(formula, asked.path->span);
    logic::Query query{asked.is_negated ? !formula : formula};
    if (const JsonNode* trigger = trigger_of(asked))
      query.trigger = expressions_.lower(*trigger, Type::Bool, state_context_);
    return query;
  }

  /// For a reward that does not say what to accumulate.
  std::vector<logic::RewardItem> default_items_of(const JsonNode& reward) {
    return items_of(reward,
                    depends_on_transitions(reward) ? AccumulateSet{"steps", "time"} : AccumulateSet{"time"});
  }

 private:
  logic::Query probability(const JsonNode& node) {
    const Formula formula = path(node);
    check_size(formula, node.span);
    if (!reward_bounds_.empty() && !as_simple_path(formula))
      reject(node.span,
             "reward bounds, and step bounds in continuous time, are not supported in nested temporal "
             "operators");
    return {.subject = formula, .reward_bounds = std::move(reward_bounds_)};
  }

  Formula path(const JsonNode& node) {
    const syntax::NestingGuard nesting(depth_, node.span);
    const std::string_view op = node.op();
    if (!has_temporal(node))
      return logic::atom(expressions_.lower(node, Type::Bool, state_context_), node.span);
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

  logic::RewardQuery expectation(const JsonNode& node) {
    const JsonNode* goal = node.find("reach");
    const JsonNode* time = node.find("time-instant");
    const JsonNode* steps = node.find("step-instant");
    const auto ends = 3 - std::ranges::count(std::array{goal, time, steps}, nullptr);
    if (node.find("reward-instants") != nullptr || (steps != nullptr && !is_discrete_) || ends > 1)
      reject(node.span,
             "only an expectation up to just one of a goal, a time or, in discrete time, a number of steps "
             "is supported");
    const AccumulateSet accumulated = accumulate_set_of(node);
    if (ends == 0 && accumulated.empty())
      reject(node.span, "this expectation has neither an end nor anything to accumulate");
    std::vector<logic::RewardItem> items =
        items_of(node["exp"], accumulated.empty() ? AccumulateSet{"time"} : accumulated);
    if (ends == 0) return {std::move(items), logic::TotalReward{}};
    if (goal != nullptr) {
      const ExprId is_reached = expressions_.lower(*goal, Type::Bool, state_context_);
      if (accumulated.empty()) return {std::move(items), logic::RewardAtGoal{is_reached}};
      return {std::move(items), logic::ReachabilityReward{is_reached}};
    }
    const double end = bound(time != nullptr ? *time : *steps, is_discrete_ ? Type::Int : Type::Real);
    if (accumulated.empty()) return {std::move(items), logic::InstantaneousReward{end}};
    return {std::move(items), logic::CumulativeReward{end}};
  }

  logic::RewardQuery long_run(const JsonNode& node) {
    const JsonNode& value = node["exp"];
    if (const JaniTerm term = expressions_.lower(value, state_context_);
        !term.is_array() && pool_[term.id].type == Type::Bool)
      return logic::long_run_probability(pool_, term.id, value.span);
    const AccumulateSet accumulated = accumulate_set_of(node);
    return {accumulated.empty() ? default_items_of(value) : items_of(value, accumulated),
            logic::LongRunAverage{}};
  }

  bool depends_on_transitions(const JsonNode& reward) {
    const PendingAssignments none;
    const PendingAssignments last_assigned = last_assigned_values();
    return expressions_.lower(reward, Type::Real, {state_context_.names, &last_assigned}) !=
           expressions_.lower(reward, Type::Real, {state_context_.names, &none});
  }

  PendingAssignments last_assigned_values() {
    PendingAssignments changes;
    for (std::size_t i = 0; const JaniVariable& variable : expressions_.variables()) {
      if (variable.last_assigned) changes[i] = {model_.read(*variable.last_assigned)};
      ++i;
    }
    return changes;
  }

  std::vector<logic::RewardItem> items_of(const JsonNode& reward, const AccumulateSet& accumulated) {
    std::vector<logic::RewardItem> items;
    const auto add_item = [&](std::optional<ir::ActionId> action, ExprId value, bool is_on_arrival = false) {
      if (pool_.constant_value(value) != 0)
        items.push_back({action, pool_.boolean(true), value, reward.span, is_on_arrival});
    };
    const ExprId state_reward = expressions_.lower(reward, Type::Real, state_context_);
    if (accumulated.contains("time")) add_item({}, state_reward);
    if (accumulated.contains("exit") && is_discrete_) add_item({}, state_reward);
    for (ir::ActionId action = 0;
         accumulated.contains("exit") && !is_discrete_ && action < model_.actions().size(); ++action)
      add_item(action, state_reward);
    if (accumulated.contains("steps")) add_item({}, transition_reward(reward), true);
    return items;
  }

  /// Returns the reward of the last transition, to be evaluated in the state after it. Transient variables
  /// have the values that the transition assigned, and other variables have their values from before it.
  ExprId transition_reward(const JsonNode& reward) {
    PendingAssignments changes = last_assigned_values();
    const JaniContext transition_context{state_context_.names, &changes};
    const std::vector<ir::VarId> read =
        pool_.variables_read({expressions_.lower(reward, Type::Real, transition_context)});
    for (std::size_t i = 0; const JaniVariable& variable : expressions_.variables()) {
      if (!variable.is_transient && !read.empty()) changes[i] = previous_value(variable.base_value, read);
      ++i;
    }
    return expressions_.lower(reward, Type::Real, transition_context);
  }

  JaniTerm previous_value(JaniTerm reads, const std::vector<ir::VarId>& needed) {
    for (JaniTerm& element : reads.elements) element = previous_value(std::move(element), needed);
    if (reads.is_array()) return reads;
    const ir::VarId id = std::get<ir::Read>(pool_[reads.id].node).variable;
    if (!std::ranges::binary_search(needed, id)) return reads;
    const ir::VarId past =
        model_.add({"", model_[id].type, model_[id].range, model_[id].initial, ir::Role::Hidden});
    history_.advance.push_back({ir::Assignment{past, reads.id}});
    return {model_.read(past)};
  }

  double bound(const JsonNode& node, Type type) {
    const double value = expressions_.evaluate(node, type, *state_context_.names);
    if (!ir::Range{0, ir::max_real}.contains(value))
      reject(node.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
    return value;
  }

  void add_reward_bound(std::vector<logic::RewardItem> items, const JsonNode& interval) {
    logic::RewardBound& added = reward_bounds_.emplace_back(logic::RewardBound{std::move(items)});
    if (const JsonNode* lower = interval.find("lower"))
      added.lower = {bound(*lower, Type::Real), true, interval.flag("lower-exclusive")};
    if (const JsonNode* upper = interval.find("upper"))
      added.upper = {bound(*upper, Type::Real), false, interval.flag("upper-exclusive")};
  }

  logic::Window window_of(const JsonNode& node) {
    for (const JsonNode* limit : node.list("reward-bounds"))
      add_reward_bound(items_of((*limit)["exp"], accumulate_set_of(*limit)), (*limit)["bounds"]);
    logic::Window window;
    if (const JsonNode* times = node.find("time-bounds")) intersect_window(window, *times);
    const JsonNode* steps = node.find("step-bounds");
    if (steps != nullptr && is_discrete_) intersect_window(window, *steps);
    if (steps != nullptr && !is_discrete_)
      add_reward_bound({{std::nullopt, pool_.boolean(true), pool_.real(1), steps->span, true}}, *steps);
    return window;
  }

  void intersect_window(logic::Window& window, const JsonNode& bounds) {
    const Type type = is_discrete_ ? Type::Int : Type::Real;
    const auto gap = [&](const char* strictness) { return is_discrete_ && bounds.flag(strictness) ? 1 : 0; };
    if (const JsonNode* lower = bounds.find("lower"))
      window.earliest = std::max(window.earliest, bound(*lower, type) + gap("lower-exclusive"));
    if (const JsonNode* upper = bounds.find("upper"))
      window.latest = std::min(window.latest, bound(*upper, type) - gap("upper-exclusive"));
    const bool is_open = bounds.flag("lower-exclusive") || bounds.flag("upper-exclusive");
    if (window.earliest > window.latest || (!is_discrete_ && is_open && window.earliest == window.latest))
      reject(bounds.span, "no time is within this bound");
    if (!is_discrete_ && bounds.flag("lower-exclusive") && window.earliest == 0)
      reject(bounds.span, "a lower bound of 0 that is exclusive is not supported");
  }

  ExpressionLowering& expressions_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  JaniContext state_context_;
  bool is_discrete_;
  logic::HistoryUpdates history_;
  std::vector<logic::RewardBound> reward_bounds_;
  int depth_ = 0;
};

/// Lowers the queries and filters of a property from the inside out.
class NestedQueryLowering {
 public:
  NestedQueryLowering(bool has_nondeterminism, ExpressionLowering& expressions)
      : has_nondeterminism_(has_nondeterminism),
        expressions_(expressions),
        state_context_{&expressions.globals()} {}

  logic::Query lower(const JsonNode& node) {
    const syntax::NestingGuard nesting(depth_, node.span);
    std::vector<logic::Subquery> subqueries;
    logic::Query lowered{logic::StateExpression{}};
    if (const std::optional<JaniQuery> query = as_query(node)) {
      const JsonNode& op = *query->operator_node;
      if (const JsonNode* condition = op.find(op.op().starts_with('E') ? "reach" : "exp"))
        add_subqueries(*condition, subqueries);
      lowered = JaniQueryLowering(expressions_).lower(*query);
      lowered.trigger.reset();
    } else if (is_filter(node)) {
      add_subqueries(node["values"], subqueries);
      add_subqueries(node["states"], subqueries);
      lowered.subject = filter(node);
    } else {
      add_subqueries(node, subqueries);
      lowered.subject = logic::StateExpression{scalar(node)};
    }
    lowered.subqueries = std::move(subqueries);
    return lowered;
  }

 private:
  void add_subqueries(const JsonNode& part, std::vector<logic::Subquery>& subqueries) {
    walk(part, [&](const JsonNode& node) {
      if (node.key.ends_with("-bounds")) return false;
      const std::optional<JaniQuery> query = as_query(node);
      if (!query && !is_filter(node)) return true;
      const Optimum optimum = query && has_nondeterminism_ ? query->optimum() : Optimum::None;
      subqueries.push_back(frontends::make_subquery(expressions_.model(), lower(node), optimum, node.span));
      expressions_.define_query_value(node, expressions_.model().read(subqueries.back().variable));
      return false;
    });
  }

  /// A result is a single value, so the function "values" needs a single state here.
  logic::Filter filter(const JsonNode& node) {
    const logic::FilterOperator op = filter_of(node);
    const ExprId value = scalar(node["values"]);
    frontends::check_filter_operand(op, expressions_.model().expressions[value].type, node["values"].span);
    return {op == logic::FilterOperator::None ? logic::FilterOperator::State : op, value,
            expressions_.lower(node["states"], Type::Bool, state_context_)};
  }

  ExprId scalar(const JsonNode& node) {
    const JaniTerm term = expressions_.lower(node, state_context_);
    if (term.is_array()) reject(node.span, "a property cannot be an array");
    return term.id;
  }

  bool has_nondeterminism_;
  ExpressionLowering& expressions_;
  JaniContext state_context_;
  int depth_ = 0;
};

}  // namespace

logic::Query lower_for_solver(const JsonNode& expression, bool has_nondeterminism,
                              ExpressionLowering& expressions) {
  return NestedQueryLowering(has_nondeterminism, expressions).lower(expression);
}

std::vector<logic::RewardItem> rewards_of(const JaniVariable& transient, ExpressionLowering& expressions) {
  return JaniQueryLowering(expressions).default_items_of((*transient.syntax)["name"]);
}

logic::Query lower_query(const JaniQuery& query, ExpressionLowering& expressions) {
  return JaniQueryLowering(expressions).lower(query);
}

logic::Query lower_query(const QualitativeProperty& property, ExpressionLowering& expressions) {
  return JaniQueryLowering(expressions).lower(property);
}

std::string describe_trigger(const JaniQuery& query) {
  return trigger_of(query) != nullptr ? trigger_description : "";
}

std::string describe_trigger(const QualitativeProperty& property) {
  return trigger_of(property) != nullptr ? trigger_description : "";
}

bool has_temporal(const JsonNode& formula) {
  for (std::vector pending{&formula}; !pending.empty();) {
    const JsonNode& node = *pending.back();
    pending.pop_back();
    const std::string_view op = node.op();
    if (op == "U" || op == "W" || op == "R" || op == "F" || op == "G") return true;
    if (op == "¬") pending.push_back(&node["exp"]);
    if (op == "∧" || op == "∨" || op == "⇒") pending.insert(pending.end(), {&node["left"], &node["right"]});
  }
  return false;
}

}  // namespace assay::jani
