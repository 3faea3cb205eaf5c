#include "kernel/logic/hoisting.h"

#include <algorithm>

#include "kernel/logic/diagrams.h"

// Suppose that a bounded term f evaluates u = a U b at most n steps ahead. At each such position, either the
// next n steps decide u, or u is still pending at step n and so has the same value as there. Therefore:
//
//   f(u) = f(a U<=n b) || (X^n u && f(a W<=n b))

namespace assay::logic {
namespace {

using Kind = Term::Kind;

/// The size of a term doubles with each operator that is hoisted out of it.
constexpr std::size_t max_visits = 10'000;

class Hoister {
 public:
  explicit Hoister(Terms& terms) : terms_(terms) {}

  /// `is_repeated` says whether the term may be evaluated at more than one step of a run.
  TermId rewrite(TermId id, bool is_repeated) {
    if (terms_.reach(id) != ir::infinity) return id;
    if (is_negative(id)) return !rewrite(!id, is_repeated);
    count_visit();
    const Term term = terms_[id];
    const bool is_until = term.kind == Kind::Until;
    // If only the left operand is unbounded, `with_lookaheads` can remove the bound of the Until instead.
    if (is_until && is_repeated && term.steps != ir::infinity && terms_.reach(term.second) == ir::infinity)
      return hoist_from(id);
    const TermId first = rewrite(term.first, is_repeated || is_until);
    return with_operands(term, first, rewrite(term.second, is_repeated || is_until));
  }

 private:
  TermId hoist_from(TermId id) {
    const auto [unbounded, distance] = outermost_unbounded(id);
    const auto given = [&, u = unbounded, n = distance](bool ends_well) {
      std::map<TermId, TermId> replaced{{u, cut_short(u, n, ends_well)}};
      return rewrite(replace(id, replaced), true);
    };
    const TermId at_worst = given(false);
    const TermId at_best = given(true);
    return terms_.either(at_worst, terms_.both(terms_.next(rewrite(unbounded, true), distance), at_best));
  }

  /// Returns an outermost unbounded subterm, and the greatest offset in steps at which `id` evaluates it.
  std::pair<TermId, double> outermost_unbounded(TermId id) {
    // Terms have greater ids than their operands. So all paths to the greatest id here have been followed.
    for (std::map<TermId, double> distances{{id, 0}};;) {
      count_visit();
      const auto [part, distance] = *distances.rbegin();
      const Term term = terms_[part];
      if (term.steps == ir::infinity) return {part, distance};
      distances.erase(part);
      for (const TermId operand : {term.first, term.second}) {
        if (terms_.reach(operand) == ir::infinity)
          distances[operand] = std::max(distances[operand], distance + term.steps);
      }
    }
  }

  /// Bounds the term to `steps` steps. If it is still pending then, its value is `value_if_pending`.
  TermId cut_short(TermId id, double steps, bool ends_well) {
    if (is_negative(id)) return !cut_short(!id, steps, !ends_well);
    const Term term = terms_[id];
    if (!ends_well) return terms_.until(term.first, term.second, steps);
    return !terms_.until(!term.second, terms_.both(!term.first, !term.second), steps);
  }

  /// Substitutes subterms, but does not descend into unbounded operators.
  TermId replace(TermId id, std::map<TermId, TermId>& replaced) {
    if (const auto known = replaced.find(id); known != replaced.end()) return known->second;
    const Term term = terms_[id];
    if (terms_.reach(id) != ir::infinity || term.steps == ir::infinity) return id;
    count_visit();
    const TermId first = replace(term.first, replaced);
    const TermId second = replace(term.second, replaced);
    return replaced[id] = is_negative(id) ? !with_operands(terms_[!id], !first, !second)
                                          : with_operands(term, first, second);
  }

  /// `term` must be an And, a Next or an Until.
  TermId with_operands(const Term& term, TermId first, TermId second) {
    if (term.kind == Kind::And) return terms_.both(first, second);
    return term.kind == Kind::Next ? terms_.next(first, term.steps) : terms_.until(first, second, term.steps);
  }

  void count_visit() {
    if (++visits_ > max_visits) throw TooLarge();
  }

  Terms& terms_;
  std::size_t visits_ = 0;
};

}  // namespace

TermId with_unbounded_hoisted(Terms& terms, TermId formula) { return Hoister(terms).rewrite(formula, false); }

}  // namespace assay::logic
