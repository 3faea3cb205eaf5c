#include "kernel/frontends/prism/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/triggers.h"
#include "kernel/support/errors.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using ir::ExprId;
using logic::Formula;
using ExpressionKind = ast::Expression::Kind;

bool is_temporal(const ast::Expression& formula) {
  return formula.kind == ExpressionKind::Temporal || std::ranges::any_of(formula.operands, is_temporal);
}

constexpr frontends::Connectives connectives{"=>", "&", "|"};

frontends::Trigger trigger_of(const ast::Query& query) {
  const bool is_path = query.kind == ast::Query::Kind::Probability;
  return is_path ? trigger_of_formula(query.operand, connectives) : frontends::Trigger{};
}

/// A threshold without min or max must hold under all schedulers, so the worst case decides it.
Optimum optimum_over_schedulers(const ast::Query& query) {
  if (query.optimum != Optimum::None || !query.bound) return query.optimum;
  return query.relation.text().starts_with('>') ? Optimum::Minimum : Optimum::Maximum;
}

class PrismQueryLowering {
 public:
  PrismQueryLowering(PrismScope& scope, ir::Model& model)
      : scope_(scope), pool_(model.expressions), discrete_(model.time() == ir::Time::Discrete) {}

  logic::Query lower(const ast::Query& query, const std::vector<RewardStructure>& rewards) {
    const auto reward = [&](auto kind) {
      return logic::Query{logic::RewardQuery{reward_structure(query, rewards).items, kind}};
    };
    switch (query.kind) {
      case ast::Query::Kind::Probability: return {path(query.operand)};
      case ast::Query::Kind::Reachability: return reward(logic::ReachabilityReward{condition(query.operand)});
      case ast::Query::Kind::Cumulative: return reward(logic::CumulativeReward{time(query.operand)});
      case ast::Query::Kind::Instantaneous: return reward(logic::InstantaneousReward{time(query.operand)});
      case ast::Query::Kind::LongRunReward: return reward(logic::LongRunAverage{});
      case ast::Query::Kind::LongRunProbability:
        return {logic::long_run_probability(pool_, condition(query.operand), query.operand.span)};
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
    return scope_.lower(formula, ir::Type::Bool, property_context);
  }

  double time(const ast::Expression& bound) {
    const double value = scope_.evaluate(bound, discrete_ ? ir::Type::Int : ir::Type::Real);
    if (value >= 0 && value <= ir::max_real) return value;
    reject(bound.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
  }

  const RewardStructure& reward_structure(const ast::Query& query,
                                          const std::vector<RewardStructure>& rewards) {
    if (rewards.empty()) reject(query.operator_token, "the model has no rewards");
    if (!query.reward_structure) return rewards.front();
    if (query.reward_structure->kind != ExpressionKind::Quoted) {
      const double number = scope_.evaluate(*query.reward_structure, ir::Type::Int);
      if (number >= 1 && number <= static_cast<double>(rewards.size()))
        return rewards[static_cast<std::size_t>(number) - 1];
      reject(query.reward_structure->span,
             fmt::format("the model's rewards are numbered 1 to {}", rewards.size()));
    }
    const Span& name = query.reward_structure->tokens.front();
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
        is_temporal(formula) && !formula.tokens.empty() ? formula.tokens.front().text() : "";
    if (formula.kind == ExpressionKind::Temporal) return temporal(op, formula);
    if (op == "!") return !path(formula.operands.front());
    if (op == "&" || op == "|" || op == "=>" || op == "<=>") return chain(op, formula);
    return logic::atom(condition(formula), formula.span);
  }

  Formula temporal(std::string_view op, const ast::Expression& formula) {
    const Formula a =
        formula.operands.size() == 2 ? path(formula.operands.front()) : logic::atom(pool_.boolean(true));
    const Formula b = path(formula.operands.back());
    if (op == "X") {
      if (!formula.bounds.empty()) reject(formula.tokens.back(), "X takes no bound");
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
    const std::string_view relation = formula.tokens.back().text();
    const double first = time(formula.bounds.front());
    const double strictness = discrete_ && (relation == "<" || relation == ">") ? 1 : 0;
    if (!relation.starts_with('<')) window.earliest = first + strictness;
    if (!relation.starts_with('>')) window.latest = time(formula.bounds.back()) - strictness;
    const Span bound = formula.tokens.back().through(formula.bounds.back().span);
    if (window.earliest > window.latest || (relation == "<" && first == 0))
      reject(bound, "no time is within this bound");
    if (discrete_ && window.earliest > ir::max_int) reject(bound, "this bound does not fit in 32 bits");
    return window;
  }

  PrismScope& scope_;
  ir::ExprPool& pool_;
  bool discrete_;
};

}  // namespace

logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards,
                         PrismScope& scope, ir::Model& model) {
  using enum ast::Query::Kind;
  logic::Query lowered = PrismQueryLowering(scope, model).lower(query, rewards);
  lowered.trigger = trigger_of(query).lower(model.expressions, [&](const ast::Expression& premise) {
    return scope.lower(premise, ir::Type::Bool, property_context);
  });
  if (query.bound) {
    lowered.threshold = logic::make_threshold(query.relation.text(),
                                              scope.evaluate(*query.bound, ir::Type::Real), query.bound->span,
                                              query.kind == Probability || query.kind == LongRunProbability);
  }
  return lowered;
}

void describe_query(const ast::Query& query, bool has_nondeterminism, frontends::Property& property) {
  using enum ast::Query::Kind;
  property.is_reward = query.kind != Probability;
  property.quantifier = query.quantifier;
  property.optimum = has_nondeterminism ? optimum_over_schedulers(query) : Optimum::None;
  property.is_long_run = query.kind == LongRunProbability || query.kind == LongRunReward;
  property.trigger = trigger_of(query).to_string(connectives, grammar());
}

void check_nondeterminism_is_resolved(const ast::Query& query, bool is_exhaustive) {
  if (query.quantifier != logic::Quantifier::Quantitative) return;
  if (is_exhaustive) reject(query.operator_token, "only check takes a probability or reward of an MDP");
  if (optimum_over_schedulers(query) != Optimum::None) return;
  reject(query.operator_token, "in an MDP, this depends on how its choices are made",
         fmt::format("ask {0}min=? or {0}max=?; if choices are left to chance, begin the model with 'dtmc'",
                     query.operator_token.text()));
}

}  // namespace assay::prism
