#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/ir/expression.h"
#include "kernel/support/syntax/expression.h"
#include "kernel/support/syntax/grammar.h"

/// Vacuity detection by antecedent failure. An implication holds vacuously in a run in which its premise is
/// never true. That premise is the property's trigger, and these functions find it in the syntax tree.
namespace assay::frontends {

/// The symbols that a language uses for the Boolean connectives.
struct Connectives {
  std::string_view implication, conjunction, disjunction;
};

/// A condition in disjunctive normal form: it is true when all premises of one of the implications are true.
/// The premises point into the syntax tree of the formula.
struct Trigger {
  struct Premise {
    const syntax::Expression* expression = nullptr;
    bool is_negated = false;
  };
  using Premises = std::vector<Premise>;

  std::vector<Premises> implications;  ///< Empty if there is no trigger.

  std::string to_string(const Connectives& connectives, const syntax::Grammar& grammar) const;

  template <class LowerCondition>
  std::optional<ir::ExprId> lower(ir::ExprPool& pool, const LowerCondition& lower_condition) const {
    std::vector<ir::ExprId> cases;
    for (const Premises& premises : implications) {
      std::vector<ir::ExprId> conditions;
      for (const Premise& premise : premises) {
        const ir::ExprId condition = lower_condition(*premise.expression);
        conditions.push_back(premise.is_negated ? pool.negation(condition) : condition);
      }
      cases.push_back(pool.all_of(conditions));
    }
    return cases.empty() ? std::nullopt : std::optional(pool.any_of(cases));
  }
};

/// Finds the trigger of a condition that must hold at every step. It recognises `a -> b`, `!a || b`,
/// `x != y || b`, `!(a && !b)`, and conjunctions of these.
Trigger trigger_of_invariant(const syntax::Expression& invariant, const Connectives& connectives);
/// Finds the trigger of a condition that must never hold. It recognises `a && !b`.
Trigger trigger_of_forbidden(const syntax::Expression& forbidden, const Connectives& connectives);
/// Finds the trigger of `G invariant`, of `!F forbidden`, or of a conjunction of these.
Trigger trigger_of_formula(const syntax::Expression& formula, const Connectives& connectives);

}  // namespace assay::frontends
