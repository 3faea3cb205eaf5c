#include "kernel/frontends/prism/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/state_queries.h"
#include "kernel/frontends/triggers.h"
#include "kernel/support/errors.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using ir::ExprId;
using logic::Formula;
using ExpressionKind = ast::Expression::Kind;

bool is_reward_bound(const ast::Expression& bound) { return bound.kind == ExpressionKind::List; }

constexpr frontends::Connectives connectives{"=>", "&", "|"};

frontends::Trigger trigger_of(const ast::Query& query) {
  // A premise may first hold after a reward bound is exceeded, and the monitor of a trigger sees only times.
  bool has_reward_bound = false;
  for_each_subexpression(query.operand,
                         [&](const ast::Expression& part) { has_reward_bound |= is_reward_bound(part); });
  const bool is_path = query.kind == ast::Query::Kind::Probability;
  return is_path && !has_reward_bound ? trigger_of_formula(query.operand, connectives) : frontends::Trigger{};
}

/// A threshold without min or max must hold under all schedulers, so the worst case decides it.
Optimum optimum_over_schedulers(const ast::Query& query) {
  if (query.optimum != Optimum::None || !query.bound) return query.optimum;
  return query.relation.text().starts_with('>') ? Optimum::Minimum : Optimum::Maximum;
}

void check_nondeterminism_is_resolved(const ast::Query& query, bool is_exhaustive) {
  if (query.quantifier != logic::Quantifier::Quantitative) return;
  if (is_exhaustive) reject(query.operator_token, "only check takes a probability or reward of an MDP");
  if (optimum_over_schedulers(query) != Optimum::None) return;
  reject(query.operator_token, "in an MDP, this depends on how its choices are made",
         fmt::format("ask {0}min=? or {0}max=?; if choices are left to chance, add {1} uniform",
                     query.operator_token.text(), Option::Scheduler));
}

/// Whether every run that satisfies the formula has a prefix that shows it, as far as the syntax tells: no
/// Until may be negated.
bool is_co_safe(const Formula& formula, bool is_negated) {
  if (formula->kind == Formula::Kind::Until && is_negated) return false;
  return std::ranges::all_of(formula->operands, [&](const Formula& operand) {
    return is_co_safe(operand, is_negated != (formula->kind == Formula::Kind::Not));
  });
}

/// Lowers what is between the brackets of one query.
class PrismQueryLowering {
 public:
  explicit PrismQueryLowering(const QueryTarget& target)
      : scope_(target.scope),
        pool_(target.model.expressions),
        rewards_(target.rewards),
        discrete_(target.model.time() == ir::Time::Discrete) {}

  logic::Query lower(const ast::Query& query) && {
    const auto reward = [&](auto kind) {
      return logic::Query{logic::RewardQuery{reward_items(query), kind}};
    };
    switch (query.kind) {
      case ast::Query::Kind::Probability: return probability(query.operand);
      case ast::Query::Kind::Reachability: return reward(logic::ReachabilityReward{condition(query.operand)});
      case ast::Query::Kind::Cumulative: return reward(logic::CumulativeReward{time(query.operand)});
      case ast::Query::Kind::Instantaneous: return reward(logic::InstantaneousReward{time(query.operand)});
      case ast::Query::Kind::Total: return reward(logic::TotalReward{});
      case ast::Query::Kind::CoSafe: return reward(logic::CoSafeReward{co_safe_path(query.operand)});
      case ast::Query::Kind::LongRunReward: return reward(logic::LongRunAverage{});
      case ast::Query::Kind::LongRunProbability:
        return {logic::long_run_probability(pool_, condition(query.operand), query.operand.span)};
    }
    unreachable();
  }

 private:
  logic::Query probability(const ast::Expression& written) {
    const Formula formula = path(written);
    if (!reward_bounds_.empty() && !as_simple_path(formula))
      reject(written.span, "reward bounds are not supported in a formula with several temporal operators");
    return {.subject = formula, .reward_bounds = std::move(reward_bounds_)};
  }

