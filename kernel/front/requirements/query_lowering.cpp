#include "kernel/front/requirements/query_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/front/requirements/scenarios.h"
#include "kernel/front/requirements/sentences.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/timing.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ir::ExprId;
using logic::Formula;
using Kind = Expression::Kind;

bool is_temporal(const Expression& expression) {
  return expression.kind == Kind::Temporal || std::ranges::any_of(expression.operands, is_temporal);
}

Formula balanced(std::span<const Formula> parts, bool is_conjunction) {
  if (parts.size() == 1) return parts.front();
  const Formula left = balanced(parts.first(parts.size() / 2), is_conjunction);
  const Formula right = balanced(parts.subspan(parts.size() / 2), is_conjunction);
  return is_conjunction ? left && right : left || right;
}

/// Returns the formula with implied bounds, so that a horizon cannot end any unbounded operator earlier than
/// `steps` steps after the start of the formula.
Formula outlasting(const Formula& formula, double steps) {
  if (!formula->is_temporal || steps <= 0) return formula;
  Formula::Node node{.kind = formula->kind, .operands = formula->operands, .window = formula->window};
  const bool is_until = node.kind == Formula::Kind::Until;
  if (is_until && node.window.latest == ir::infinity) {
    // The operands need no bound of their own, since they end no earlier than this operator.
    node.window.implied_bound = std::max(node.window.implied_bound, steps);
  } else {
    for (Formula& operand : node.operands)
      operand = outlasting(operand, is_until ? steps - node.window.latest : steps);
  }
  return Formula(std::move(node));
}

class QueryLowering {
 public:
  explicit QueryLowering(Scope& top)
      : recorder_(top.model()),
        pool_(top.model().expressions),
        place_{.scope = &top, .recorder = &recorder_, .is_query = true, .without_draws = "in a property"} {}

  logic::Query lower(const ast::Property& property) {
    logic::Query query = match(
        property.body,
        [&](const Expression& written) {
          if (property.is_long_run)
            return logic::Query{logic::long_run_share(pool_, condition(written), written.span)};
          const auto lower_premise = [&](const Expression& premise) { return condition(premise); };
          return logic::Query{
              formula(written), {}, trigger_of_formula(written, connectives).lower(pool_, lower_premise)};
        },
        [&](const ast::Sentence& written) { return sentence(written); },
        [&](const ast::Measure& written) { return logic::Query{measure(written)}; },
        [&](const ast::Judgement& written) { return judgement(written); },
        [&](const ast::Scenario& written) { return scenario(written, property); });
    query.history = recorder_.history();
    if (property.bound) {
      query.threshold = logic::make_threshold(
          property.relation.text(), evaluate(*property.bound, double_type, {place_.scope}),
          property.bound->span, !std::holds_alternative<ast::Measure>(property.body));
    }
    return query;
  }

  ExprId importance(const Expression& written) {
    const ExprId value = checked(pool_, requirements::lower(written, place_), double_type);
    if (!recorder_.history().advance.empty()) reject(written.span, "an importance cannot speak of the past");
    return value;
  }

 private:
  ExprId condition(const Expression& written) { return lower_condition(written, place_); }

  logic::Query scenario(const ast::Scenario& written, const ast::Property& property) {
    const std::vector<Anatomy::Event> events = lower_events(written, place_);
    if (Survey* survey = place_.workspace().survey)
      survey->anatomy().scenarios.push_back({std::string(property.name->text()), *property.name, events,
                                             written.premises, recorder_.history()});
    return query_of(events, written.premises, pool_);
  }

