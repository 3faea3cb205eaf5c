#include "kernel/frontends/triggers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "kernel/support/syntax/lexer.h"

namespace assay::frontends {
namespace {

using syntax::Expression;

bool has_operator(const Expression& written, Expression::Kind kind, std::string_view op) {
  return written.kind == kind && written.tokens.front().text() == op;
}

bool is_chain_of(const Expression& written, std::string_view op) {
  return has_operator(written, Expression::Kind::Chain, op);
}

bool is_negation(const Expression& written) { return has_operator(written, Expression::Kind::Prefix, "!"); }

bool is_state_condition(const Expression& written) {
  return written.kind != Expression::Kind::Temporal &&
         std::ranges::all_of(written.operands, is_state_condition);
}

std::span<const Expression> all_but_last(const Expression& chain) {
  return std::span(chain.operands).first(chain.operands.size() - 1);
}

/// Drops premises that contain a temporal operator. This can only make the trigger true more often.
Trigger with_premises(Trigger::Premises premises) {
  std::erase_if(premises,
                [](const Trigger::Premise& premise) { return !is_state_condition(*premise.expression); });
  return premises.empty() ? Trigger{} : Trigger{{std::move(premises)}};
}

/// A conjunction holds vacuously only if all of its operands do.
Trigger trigger_of_conjunction(const Expression& chain, const Connectives& connectives,
                               Trigger (*trigger_of_operand)(const Expression&, const Connectives&)) {
  Trigger whole;
  for (const Expression& operand : chain.operands) {
    const Trigger part = trigger_of_operand(operand, connectives);
    if (part.implications.empty()) return {};
    std::ranges::copy(part.implications, std::back_inserter(whole.implications));
  }
  return whole;
}

}  // namespace

std::string Trigger::to_string(const Connectives& connectives, const syntax::Grammar& grammar) const {
  const bool is_alone = implications.size() == 1 && implications.front().size() == 1;
  std::vector<std::string> cases;
  for (const Premises& premises : implications) {
    std::vector<std::string> parts;
    for (const auto& [written, is_negated] : premises) {
      const std::string text = to_single_line(written->span, grammar);
      const bool is_bare = !is_negated && (is_alone || written->operands.size() < 2);
      parts.push_back(is_bare ? text : fmt::format("{}({})", is_negated ? "!" : "", text));
    }
    cases.push_back(fmt::to_string(fmt::join(parts, fmt::format(" {} ", connectives.conjunction))));
  }
  return fmt::to_string(fmt::join(cases, fmt::format(" {} ", connectives.disjunction)));
}

Trigger trigger_of_invariant(const Expression& invariant, const Connectives& connectives) {
  if (is_negation(invariant)) return trigger_of_forbidden(invariant.operands.front(), connectives);
  if (is_chain_of(invariant, connectives.conjunction))
    return trigger_of_conjunction(invariant, connectives, trigger_of_invariant);
  Trigger::Premises premises;
  // `a -> (b -> c)` has the premises of `a -> b -> c`.
  for (const Expression* rest = &invariant; is_chain_of(*rest, connectives.implication);
       rest = &rest->operands.back()) {
    for (const Expression& premise : all_but_last(*rest)) premises.push_back({&premise});
  }
  // `!a || !b` states mutual exclusion, so neither side is a premise.
  if (is_chain_of(invariant, connectives.disjunction) && !is_negation(invariant.operands.back())) {
    for (const Expression& operand : all_but_last(invariant)) {
      if (is_negation(operand)) premises.push_back({&operand.operands.front()});
      if (is_chain_of(operand, "!=") && !is_chain_of(invariant.operands.back(), "!="))
        premises.push_back({&operand, true});
    }
  }
  return with_premises(std::move(premises));
}

Trigger trigger_of_forbidden(const Expression& forbidden, const Connectives& connectives) {
  if (!is_chain_of(forbidden, connectives.conjunction) || !is_negation(forbidden.operands.back())) return {};
  Trigger::Premises premises;
  for (const Expression& operand : all_but_last(forbidden)) {
    if (!is_negation(operand)) premises.push_back({&operand});
  }
  return with_premises(std::move(premises));
}

Trigger trigger_of_formula(const Expression& formula, const Connectives& connectives) {
  if (is_chain_of(formula, connectives.conjunction))
    return trigger_of_conjunction(formula, connectives, trigger_of_formula);
  if (is_negation(formula) && has_operator(formula.operands.front(), Expression::Kind::Temporal, "F"))
    return trigger_of_forbidden(formula.operands.front().operands.front(), connectives);
  if (!has_operator(formula, Expression::Kind::Temporal, "G")) return {};
  return trigger_of_invariant(formula.operands.front(), connectives);
}

}  // namespace assay::frontends
