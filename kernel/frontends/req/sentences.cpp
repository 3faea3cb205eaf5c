#include "kernel/frontends/req/sentences.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/frontends/req/grammar.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/syntax/lexer.h"

namespace assay::req {
namespace {

using ast::Expression;
using ast::Sentence;
using OptionalBound = std::optional<Expression>;
using SentenceFormulaKind = SentenceFormula::Kind;
using Pattern = Sentence::Pattern;
using SentenceScope = Sentence::Scope;

bool is_one_term(const Expression& written) {
  return written.kind != Expression::Kind::Chain && written.kind != Expression::Kind::Conditional;
}

std::string parenthesise(const SentenceFormula& subformula) {
  const bool is_bare =
      subformula.kind == SentenceFormulaKind::Active || subformula.kind == SentenceFormulaKind::Not ||
      (subformula.kind == SentenceFormulaKind::Condition && is_one_term(*subformula.expression));
  return is_bare ? subformula.to_string() : "(" + subformula.to_string() + ")";
}

SentenceFormula operator!(const SentenceFormula& a) {
  return a.kind == SentenceFormulaKind::Not ? a.operands.front()
                                            : SentenceFormula{SentenceFormulaKind::Not, {a}};
}
SentenceFormula operator&&(const SentenceFormula& a, const SentenceFormula& b) {
  return {SentenceFormulaKind::And, {a, b}};
}
SentenceFormula operator||(const SentenceFormula& a, const SentenceFormula& b) {
  return {SentenceFormulaKind::Or, {a, b}};
}
SentenceFormula implies(const SentenceFormula& a, const SentenceFormula& b) {
  return {SentenceFormulaKind::Implies, {a, b}};
}
SentenceFormula active(const Expression& mode) { return {SentenceFormulaKind::Active, {}, &mode}; }
SentenceFormula temporal(SentenceFormulaKind kind, std::vector<SentenceFormula> operands,
                         const OptionalBound& bound = {}) {
  return {kind, std::move(operands), bound ? &*bound : nullptr};
}

std::optional<SentenceFormula> trigger_formula(const frontends::Trigger& trigger) {
  std::optional<SentenceFormula> any;
  for (const frontends::Trigger::Premises& premises : trigger.implications) {
    std::optional<SentenceFormula> all;
    for (const frontends::Trigger::Premise& premise : premises) {
      const SentenceFormula written{SentenceFormulaKind::Condition, {}, premise.expression};
      const SentenceFormula condition = premise.is_negated ? !written : written;
      all = all ? *all && condition : condition;
    }
    any = any ? *any || *all : *all;
  }
  return any;
}

class SentenceTranslator {
 public:
  explicit SentenceTranslator(const Sentence& sentence) : sentence_(sentence) {
    const auto scope_bound = [&](std::size_t i) {
      const Expression& written = sentence.scope_bounds[i];
      return SentenceFormula{written.kind == Expression::Kind::Duration ? SentenceFormulaKind::TimeReached
                                                                        : SentenceFormulaKind::Condition,
                             {},
                             &written};
    };
    if (sentence.scope == SentenceScope::InMode) {
      scope_start_ = active(sentence.scope_bounds.front());
      scope_end_ = !*scope_start_;
    }
    if (sentence.scope == SentenceScope::After || sentence.scope == SentenceScope::Between)
      scope_start_ = scope_bound(0);
    if (sentence.scope == SentenceScope::Before || sentence.scope == SentenceScope::Between)
      scope_end_ = scope_bound(sentence.scope_bounds.size() - 1);
  }

  SentenceSemantics translate() const {
    SentenceSemantics semantics{.formula = formula(), .scope_start = scope_start_, .scope_end = scope_end_};
    const Pattern pattern = sentence_.pattern;
    if (pattern == Pattern::Response || pattern == Pattern::Precedence) semantics.trigger = operand(0);
    if (pattern == Pattern::Sequence) semantics.trigger = active(sentence_.operands.front());
    if (pattern == Pattern::Always || pattern == Pattern::Holds)
      semantics.trigger = trigger_formula(trigger_of_invariant(sentence_.operands.front(), connectives));
    if (pattern == Pattern::Never)
      semantics.trigger = trigger_formula(trigger_of_forbidden(sentence_.operands.front(), connectives));
    return semantics;
  }

 private:
  SentenceFormula operand(std::size_t i) const {
    return {SentenceFormulaKind::Condition, {}, &sentence_.operands[i]};
  }

  SentenceFormula formula() const {
    switch (sentence_.pattern) {
      case Pattern::Always: return always_in_scope(operand(0));
      case Pattern::Never: return always_in_scope(!operand(0));
      case Pattern::Response: return always_in_scope(implies(operand(0), response()));
      case Pattern::Sequence: return always_in_scope(implies(active(sentence_.operands.front()), sequence()));
      case Pattern::Eventually:
        return at_each_scope_start(eventually_in_scope(
            for_duration(scope_end_ && sentence_.duration ? !*scope_end_ && operand(0) : operand(0))));
      case Pattern::Settles: return at_each_scope_start(eventually_in_scope(until_scope_end(operand(0))));
      case Pattern::Holds: return at_each_scope_start(holds_for());
      case Pattern::Precedence:
        return at_each_scope_start(temporal(SentenceFormulaKind::W, {!operand(0), or_scope_end(operand(1))}));
    }
    unreachable();
  }