  logic::Query judgement(const ast::Judgement& written) {
    if (!place_.workspace().is_exhaustive) {
      reject(written.head, "the path quantifier E is not supported in a simulation",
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
    const std::string_view op = written.marks.empty() ? "" : written.marks.front().text();
    const bool is_junction = written.kind == Kind::Chain && (op == "&&" || op == "||" || op == "->");
    if (written.kind == Kind::Temporal) return temporal(written);
    if (!is_temporal(written) || !(is_junction || op == "!"))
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
    const std::string_view op = written.marks.front().text();
    if (op == "X" && !written.bounds.empty())
      reject(written.marks.back(), "X takes no bound", "for n ticks ahead, write F[n,n]");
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
    const std::string_view relation = written.marks.back().text();
    const double first = ticks_of(written.bounds.front(), place_);
    const double last = ticks_of(written.bounds.back(), place_);
    if (!relation.starts_with('<'))
      window.earliest = relation == ">" ? std::floor(first) + 1 : std::ceil(first);
    if (!relation.starts_with('>')) window.latest = relation == "<" ? std::ceil(last) - 1 : std::floor(last);
    if (window.earliest > window.latest)
      reject(written.marks.back().through(written.bounds.back().span), "no tick is within this bound");
    return window;
  }

  logic::Measure measure(const ast::Measure& written) {
    using Measure = logic::Measure::Kind;
    logic::Measure result{written.kind};
    if (written.bound) result.steps = std::floor(ticks_of(*written.bound, place_));
    const Term term = requirements::lower(written.operand, place_);
    if (written.kind == Measure::Arrival || written.kind == Measure::Settling) {
      result.operand = convert(pool_, term, bool_type).id();
    } else {
      result.operand = term.type == bool_type ? pool_.select(term.id(), pool_.real(1), pool_.real(0))
                                              : checked(pool_, term, double_type);
    }
    return result;
  }

  /// Lowers each atom and bound separately, so that all errors in a sentence are reported together.
  void check_parts(const Phrase& phrase, Diagnostics& errors) {
    for (const Phrase& operand : phrase.operands) check_parts(operand, errors);
    errors.attempt([&] {
      if (phrase.operands.empty()) formula(phrase);
      if (!phrase.operands.empty()) window_of(phrase);
    });
  }

  logic::Window window_of(const Phrase& phrase) {
    if (phrase.deadline != nullptr) return {.implied_bound = std::floor(ticks_of(*phrase.deadline, place_))};
    if (phrase.written == nullptr) return {};
    const double latest = std::floor(ticks_of(*phrase.written, place_)) - (phrase.ends_a_tick_early ? 1 : 0);
    if (latest < 0) reject(phrase.written->span, "no tick is within this bound");
    return {0, latest};
  }

  Formula formula(const Phrase& phrase) {
    std::vector<Formula> parts;
    parts.reserve(phrase.operands.size());
    for (const Phrase& operand : phrase.operands) parts.push_back(formula(operand));
    const Span span = phrase.written != nullptr ? phrase.written->span : Span{};
    switch (phrase.kind) {
      case Phrase::Kind::Condition: return logic::atom(condition(*phrase.written), span);
      case Phrase::Kind::Active: {
        const auto [tree, mode] = place_.scope->mode(span, nullptr);
        return logic::atom(tree->is_active(*mode), span);
      }
      case Phrase::Kind::TimeHasCome: {
        const auto ticks = static_cast<std::uint32_t>(std::ceil(ticks_of(*phrase.written, place_)));
        return logic::atom(recorder_.has_held(pool_.boolean(true), ticks, span), span);
      }
      case Phrase::Kind::Not: return !parts[0];
      case Phrase::Kind::And: return parts[0] && parts[1];
      case Phrase::Kind::Or: return parts[0] || parts[1];
      case Phrase::Kind::Implies: return !parts[0] || parts[1];
      case Phrase::Kind::X: return next(parts[0]);
      case Phrase::Kind::F: return eventually(pool_, parts[0], window_of(phrase));
      case Phrase::Kind::G: return always(pool_, parts[0], window_of(phrase));
      case Phrase::Kind::U: return until(parts[0], parts[1], window_of(phrase));
      case Phrase::Kind::W: return weak_until(parts[0], parts[1], window_of(phrase));
    }
    unreachable();
  }

  /// Returns the tick at which a scope starts or ends if that is written as a time, and otherwise 0.
  double tick_of(const std::optional<Phrase>& limit) {
    return limit && limit->kind == Phrase::Kind::TimeHasCome ? std::ceil(ticks_of(*limit->written, place_))
                                                             : 0;
  }

  logic::Query sentence(const ast::Sentence& written) {
    const Meaning meaning = meaning_of(written);
    Diagnostics errors;
    check_parts(meaning.formula, errors);
    errors.throw_if_any();
    const double last_limit = std::max(tick_of(meaning.opens), tick_of(meaning.closes));
    logic::Query query{outlasting(formula(meaning.formula), last_limit)};
    if (!meaning.trigger && !meaning.opens && !meaning.closes) return query;
    const auto holds = [&](const std::optional<Phrase>& phrase, bool if_absent) {
      return phrase ? condition_of(pool_, formula(*phrase)) : pool_.boolean(if_absent);
    };
    const ExprId closes = holds(meaning.closes, false);
    const ExprId is_in_scope = meaning.opens ? recorder_.latch(holds(meaning.opens, true), closes)
                                             : pool_.negation(recorder_.latch(closes, pool_.boolean(false)));
    query.trigger = pool_.both(is_in_scope, holds(meaning.trigger, true));
    return query;
  }

  Recorder recorder_;
  ir::ExprPool& pool_;
  Place place_;
};

}  // namespace

logic::Query lower_query(const ast::Property& property, Scope& top) {
  return QueryLowering(top).lower(property);
}

ExprId lower_importance(const Expression& written, Scope& top) {
  return QueryLowering(top).importance(written);
}

}  // namespace assay::requirements
