#include "kernel/front/jani/query_lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/syntax/nesting.h"

namespace assay::jani {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;
using logic::Formula;

bool is_temporal(std::string_view op) {
  return op == "U" || op == "W" || op == "R" || op == "F" || op == "G";
}

class QueryLowering {
 public:
  explicit QueryLowering(Expressions& expressions)
      : expressions_(expressions),
        pool_(expressions.model().expressions),
        in_state_{&expressions.globals()},
        is_discrete_(expressions.model().time == ir::Time::Discrete) {}

  Formula path(const Node& node) {
    const syntax::Nesting nesting(depth_, node.span);
    const std::string_view op = node.op();
    if (op == "¬" && is_temporal(node["exp"].op())) return !path(node["exp"]);
    if (!is_temporal(op)) return logic::atom(expressions_.lower(node, Type::Bool, in_state_), node.span);
    const logic::Window window = window_of(node);
    if (op == "F") return eventually(pool_, path(node["exp"]), window);
    if (op == "G") return always(pool_, path(node["exp"]), window);
    const Formula left = path(node["left"]);
    const Formula right = path(node["right"]);
    if (op == "U") return until(left, right, window);
    return op == "W" ? weak_until(left, right, window) : release(left, right, window);
  }

  logic::RewardQuery expectation(const Node& node, const std::vector<std::vector<Effect>>& effects) {
    const Node* goal = node.find("reach");
    const Node* time = node.find("time-instant");
    const Node* steps = node.find("step-instant");
    if (node.find("reward-instants") != nullptr || (steps != nullptr && !is_discrete_) ||
        std::ranges::count(std::array{goal, time, steps}, nullptr) != 2)
      reject(node.span,
             "only an expectation up to just one of a goal, a time or, in a DTMC, a number of steps is "
             "supported");
    std::set<std::string_view> sums;
    for (const Node* sum : node.list("accumulate")) {
      if (sum->text() != "steps" && sum->text() != "time" && sum->text() != "exit")
        reject(sum->span, "one can accumulate steps, time and exit");
      sums.insert(sum->text());
    }
    if (goal != nullptr && sums.empty())
      reject(node.span, "a value at a goal, with nothing to accumulate, is not supported");

    const Node& reward = node["exp"];
    const ExprId in_state = expressions_.lower(reward, Type::Real, in_state_);
    logic::RewardQuery query;
    const auto earn = [&](std::optional<ir::ActionId> action, ExprId value) {
      if (pool_.constant_value(value) != 0)
        query.items.push_back({action, pool_.boolean(true), value, reward.span});
    };
    if (sums.empty() || sums.contains("time")) earn({}, in_state);
    for (ir::ActionId action = 0; action < effects.size(); ++action) {
      if (sums.contains("exit")) earn(action, in_state);
      if (sums.contains("steps")) earn(action, mean_over(effects[action], reward));
    }
    if (goal != nullptr) {
      query.extent = logic::Reach{expressions_.lower(*goal, Type::Bool, in_state_)};
    } else if (const double end = bound(time != nullptr ? *time : *steps); sums.empty()) {
      query.extent = logic::Instant{end};
    } else {
      query.extent = logic::Cumulative{end};
    }
    return query;
  }

 private:
  /// A jump earns the mean over its destinations, which leaves each expectation as it is.
  ExprId mean_over(const std::vector<Effect>& effects, const Node& reward) {
    std::vector<ExprId> terms;
    for (const auto& [probability, transients] : effects) {
      const ExprId value = expressions_.lower(reward, Type::Real, {in_state_.names, &transients});
      if (effects.size() == 1) return value;
      const ExprId is_possible = pool_.binary(BinaryOp::Less, pool_.real(0), probability);
      if (pool_.constant_value(value) != 0)
        terms.push_back(
            pool_.select(is_possible, pool_.binary(BinaryOp::Multiply, probability, value), pool_.real(0)));
    }
    return pool_.sum_of(terms);
  }

  double bound(const Node& node) {
    const double value = expressions_.evaluate(node, is_discrete_ ? Type::Int : Type::Real, *in_state_.names);
    if (!ir::Range{0, ir::max_real}.contains(value))
      reject(node.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
    return value;
  }

  logic::Window window_of(const Node& node) {
    if (!node.list("reward-bounds").empty())
      reject(node["reward-bounds"].span, "reward bounds are not supported");
    if (node.find("step-bounds") != nullptr && !is_discrete_)
      reject(node["step-bounds"].span, "step bounds in a CTMC are not supported");
    logic::Window window;
    for (const char* kind : {"time-bounds", "step-bounds"}) {
      const Node* bounds = node.find(kind);
      if (bounds == nullptr) continue;
      const auto gap = [&](const char* strictness) {
        return is_discrete_ && bounds->flag(strictness) ? 1 : 0;
      };
      if (const Node* lower = bounds->find("lower"))
        window.earliest = std::max(window.earliest, bound(*lower) + gap("lower-exclusive"));
      if (const Node* upper = bounds->find("upper"))
        window.latest = std::min(window.latest, bound(*upper) - gap("upper-exclusive"));
      const bool is_open = bounds->flag("lower-exclusive") || bounds->flag("upper-exclusive");
      if (window.earliest > window.latest || (!is_discrete_ && is_open && window.earliest == window.latest))
        reject(bounds->span, "no time is within this bound");
      if (!is_discrete_ && bounds->flag("lower-exclusive") && window.earliest == 0)
        reject(bounds->span, "a lower bound of 0 that is exclusive is not supported");
    }
    return window;
  }

  Expressions& expressions_;
  ir::ExprPool& pool_;
  Place in_state_;
  bool is_discrete_;
  int depth_ = 0;
};

}  // namespace

const Node& question_in(const Node& property) {
  // There is one initial state, so these all give its value.
  static const std::set<std::string_view> of_one_state{"values", "min", "max", "avg", "sum", "∀", "∃"};
  const Node& filter = property["expression"];
  if (filter.op() != "filter") return filter;
  if (filter["states"].op() != "initial")
    reject(filter["states"].span, "only a filter over the initial state is supported");
  if (!of_one_state.contains(filter["fun"].text()))
    reject(filter["fun"].span, "this filter is not supported");
  return filter["values"];
}

bool is_expectation(const Node& question) { return question.op() == "Emin" || question.op() == "Emax"; }

logic::Query lower_query(const Node& question, const std::vector<std::vector<Effect>>& effects,
                         Expressions& expressions) {
  QueryLowering lowering(expressions);
  const std::string_view op = question.op();
  if (is_expectation(question)) return {lowering.expectation(question, effects)};
  if (op == "Smin" || op == "Smax") reject(question.span, "long-run properties are not supported");
  if (op != "Pmin" && op != "Pmax")
    reject(question.span,
           "only a probability or an expectation by itself is supported, and no threshold or arithmetic");
  const Formula formula = lowering.path(question["exp"]);
  check_size(formula, question.span);
  return {formula};
}

}  // namespace assay::jani
