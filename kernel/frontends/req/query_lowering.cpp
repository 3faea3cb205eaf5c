#include "kernel/frontends/req/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/scenarios.h"
#include "kernel/frontends/req/sentences.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::req {
namespace {

using ast::Expression;
using ir::ExprId;
using logic::Formula;
using ExpressionKind = Expression::Kind;

bool is_temporal(const Expression& expression) {
  return expression.kind == ExpressionKind::Temporal || std::ranges::any_of(expression.operands, is_temporal);
}

/// Joins the parts by `&&` or `||`, as a balanced tree so that the formula's depth stays small.
Formula balanced(std::span<const Formula> parts, bool is_conjunction) {
  if (parts.size() == 1) return parts.front();
  const Formula left = balanced(parts.first(parts.size() / 2), is_conjunction);
  const Formula right = balanced(parts.subspan(parts.size() / 2), is_conjunction);
  return is_conjunction ? left && right : left || right;
}

/// A *horizon* is the step at which a simulation ends the operators that have no time bound. This returns the
/// formula with *implied bounds*, so that no horizon ends such an operator earlier than `steps` steps after
/// the start of the formula. A sentence such as `after 10 s, ...` needs that.
Formula with_implied_bound(const Formula& formula, double steps) {
  if (!formula->is_temporal || steps <= 0) return formula;
  Formula::Node node{.kind = formula->kind, .operands = formula->operands, .window = formula->window};
  const bool is_until = node.kind == Formula::Kind::Until;
  if (is_until && node.window.latest == ir::infinity) {
    // The operands need no bound of their own, since they end no earlier than this operator.
    node.window.implied_bound = std::max(node.window.implied_bound, steps);
  } else {
    for (Formula& operand : node.operands)
      operand = with_implied_bound(operand, is_until ? steps - node.window.latest : steps);
  }
  return Formula(std::move(node));
}

class ReqQueryLowering {
 public:
  explicit ReqQueryLowering(InstanceScope& top)
      : recorder_(top.model()),
        pool_(top.model().expressions),
        context_{
            .scope = &top, .recorder = &recorder_, .is_query = true, .no_draws_reason = "in a property"} {}

  logic::Query lower(const ast::Property& property) {
    logic::Query query = match(
        property.body,
        [&](const Expression& written) {
          if (property.is_long_run)
            return logic::Query{logic::long_run_probability(pool_, condition(written), written.span)};
          const auto lower_premise = [&](const Expression& premise) { return condition(premise); };
          return logic::Query{
              formula(written), {}, trigger_of_formula(written, connectives).lower(pool_, lower_premise)};
        },
        [&](const ast::Sentence& written) { return sentence(written); },
        [&](const ast::Measure& written) { return logic::Query{measure(written)}; },
        [&](const ast::ExistentialQuery& written) { return existential_query(written); },
        [&](const ast::Scenario& written) { return scenario(written, property); });
    query.history = recorder_.history();
    if (property.bound) {
      query.threshold = logic::make_threshold(
          property.relation.text(), evaluate(*property.bound, double_type, {context_.scope}),
          property.bound->span, !std::holds_alternative<ast::Measure>(property.body));
    }
    return query;
  }

  ExprId importance(const Expression& written) {
    const ExprId value = convert_finite(pool_, req::lower(written, context_), double_type);
    if (!recorder_.history().advance.empty()) reject(written.span, "an importance cannot speak of the past");
    return value;
  }

 private:
  ExprId condition(const Expression& written) { return lower_condition(written, context_); }

  logic::Query scenario(const ast::Scenario& written, const ast::Property& property) {
    const std::vector<InstrumentedModel::Event> events = lower_events(written, context_);
    if (Instrumentation* instrumentation = context_.workspace().instrumentation)
      instrumentation->instrumented().scenarios.push_back({std::string(property.name->text()), *property.name,
                                                           events, written.premise_count,
                                                           recorder_.history()});
    return scenario_query(events, written.premise_count, pool_);
  }

