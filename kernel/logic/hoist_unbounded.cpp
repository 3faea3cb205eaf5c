#include "kernel/logic/hoist_unbounded.h"

#include <algorithm>

#include "kernel/logic/bdd_manager.h"

// Suppose that a bounded term f evaluates u = a U b at most n steps ahead. At each such position, either the
// next n steps decide u, or u is still pending at step n and so has the same value as there. Therefore:
//
//   f(u) = f(a U<=n b) || (X^n u && f(a W<=n b))

namespace assay::logic {
namespace {

using NnfTermKind = NnfTerm::Kind;

/// The size of a term doubles with each operator that is hoisted out of it.
constexpr std::size_t max_visits = 10'000;

class UnboundedOperatorHoister {
 public:
  explicit UnboundedOperatorHoister(NnfTermPool& terms) : terms_(terms) {}

  /// `is_repeated` says whether the term may be evaluated at more than one step of a run.
  NnfTermId rewrite(NnfTermId id, bool is_repeated) {
    if (terms_.temporal_depth(id) != ir::infinity) return id;
    if (is_negative(id)) return !rewrite(!id, is_repeated);
    count_visit();
    const NnfTerm term = terms_[id];
    const bool is_until = term.kind == NnfTermKind::Until;
    // If only the left operand is unbounded, `with_lookaheads` can remove the bound of the Until instead.
    if (is_until && is_repeated && term.steps != ir::infinity &&
        terms_.temporal_depth(term.second) == ir::infinity)
      return hoist_from(id);
    const NnfTermId first = rewrite(term.first, is_repeated || is_until);
    return with_operands(term, first, rewrite(term.second, is_repeated || is_until));
  }

 private:
  NnfTermId hoist_from(NnfTermId id) {
    const auto [unbounded, distance] = outermost_unbounded(id);
    const auto given = [&, u = unbounded, n = distance](bool value_if_pending) {
      std::map<NnfTermId, NnfTermId> replaced{{u, with_bound(u, n, value_if_pending)}};
      return rewrite(replace(id, replaced), true);
    };
    const NnfTermId at_worst = given(false);
    const NnfTermId at_best = given(true);
    return terms_.either(at_worst, terms_.both(terms_.next(rewrite(unbounded, true), distance), at_best));
  }

  /// Returns an outermost unbounded subterm, and the greatest offset in steps at which `id` evaluates it.
  std::pair<NnfTermId, double> outermost_unbounded(NnfTermId id) {
    // Terms have greater ids than their operands. So all paths to the greatest id here have been followed.
    for (std::map<NnfTermId, double> distances{{id, 0}};;) {
      count_visit();
      const auto [part, distance] = *distances.rbegin();
      const NnfTerm term = terms_[part];
      if (term.steps == ir::infinity) return {part, distance};
      distances.erase(part);
      for (const NnfTermId operand : {term.first, term.second}) {
        if (terms_.temporal_depth(operand) == ir::infinity)
          distances[operand] = std::max(distances[operand], distance + term.steps);
      }
    }
  }

  /// Bounds the term to `steps` steps. If it is still pending then, its value is `value_if_pending`.
  NnfTermId with_bound(NnfTermId id, double steps, bool value_if_pending) {
    if (is_negative(id)) return !with_bound(!id, steps, !value_if_pending);
    const NnfTerm term = terms_[id];
    if (!value_if_pending) return terms_.until(term.first, term.second, steps);
    return !terms_.until(!term.second, terms_.both(!term.first, !term.second), steps);
  }

  /// Substitutes subterms, but does not descend into unbounded operators.
  NnfTermId replace(NnfTermId id, std::map<NnfTermId, NnfTermId>& replaced) {
    if (const auto known = replaced.find(id); known != replaced.end()) return known->second;
    const NnfTerm term = terms_[id];
    if (terms_.temporal_depth(id) != ir::infinity || term.steps == ir::infinity) return id;
    count_visit();
    const NnfTermId first = replace(term.first, replaced);
    const NnfTermId second = replace(term.second, replaced);
    return replaced[id] = is_negative(id) ? !with_operands(terms_[!id], !first, !second)
                                          : with_operands(term, first, second);
  }

  /// `term` must be an And, a Next or an Until.
  NnfTermId with_operands(const NnfTerm& term, NnfTermId first, NnfTermId second) {
    if (term.kind == NnfTermKind::And) return terms_.both(first, second);
    return term.kind == NnfTermKind::Next ? terms_.next(first, term.steps)
                                          : terms_.until(first, second, term.steps);
  }

  void count_visit() {
    if (++visits_ > max_visits) throw MonitorTooLarge();
  }

  NnfTermPool& terms_;
  std::size_t visits_ = 0;
};

}  // namespace

NnfTermId with_unbounded_hoisted(NnfTermPool& terms, NnfTermId formula) {
  return UnboundedOperatorHoister(terms).rewrite(formula, false);
}

}  // namespace assay::logic