  Formula co_safe_path(const ast::Expression& written) {
    for_each_subexpression(written, [](const ast::Expression& part) {
      if (!part.bounds.empty())
        reject(part.tokens.front().through(part.bounds.back().span),
               fmt::format("a bound on the {} of a reward is not supported", part.tokens.front().text()));
    });
    Formula formula = path(written);
    if (!is_co_safe(formula, false))
      reject(written.span, "a reward needs a co-safe formula, which a finite part of a run can satisfy",
             "use X, F and U, and negate only conditions on the state");
    return formula;
  }

  Formula path(const ast::Expression& formula) {
    Formula result = lower_path(formula);
    check_size(result, formula.span);
    return result;
  }

  ExprId condition(const ast::Expression& formula) {
    return scope_.lower(formula, ir::Type::Bool, property_context);
  }

  double time(const ast::Expression& bound) {
    return amount(bound, discrete_ ? ir::Type::Int : ir::Type::Real);
  }

  double amount(const ast::Expression& bound, ir::Type type) {
    const double value = scope_.evaluate(bound, type);
    if (value >= 0 && value <= ir::max_real) return value;
    reject(bound.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
  }

  std::vector<logic::RewardItem> reward_items(const ast::Query& query) {
    if (query.is_time) return {{std::nullopt, pool_.boolean(true), pool_.real(1), query.operator_token}};
    if (query.reward_structure) return reward_structure(*query.reward_structure).items;
    if (rewards_.empty()) reject(query.operator_token, "the model has no rewards");
    return rewards_.front().items;
  }

  const RewardStructure& reward_structure(const ast::Expression& name_or_number) {
    if (rewards_.empty()) reject(name_or_number.span, "the model has no rewards");
    if (name_or_number.kind != ExpressionKind::Quoted) {
      const double number = scope_.evaluate(name_or_number, ir::Type::Int);
      if (number >= 1 && number <= static_cast<double>(rewards_.size()))
        return rewards_[static_cast<std::size_t>(number) - 1];
      reject(name_or_number.span, fmt::format("the model's rewards are numbered 1 to {}", rewards_.size()));
    }
    const Span& name = name_or_number.tokens.front();
    std::vector<std::string> known;
    for (const RewardStructure& candidate : rewards_) {
      if (candidate.name == name.text()) return candidate;
      known.push_back(candidate.name);
    }
    reject(name, fmt::format("there are no rewards named \"{}\"", name.text()),
           did_you_mean(name.text(), known));
  }

  Formula lower_path(const ast::Expression& formula) {
    const std::string_view op =
        ast::is_temporal(formula) && !formula.tokens.empty() ? formula.tokens.front().text() : "";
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
    for (const ast::Expression& bound : formula.bounds) {
      if (is_reward_bound(bound)) add_reward_bound(op, bound);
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

  void add_reward_bound(std::string_view op, const ast::Expression& written) {
    const std::string_view relation = written.tokens.front().text();
    const bool is_strict = relation == "<" || relation == ">";
    logic::RewardBound bound{reward_structure(written.operands.front()).items};
    if (!relation.starts_with('<'))
      bound.lower = {amount(written.operands[1], ir::Type::Real), true, is_strict};
    if (!relation.starts_with('>'))
      bound.upper = {amount(written.operands.back(), ir::Type::Real), false, is_strict};
    if (bound.lower && bound.upper && bound.lower->bound > bound.upper->bound)
      reject(written.span, "no reward is within this bound");
    if (bound.lower && op == "W") reject(written.span, "a lower reward bound on W is not supported");
    reward_bounds_.push_back(std::move(bound));
  }

  logic::Window window_of(const ast::Expression& formula) {
    logic::Window window;
    const auto first_end = std::ranges::find_if_not(formula.bounds, is_reward_bound);
    if (first_end == formula.bounds.end()) return window;
    const std::string_view relation = formula.tokens.back().text();
    const double first = time(*first_end);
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
  const std::vector<RewardStructure>& rewards_;
  bool discrete_;
  std::vector<logic::RewardBound> reward_bounds_;
};

logic::Query lower_with_threshold(const ast::Query& query, const QueryTarget& target, QueryOptions options) {
  using enum ast::Query::Kind;
  if (options.has_nondeterminism) check_nondeterminism_is_resolved(query, options.is_exhaustive);
  logic::Query lowered = PrismQueryLowering(target).lower(query);
  if (options.is_exhaustive && !lowered.reward_bounds.empty())
    reject(query.span, "only check takes reward bounds");
  if (query.bound) {
    lowered.threshold = logic::make_threshold(
        query.relation.text(), target.scope.evaluate(*query.bound, ir::Type::Real), query.bound->span,
        query.kind == Probability || query.kind == LongRunProbability);
  }
  return lowered;
}

/// Lowers the queries and filters of a property from the inside out.
class NestedQueryLowering {
 public:
  NestedQueryLowering(const ParsedPrismProperty& property, const QueryTarget& target, QueryOptions options)
      : property_(property), target_(target), options_(options) {}

  logic::Query lower(const ast::Expression& written) {
    const auto* query = std::get_if<ast::Query>(property_.find(written));
    const auto* filter = std::get_if<ast::Filter>(property_.find(written));
    std::vector<logic::Subquery> subqueries;
    if (filter != nullptr) {
      add_subqueries(filter->operand, subqueries);
      if (filter->states) add_subqueries(*filter->states, subqueries);
    } else {
      add_subqueries(query != nullptr ? query->operand : written, subqueries);
    }
    // A named property may also occur further inside, where it has another variable. So these come last.
    for (const logic::Subquery& subquery : subqueries)
      target_.scope.define_query_value(subquery.span, target_.model.read(subquery.variable));
    logic::Query lowered =
        query != nullptr ? lower_with_threshold(*query, target_, options_) : lower_plain(written, filter);
    lowered.subqueries = std::move(subqueries);
    return lowered;
  }

 private:
  void add_subqueries(const ast::Expression& part, std::vector<logic::Subquery>& subqueries) {
    for (const ast::Expression& operand : part.operands) add_subqueries(operand, subqueries);
    const ParsedPrismProperty::Operator* found = property_.find(part);
    const auto is_same = [&](const logic::Subquery& known) {
      return known.span.text().data() == part.span.text().data();
    };
    if (found == nullptr || std::ranges::any_of(subqueries, is_same)) return;
    const auto* query = std::get_if<ast::Query>(found);
    const Optimum optimum =
        query != nullptr && options_.has_nondeterminism ? optimum_over_schedulers(*query) : Optimum::None;
    subqueries.push_back(frontends::make_subquery(target_.model, lower(part), optimum, part.span));
  }

  /// Lowers a filter or, if that is null, the expression.
  logic::Query lower_plain(const ast::Expression& written, const ast::Filter* filter) {
    PrismScope& scope = target_.scope;
    ir::ExprPool& pool = target_.model.expressions;
    if (filter == nullptr) return {logic::StateExpression{scope.lower(written, property_context)}};
    const ExprId value = scope.lower(filter->operand, property_context);
    frontends::check_filter_operand(operator_of(*filter), pool[value].type, filter->operand.span);
    const ExprId states =
        filter->states ? scope.lower(*filter->states, ir::Type::Bool, property_context) : pool.boolean(true);
    return {logic::Filter{operator_of(*filter), value, states}};
  }

  const ParsedPrismProperty& property_;
  const QueryTarget& target_;
  QueryOptions options_;
};

}  // namespace

logic::Query lower_query(const ast::Query& query, const QueryTarget& target, QueryOptions options) {
  logic::Query lowered = lower_with_threshold(query, target, options);
  lowered.trigger = trigger_of(query).lower(target.model.expressions, [&](const ast::Expression& premise) {
    return target.scope.lower(premise, ir::Type::Bool, property_context);
  });
  return lowered;
}

logic::Query lower_for_solver(const ParsedPrismProperty& property, const QueryTarget& target,
                              QueryOptions options) {
  return NestedQueryLowering(property, target, options).lower(property.body);
}

void describe_query(const ast::Query& query, bool has_nondeterminism, frontends::Property& property) {
  using enum ast::Query::Kind;
  property.is_reward = query.kind != Probability;
  property.quantifier = query.quantifier;
  property.optimum = has_nondeterminism ? optimum_over_schedulers(query) : Optimum::None;
  property.is_long_run = query.kind == LongRunProbability || query.kind == LongRunReward;
  property.trigger = trigger_of(query).to_string(connectives, grammar());
}

}  // namespace assay::prism