  logic::Query existential_query(const ast::ExistentialQuery& written) {
    if (!context_.workspace().is_exhaustive) {
      reject(written.operator_token, "the path quantifier E is not supported in a simulation",
             "use assay verify, or ask P=? for how likely such a run is");
    }
    return {formula(written.formula)};
  }

  Formula formula(const Expression& written) {
    Formula result = connective(written);
    if (result->size <= logic::max_formula_size) return result;
    reject(written.span, fmt::format("written out, this formula is past the limit of {} operators",
                                     logic::max_formula_size));
  }

  Formula connective(const Expression& written) {
    const std::string_view op = written.tokens.empty() ? "" : written.tokens.front().text();
    const bool is_connective =
        written.kind == ExpressionKind::Chain && (op == "&&" || op == "||" || op == "->");
    if (written.kind == ExpressionKind::Temporal) return temporal(written);
    if (!is_temporal(written) || !(is_connective || op == "!"))
      return logic::atom(condition(written), written.span);
    if (op == "!") return !formula(written.operands.front());
    std::vector<Formula> parts;
    for (const Expression& operand : written.operands) {
      const bool is_premise = op == "->" && &operand != &written.operands.back();
      parts.push_back(is_premise ? !formula(operand) : formula(operand));
    }
    return balanced(parts, op == "&&");
  }

  Formula temporal(const Expression& written) {
    const std::string_view op = written.tokens.front().text();
    if (op == "X" && !written.bounds.empty())
      reject(written.tokens.back(), "X takes no bound", "for n ticks ahead, write F[n,n]");
    const logic::Window window = window_of(written);
    const Formula first = formula(written.operands.front());
    if (op == "X") return next(first);
    if (op == "F") return eventually(pool_, first, window);
    if (op == "G") return always(pool_, first, window);
    const Formula second = formula(written.operands.back());
    if (op == "U") return until(first, second, window);
    return op == "W" ? weak_until(first, second, window) : release(first, second, window);
  }

  /// Returns the whole ticks that lie within the operator's bound.
  logic::Window window_of(const Expression& written) {
    logic::Window window;
    if (written.bounds.empty()) return window;
    const std::string_view relation = written.tokens.back().text();
    const double first = ticks_of(written.bounds.front(), context_);
    const double last = ticks_of(written.bounds.back(), context_);
    if (!relation.starts_with('<'))
      window.earliest = relation == ">" ? std::floor(first) + 1 : std::ceil(first);
    if (!relation.starts_with('>')) window.latest = relation == "<" ? std::ceil(last) - 1 : std::floor(last);
    if (window.earliest > window.latest)
      reject(written.tokens.back().through(written.bounds.back().span), "no tick is within this bound");
    return window;
  }

  logic::RunMeasure measure(const ast::Measure& written) {
    using Measure = logic::RunMeasure::Kind;
    logic::RunMeasure result{written.kind};
    if (written.bound) result.steps = std::floor(ticks_of(*written.bound, context_));
    const TypedTerm term = req::lower(written.operand, context_);
    if (written.kind == Measure::HittingTime || written.kind == Measure::SettlingTime) {
      result.operand = convert(pool_, term, bool_type).id();
    } else {
      result.operand = term.type == bool_type ? pool_.select(term.id(), pool_.real(1), pool_.real(0))
                                              : convert_finite(pool_, term, double_type);
    }
    return result;
  }

  /// Lowers each atom and bound separately, so that all errors in a sentence are reported together.
  void check_subformulas(const SentenceFormula& subformula, Diagnostics& errors) {
    for (const SentenceFormula& operand : subformula.operands) check_subformulas(operand, errors);
    errors.attempt([&] {
      if (subformula.operands.empty()) formula(subformula);
      if (!subformula.operands.empty()) window_of(subformula);
    });
  }

