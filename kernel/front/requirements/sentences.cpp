#include "kernel/front/requirements/sentences.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/base/diagnostic.h"
#include "kernel/base/errors.h"
#include "kernel/front/requirements/grammar.h"
#include "kernel/syntax/lexer.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ast::Sentence;
using Bound = std::optional<Expression>;
using Kind = Phrase::Kind;
using Pattern = Sentence::Pattern;
using Scope = Sentence::Scope;

bool is_one_term(const Expression& written) {
  return written.kind != Expression::Kind::Chain && written.kind != Expression::Kind::Conditional;
}

std::string grouped(const Phrase& phrase) {
  const bool is_bare = phrase.kind == Kind::Active || phrase.kind == Kind::Not ||
                       (phrase.kind == Kind::Condition && is_one_term(*phrase.written));
  return is_bare ? phrase.spell() : "(" + phrase.spell() + ")";
}

Phrase operator!(const Phrase& a) {
  return a.kind == Kind::Not ? a.operands.front() : Phrase{Kind::Not, {a}};
}
Phrase operator&&(const Phrase& a, const Phrase& b) { return {Kind::And, {a, b}}; }
Phrase operator||(const Phrase& a, const Phrase& b) { return {Kind::Or, {a, b}}; }
Phrase implies(const Phrase& a, const Phrase& b) { return {Kind::Implies, {a, b}}; }
Phrase active(const Expression& mode) { return {Kind::Active, {}, &mode}; }
Phrase temporal(Kind kind, std::vector<Phrase> operands, const Bound& bound = {}) {
  return {kind, std::move(operands), bound ? &*bound : nullptr};
}

std::optional<Phrase> as_phrase(const front::Trigger& trigger) {
  std::optional<Phrase> any;
  for (const front::Trigger::Premises& premises : trigger.implications) {
    std::optional<Phrase> all;
    for (const front::Trigger::Premise& premise : premises) {
      const Phrase written{Kind::Condition, {}, premise.written};
      const Phrase condition = premise.is_negated ? !written : written;
      all = all ? *all && condition : condition;
    }
    any = any ? *any || *all : *all;
  }
  return any;
}

class Translation {
 public:
  explicit Translation(const Sentence& sentence) : sentence_(sentence) {
    const auto limit = [&](std::size_t i) {
      const Expression& written = sentence.limits[i];
      return Phrase{
          written.kind == Expression::Kind::Duration ? Kind::TimeHasCome : Kind::Condition, {}, &written};
    };
    if (sentence.scope == Scope::InMode) {
      opens_ = active(sentence.limits.front());
      closes_ = !*opens_;
    }
    if (sentence.scope == Scope::After || sentence.scope == Scope::Between) opens_ = limit(0);
    if (sentence.scope == Scope::Before || sentence.scope == Scope::Between)
      closes_ = limit(sentence.limits.size() - 1);
  }

  Meaning meaning() const {
    Meaning meaning{.formula = formula(), .opens = opens_, .closes = closes_};
    const Pattern pattern = sentence_.pattern;
    if (pattern == Pattern::Response || pattern == Pattern::Precedence) meaning.trigger = subject(0);
    if (pattern == Pattern::Sequence) meaning.trigger = active(sentence_.subjects.front());
    if (pattern == Pattern::Always || pattern == Pattern::Holds)
      meaning.trigger = as_phrase(trigger_of_invariant(sentence_.subjects.front(), connectives));
    if (pattern == Pattern::Never)
      meaning.trigger = as_phrase(trigger_of_forbidden(sentence_.subjects.front(), connectives));
    return meaning;
  }

 private:
  Phrase subject(std::size_t i) const { return {Kind::Condition, {}, &sentence_.subjects[i]}; }

  Phrase formula() const {
    switch (sentence_.pattern) {
      case Pattern::Always: return throughout(subject(0));
      case Pattern::Never: return throughout(!subject(0));
      case Pattern::Response: return throughout(implies(subject(0), response()));
      case Pattern::Sequence: return throughout(implies(active(sentence_.subjects.front()), sequence()));
      case Pattern::Eventually:
        return from_each_opening(
            in_time(lasting(closes_ && sentence_.lasting ? !*closes_ && subject(0) : subject(0))));
      case Pattern::Settles: return from_each_opening(in_time(until_closed(subject(0))));
      case Pattern::Holds: return from_each_opening(held());
      case Pattern::Precedence:
        return from_each_opening(temporal(Kind::W, {!subject(0), or_closed(subject(1))}));
    }
    unreachable();
  }

