#include "kernel/front/prism/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/base/spelling.h"
#include "kernel/front/prism/grammar.h"
#include "kernel/front/triggers.h"

namespace assay::prism {
namespace {

using ir::ExprId;
using logic::Formula;
using Kind = ast::Expression::Kind;

bool is_temporal(const ast::Expression& formula) {
  return formula.kind == Kind::Temporal || std::ranges::any_of(formula.operands, is_temporal);
}

constexpr front::Connectives connectives{"=>", "&", "|"};

front::Trigger trigger_of(const ast::Query& query) {
  const bool is_path = query.kind == ast::Query::Kind::Probability;
  return is_path ? trigger_of_formula(query.operand, connectives) : front::Trigger{};
}

class QueryLowering {
 public:
  QueryLowering(Scope& scope, ir::Model& model)
      : scope_(scope), pool_(model.expressions), discrete_(model.time == ir::Time::Discrete) {}

  logic::Query subject(const ast::Query& query, const std::vector<RewardStructure>& rewards) {
    const auto reward = [&](auto extent) {
      return logic::Query{logic::RewardQuery{structure(query, rewards).items, extent}};
    };
    switch (query.kind) {
      case ast::Query::Kind::Probability: return {path(query.operand)};
      case ast::Query::Kind::Reach: return reward(logic::Reach{condition(query.operand)});
      case ast::Query::Kind::Cumulative: return reward(logic::Cumulative{time(query.operand)});
      case ast::Query::Kind::Instant: return reward(logic::Instant{time(query.operand)});
      case ast::Query::Kind::LongRunReward: return reward(logic::LongRun{});
      case ast::Query::Kind::LongRunShare:
        return {logic::long_run_share(pool_, condition(query.operand), query.operand.span)};
    }
    unreachable();
  }

 private:
  Formula path(const ast::Expression& formula) {
    Formula result = lower_path(formula);
    check_size(result, formula.span);
    return result;
  }

  ExprId condition(const ast::Expression& formula) {
    return scope_.lower(formula, ir::Type::Bool, in_property);
  }

  double time(const ast::Expression& bound) {
    const double value = scope_.evaluate(bound, discrete_ ? ir::Type::Int : ir::Type::Real);
    if (value >= 0 && value <= ir::max_real) return value;
    reject(bound.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
  }

  const RewardStructure& structure(const ast::Query& query, const std::vector<RewardStructure>& rewards) {
    if (rewards.empty()) reject(query.head, "the model has no rewards");
    if (!query.structure) return rewards.front();
    if (query.structure->kind != Kind::Quoted) {
      const double number = scope_.evaluate(*query.structure, ir::Type::Int);
      if (number >= 1 && number <= static_cast<double>(rewards.size()))
        return rewards[static_cast<std::size_t>(number) - 1];
      reject(query.structure->span, fmt::format("the model's rewards are numbered 1 to {}", rewards.size()));
    }
    const Span& name = query.structure->marks.front();
    std::vector<std::string> known;
    for (const RewardStructure& candidate : rewards) {
      if (candidate.name == name.text()) return candidate;
      known.push_back(candidate.name);
    }
    reject(name, fmt::format("there are no rewards named \"{}\"", name.text()),
           did_you_mean(name.text(), known));
  }

  Formula lower_path(const ast::Expression& formula) {
    const std::string_view op =
        is_temporal(formula) && !formula.marks.empty() ? formula.marks.front().text() : "";
    if (formula.kind == Kind::Temporal) return temporal(op, formula);
    if (op == "!") return !path(formula.operands.front());
    if (op == "&" || op == "|" || op == "=>" || op == "<=>") return chain(op, formula);
    return logic::atom(condition(formula), formula.span);
  }

  Formula temporal(std::string_view op, const ast::Expression& formula) {
    const Formula a =
        formula.operands.size() == 2 ? path(formula.operands.front()) : logic::atom(pool_.boolean(true));
    const Formula b = path(formula.operands.back());
    if (op == "X") {
      if (!formula.bounds.empty()) reject(formula.marks.back(), "X takes no bound");
      return next(b);
    }
    if (op == "G") return always(pool_, b, window_of(formula));
    if (op == "R") return release(a, b, window_of(formula));
    if (op == "W") return weak_until(a, b, window_of(formula));
    return until(a, b, window_of(formula));
  }

  /// `a => b => c` is `!a | !b | c`, so every chain can be folded from the left.
  Formula chain(std::string_view op, const ast::Expression& formula) {
    std::optional<Formula> result;
    for (const ast::Expression& operand : formula.operands) {
      const bool is_premise = op == "=>" && &operand != &formula.operands.back();
      const Formula more = is_premise ? !path(operand) : path(operand);
      result = result ? connect(op, *result, more) : more;
      check_size(*result, formula.span);
    }
    return *result;
  }

  static Formula connect(std::string_view op, const Formula& a, const Formula& b) {
    if (op == "<=>") return (a && b) || (!a && !b);
    return op == "&" ? a && b : a || b;
  }

  logic::Window window_of(const ast::Expression& formula) {
    logic::Window window;
    if (formula.bounds.empty()) return window;
    const std::string_view relation = formula.marks.back().text();
    const double first = time(formula.bounds.front());
    const double strictness = discrete_ && (relation == "<" || relation == ">") ? 1 : 0;
    if (!relation.starts_with('<')) window.earliest = first + strictness;
    if (!relation.starts_with('>')) window.latest = time(formula.bounds.back()) - strictness;
    const Span bound = formula.marks.back().through(formula.bounds.back().span);
    if (window.earliest > window.latest || (relation == "<" && first == 0))
      reject(bound, "no time is within this bound");
    if (discrete_ && window.earliest > ir::max_int) reject(bound, "this bound does not fit in 32 bits");
    return window;
  }

  Scope& scope_;
  ir::ExprPool& pool_;
  bool discrete_;
};

}  // namespace

logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards, Scope& scope,
                         ir::Model& model) {
  using enum ast::Query::Kind;
  logic::Query lowered = QueryLowering(scope, model).subject(query, rewards);
  lowered.trigger = trigger_of(query).lower(model.expressions, [&](const ast::Expression& premise) {
    return scope.lower(premise, ir::Type::Bool, in_property);
  });
  if (query.bound) {
    lowered.threshold =
        logic::make_threshold(query.relation.text(), scope.evaluate(*query.bound, ir::Type::Real),
                              query.bound->span, query.kind == Probability || query.kind == LongRunShare);
  }
  return lowered;
}

std::string describe_trigger(const ast::Query& query) {
  return trigger_of(query).spell(connectives, grammar());
}

}  // namespace assay::prism