  logic::Window window_of(const SentenceFormula& subformula) {
    if (subformula.deadline != nullptr)
      return {.implied_bound = std::floor(ticks_of(*subformula.deadline, context_))};
    if (subformula.expression == nullptr) return {};
    const double latest =
        std::floor(ticks_of(*subformula.expression, context_)) - (subformula.is_strict_bound ? 1 : 0);
    if (latest < 0) reject(subformula.expression->span, "no tick is within this bound");
    return {0, latest};
  }

  Formula formula(const SentenceFormula& subformula) {
    std::vector<Formula> parts;
    parts.reserve(subformula.operands.size());
    for (const SentenceFormula& operand : subformula.operands) parts.push_back(formula(operand));
    const Span span = subformula.expression != nullptr ? subformula.expression->span : Span{};
    switch (subformula.kind) {
      case SentenceFormula::Kind::Condition: return logic::atom(condition(*subformula.expression), span);
      case SentenceFormula::Kind::Active: {
        const auto [tree, mode] = context_.scope->mode(span, nullptr);
        return logic::atom(tree->is_active(*mode), span);
      }
      case SentenceFormula::Kind::TimeReached: {
        const auto ticks = static_cast<std::uint32_t>(std::ceil(ticks_of(*subformula.expression, context_)));
        return logic::atom(recorder_.has_held(pool_.boolean(true), ticks, span), span);
      }
      case SentenceFormula::Kind::Not: return !parts[0];
      case SentenceFormula::Kind::And: return parts[0] && parts[1];
      case SentenceFormula::Kind::Or: return parts[0] || parts[1];
      case SentenceFormula::Kind::Implies: return !parts[0] || parts[1];
      case SentenceFormula::Kind::X: return next(parts[0]);
      case SentenceFormula::Kind::F: return eventually(pool_, parts[0], window_of(subformula));
      case SentenceFormula::Kind::G: return always(pool_, parts[0], window_of(subformula));
      case SentenceFormula::Kind::U: return until(parts[0], parts[1], window_of(subformula));
      case SentenceFormula::Kind::W: return weak_until(parts[0], parts[1], window_of(subformula));
    }
    unreachable();
  }

  /// Returns the tick at which a scope starts or ends if that is written as a time, and otherwise 0.
  double scope_bound_tick(const std::optional<SentenceFormula>& scope_bound) {
    return scope_bound && scope_bound->kind == SentenceFormula::Kind::TimeReached
               ? std::ceil(ticks_of(*scope_bound->expression, context_))
               : 0;
  }

  logic::Query sentence(const ast::Sentence& written) {
    const SentenceSemantics semantics = translate_sentence(written);
    Diagnostics errors;
    check_subformulas(semantics.formula, errors);
    errors.throw_if_any();
    const double last_scope_bound =
        std::max(scope_bound_tick(semantics.scope_start), scope_bound_tick(semantics.scope_end));
    logic::Query query{with_implied_bound(formula(semantics.formula), last_scope_bound)};
    if (!semantics.trigger && !semantics.scope_start && !semantics.scope_end) return query;
    const auto holds = [&](const std::optional<SentenceFormula>& subformula, bool if_absent) {
      return subformula ? condition_of(pool_, formula(*subformula)) : pool_.boolean(if_absent);
    };
    // The trigger, which is the condition that makes the sentence apply, counts only within the scope.
    const ExprId scope_ends = holds(semantics.scope_end, false);
    const ExprId is_in_scope = semantics.scope_start
                                   ? recorder_.latch(holds(semantics.scope_start, true), scope_ends)
                                   : pool_.negation(recorder_.latch(scope_ends, pool_.boolean(false)));
    query.trigger = pool_.both(is_in_scope, holds(semantics.trigger, true));
    return query;
  }

  HistoryRecorder recorder_;
  ir::ExprPool& pool_;
  LoweringContext context_;
};

}  // namespace

logic::Query lower_query(const ast::Property& property, InstanceScope& top) {
  return ReqQueryLowering(top).lower(property);
}

ExprId lower_importance(const Expression& written, InstanceScope& top) {
  return ReqQueryLowering(top).importance(written);
}

}  // namespace assay::req