  Phrase lasting(const Phrase& condition) const {
    return sentence_.lasting ? temporal(Kind::G, {condition}, sentence_.lasting) : condition;
  }

  Phrase held() const {
    return closes_ ? temporal(Kind::W, {subject(0), *closes_}, sentence_.lasting) : lasting(subject(0));
  }

  /// The scope only decides which triggers count. The response is required even if the scope ends first.
  Phrase response() const {
    if (sentence_.lasting && !sentence_.within) return lasting(subject(1));
    return temporal(Kind::F, {lasting(subject(1))}, sentence_.within);
  }

  Phrase sequence() const {
    const std::vector<Expression>& modes = sentence_.subjects;
    Phrase rest = active(modes.back());
    for (std::size_t i = modes.size() - 1; i-- > 0;) {
      rest = temporal(Kind::U, {active(modes[i]), rest});
      if (i > 0) rest = active(modes[i]) && rest;
    }
    if (!sentence_.within) return rest;
    rest.deadline = &*sentence_.within;  // A horizon ends the inner untils no earlier than this outer one.
    return rest && sequence_ends_in_time();
  }

  /// If the last mode also occurs earlier in the sequence, the end is recognised by the last step into it.
  Phrase sequence_ends_in_time() const {
    const std::span<const Expression> modes = sentence_.subjects;
    const auto ending_recurs = [&](std::size_t length) {
      const auto name = [](const Expression& mode) { return mode.span.text(); };
      return !std::ranges::search(modes.first(modes.size() - 1), modes.last(length), {}, name, name).empty();
    };
    if (!ending_recurs(1)) return temporal(Kind::F, {active(modes.back())}, sentence_.within);
    if (ending_recurs(2))
      reject(modes.back().span, "a sequence with a deadline cannot end in a step that it has already made");
    const Phrase last_step = active(modes[modes.size() - 2]) && temporal(Kind::X, {active(modes.back())});
    return {Kind::F, {last_step}, &*sentence_.within, true};
  }

  Phrase until_closed(const Phrase& condition) const {
    return closes_ ? temporal(Kind::W, {condition, *closes_}) : temporal(Kind::G, {condition});
  }

  Phrase or_closed(const Phrase& condition) const { return closes_ ? condition || *closes_ : condition; }

  /// The goal must hold before the scope ends, and by the deadline if there is one.
  Phrase in_time(const Phrase& goal) const {
    if (!closes_) return temporal(Kind::F, {goal}, sentence_.within);
    const Phrase reached = temporal(Kind::U, {!*closes_, !*closes_ && goal}, sentence_.within);
    // A `before` scope may be empty, and then it requires nothing.
    return sentence_.scope == Scope::Before ? or_closed(reached) : reached;
  }

  Phrase throughout(const Phrase& condition) const {
    if (sentence_.scope == Scope::InMode) return temporal(Kind::G, {implies(*opens_, condition)});
    return from_each_opening(until_closed(condition));
  }

  /// Requires `body` at each start of the scope. The scope starts when its start condition first holds, and
  /// again when it first holds after each end.
  Phrase from_each_opening(const Phrase& body) const {
    if (!opens_) return body;
    const Phrase opens = sentence_.scope == Scope::Between ? *opens_ && !*closes_ : *opens_;
    const Phrase next_opening = temporal(Kind::W, {!opens, opens && body});
    return closes_ ? next_opening && temporal(Kind::G, {implies(*closes_, next_opening)}) : next_opening;
  }

  const Sentence& sentence_;
  std::optional<Phrase> opens_, closes_;
};

}  // namespace

std::string Phrase::spell() const {
  std::string text = written != nullptr ? on_one_line(written->span, grammar()) : "";
  if (kind == Kind::Condition) return text;
  if (kind == Kind::Active) return fmt::format("active({})", text);
  if (kind == Kind::TimeHasCome) return "time >= " + text;
  if (kind == Kind::Not) return "!" + grouped(operands.front());
  static constexpr std::array names{"&&", "||", "->", "X", "F", "G", "U", "W"};
  std::string op = names.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::And));
  if (written != nullptr) op += (ends_a_tick_early ? "<" : "<=") + text;
  return fmt::format("{}{} {}", operands.size() == 2 ? grouped(operands.front()) + " " : "", op,
                     grouped(operands.back()));
}

Meaning meaning_of(const Sentence& sentence) { return Translation(sentence).meaning(); }

}  // namespace assay::requirements