  SentenceFormula for_duration(const SentenceFormula& condition) const {
    return sentence_.duration ? temporal(SentenceFormulaKind::G, {condition}, sentence_.duration) : condition;
  }

  SentenceFormula holds_for() const {
    return scope_end_ ? temporal(SentenceFormulaKind::W, {operand(0), *scope_end_}, sentence_.duration)
                      : for_duration(operand(0));
  }

  /// The scope only decides which triggers count. The response is required even if the scope ends first.
  SentenceFormula response() const {
    if (sentence_.duration && !sentence_.within) return for_duration(operand(1));
    return temporal(SentenceFormulaKind::F, {for_duration(operand(1))}, sentence_.within);
  }

  /// `sequence A, B, C` becomes `A U (B && (B U C))`, where each letter stands for "that mode is active".
  SentenceFormula sequence() const {
    const std::vector<Expression>& modes = sentence_.operands;
    SentenceFormula rest = active(modes.back());
    for (std::size_t i = modes.size() - 1; i-- > 0;) {
      rest = temporal(SentenceFormulaKind::U, {active(modes[i]), rest});
      if (i > 0) rest = active(modes[i]) && rest;
    }
    if (!sentence_.within) return rest;
    rest.deadline = &*sentence_.within;  // A simulation must follow the untils at least this long.
    return rest && sequence_ends_in_time();
  }

  /// If the last mode also occurs earlier in the sequence, the end is recognised by the last step into it.
  SentenceFormula sequence_ends_in_time() const {
    const std::span<const Expression> modes = sentence_.operands;
    const auto ending_recurs = [&](std::size_t length) {
      const auto name = [](const Expression& mode) { return mode.span.text(); };
      return !std::ranges::search(modes.first(modes.size() - 1), modes.last(length), {}, name, name).empty();
    };
    if (!ending_recurs(1)) return temporal(SentenceFormulaKind::F, {active(modes.back())}, sentence_.within);
    if (ending_recurs(2))
      reject(modes.back().span, "a sequence with a deadline cannot end in a step that it has already made");
    const SentenceFormula last_step =
        active(modes[modes.size() - 2]) && temporal(SentenceFormulaKind::X, {active(modes.back())});
    return {SentenceFormulaKind::F, {last_step}, &*sentence_.within, true};
  }

  SentenceFormula until_scope_end(const SentenceFormula& condition) const {
    return scope_end_ ? temporal(SentenceFormulaKind::W, {condition, *scope_end_})
                      : temporal(SentenceFormulaKind::G, {condition});
  }

  SentenceFormula or_scope_end(const SentenceFormula& condition) const {
    return scope_end_ ? condition || *scope_end_ : condition;
  }

  /// The goal must hold before the scope ends, and by the deadline if there is one.
  SentenceFormula eventually_in_scope(const SentenceFormula& goal) const {
    if (!scope_end_) return temporal(SentenceFormulaKind::F, {goal}, sentence_.within);
    const SentenceFormula reached =
        temporal(SentenceFormulaKind::U, {!*scope_end_, !*scope_end_ && goal}, sentence_.within);
    // A `before` scope may be empty, and then it requires nothing.
    return sentence_.scope == SentenceScope::Before ? or_scope_end(reached) : reached;
  }

  SentenceFormula always_in_scope(const SentenceFormula& condition) const {
    if (sentence_.scope == SentenceScope::InMode)
      return temporal(SentenceFormulaKind::G, {implies(*scope_start_, condition)});
    return at_each_scope_start(until_scope_end(condition));
  }

  /// Requires `body` at each start of the scope. The scope starts when its start condition first holds, and
  /// again when it first holds after each end.
  SentenceFormula at_each_scope_start(const SentenceFormula& body) const {
    if (!scope_start_) return body;
    const SentenceFormula starts =
        sentence_.scope == SentenceScope::Between ? *scope_start_ && !*scope_end_ : *scope_start_;
    const SentenceFormula at_next_start = temporal(SentenceFormulaKind::W, {!starts, starts && body});
    return scope_end_
               ? at_next_start && temporal(SentenceFormulaKind::G, {implies(*scope_end_, at_next_start)})
               : at_next_start;
  }

  const Sentence& sentence_;
  std::optional<SentenceFormula> scope_start_, scope_end_;
};

}  // namespace

std::string SentenceFormula::to_string() const {
  std::string text = expression != nullptr ? to_single_line(expression->span, grammar()) : "";
  if (kind == SentenceFormulaKind::Condition) return text;
  if (kind == SentenceFormulaKind::Active) return fmt::format("active({})", text);
  if (kind == SentenceFormulaKind::TimeReached) return "time >= " + text;
  if (kind == SentenceFormulaKind::Not) return "!" + parenthesise(operands.front());
  static constexpr std::array names{"&&", "||", "->", "X", "F", "G", "U", "W"};
  std::string op =
      names.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(SentenceFormulaKind::And));
  if (expression != nullptr) op += (is_strict_bound ? "<" : "<=") + text;
  return fmt::format("{}{} {}", operands.size() == 2 ? parenthesise(operands.front()) + " " : "", op,
                     parenthesise(operands.back()));
}

SentenceSemantics translate_sentence(const Sentence& sentence) {
  return SentenceTranslator(sentence).translate();
}

}  // namespace assay::req
