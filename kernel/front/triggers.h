#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/ir/expression.h"
#include "kernel/syntax/expression.h"
#include "kernel/syntax/grammar.h"

/// An implication holds vacuously in a run in which its premise never does. That premise is its trigger.
namespace assay::front {

/// How a language spells them.
struct Connectives {
  std::string_view implication, conjunction, disjunction;
};

/// It occurs when all premises of one of its implications hold. They point into the formula.
struct Trigger {
  struct Premise {
    const syntax::Expression* written = nullptr;
    bool is_negated = false;
  };
  using Premises = std::vector<Premise>;

  std::vector<Premises> implications;  ///< Empty if there is no trigger.

  std::string spell(const Connectives& connectives, const syntax::Grammar& grammar) const;

  template <class LowerCondition>
  std::optional<ir::ExprId> lower(ir::ExprPool& pool, const LowerCondition& lower_condition) const {
    std::vector<ir::ExprId> cases;
    for (const Premises& premises : implications) {
      std::vector<ir::ExprId> conditions;
      for (const Premise& premise : premises) {
        const ir::ExprId condition = lower_condition(*premise.written);
        conditions.push_back(premise.is_negated ? pool.negation(condition) : condition);
      }
      cases.push_back(pool.all_of(conditions));
    }
    return cases.empty() ? std::nullopt : std::optional(pool.any_of(cases));
  }
};

/// Of what must hold at every step: `a -> b`, `!a || b`, `x != y || b`, `!(a && !b)`, or a conjunction of
/// such.
Trigger trigger_of_invariant(const syntax::Expression& invariant, const Connectives& connectives);
/// Of what must hold at no step: `a && !b`.
Trigger trigger_of_forbidden(const syntax::Expression& forbidden, const Connectives& connectives);
/// Of `G invariant` or `!F forbidden`, or of a conjunction of such.
Trigger trigger_of_formula(const syntax::Expression& formula, const Connectives& connectives);

}  // namespace assay::front
