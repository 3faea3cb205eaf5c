#include "kernel/smt/k_induction.h"

#include <algorithm>

#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/tableau_encoding.h"

namespace assay::smt {
namespace {

using TableauNodeKind = logic::Tableau::Kind;

/// The terms for a longer lookahead would overflow the stack, and Z3 would never solve them.
constexpr double max_lookahead = 1000;

/// A step that fails only by a rounding error is worth refining, but for large k that is slow and rarely
/// helps. So past this depth, any floating-point execution that satisfies the goal ends the attempt, even if
/// it slightly violates the constraints on earlier states.
constexpr std::size_t exact_depth = 2;

constexpr double effort_with_coarse_ranges = 0.1;

}  // namespace

/// Builds the Z3 term for a subformula at one step. What the subformula requires of the next step is expanded
/// at once, which ends because the lookahead is bounded. See Tableau::unfold.
class KInduction::Algebra : public StateAlgebra {
 public:
  Algebra(KInduction& owner, std::size_t step)
      : StateAlgebra{owner.unrolling_[step]}, owner_(owner), step_(step) {}

  Value next(logic::Obligation required, logic::AcceptanceSet) {
    return both(negation(state.is_fault), owner_.is_satisfied(required, step_ + 1));
  }

 private:
  KInduction& owner_;
  std::size_t step_;
};

std::optional<std::size_t> KInduction::lookahead_of(const logic::Tableau& tableau) {
  double max_depth = 0;
  for (const std::uint32_t node : tableau.flatten(tableau.goal(), TableauNodeKind::Or))
    max_depth =
        std::max(max_depth, tableau[tableau.is_eventually(node) ? tableau[node].right : node].lookahead);
  return tableau.goal_never_expires() && max_depth <= max_lookahead
             ? std::optional(static_cast<std::size_t>(max_depth))
             : std::nullopt;
}

KInduction::KInduction(Z3Session& session, const logic::SearchProblem& problem, RangePrecision ranges)
    : session_(session),
      tableau_(problem.tableau),
      solver_(session,
              ranges == RangePrecision::Coarse ? std::optional(effort_with_coarse_ranges) : session.effort),
      unrolling_(solver_, problem, find_ranges(problem, ranges)),
      is_alive_(session.context().bool_val(true)) {}

std::vector<ir::Range> KInduction::find_ranges(const logic::SearchProblem& problem, RangePrecision ranges) {
  add_invariants(tableau_.hypothesis(), false);
  return ranges == RangePrecision::Coarse ? coarse_ranges(session_, problem)
                                          : invariant_ranges(session_, problem, invariants_);
}

void KInduction::add_invariants(std::uint32_t node, bool is_under_always) {
  for (const std::uint32_t conjunct : tableau_.flatten(node, TableauNodeKind::And)) {
    if (tableau_.is_always(conjunct)) {
      add_invariants(tableau_[conjunct].right, true);
    } else if (is_under_always && tableau_[conjunct].lookahead == 0) {
      invariants_.push_back(conjunct);
    } else if (tableau_[conjunct].kind != TableauNodeKind::Constant) {
      has_only_invariants_ = false;
    }
  }
}

z3::expr KInduction::is_satisfied(logic::Obligation required, std::size_t step) {
  if (const auto known = cache_.find({required, step}); known != cache_.end()) return known->second;
  Algebra algebra(*this, step);
  return cache_.emplace(std::pair{required, step}, tableau_.unfold(required, algebra)).first->second;
}

z3::expr KInduction::is_goal_satisfied(std::size_t step) {
  z3::expr met = session_.context().bool_val(false);
  for (const std::uint32_t node : tableau_.flatten(tableau_.goal(), TableauNodeKind::Or)) {
    if (tableau_.is_eventually(node)) rebind(met, either(met, is_satisfied({tableau_[node].right}, step)));
  }
  return met;
}

bool KInduction::prove_next_depth() {
  const std::size_t last = depth_++;
  solver_.add(negation(either(unrolling_[last].is_fault, is_goal_satisfied(last))));
  // The simple-path constraint: a shortest witness repeats no state, unless the hypothesis needs the detour.
  for (std::size_t earlier = 0; earlier < last && has_only_invariants_; ++earlier)
    solver_.add(!unrolling_.are_equal(unrolling_[earlier], unrolling_[last]));
  for (; constrained_ <= depth_ + *lookahead_of(tableau_); ++constrained_) {
    for (const std::uint32_t invariant : invariants_)
      solver_.add(implies(is_alive_, is_satisfied({invariant}, constrained_)));
    rebind(is_alive_, both(is_alive_, negation(unrolling_[constrained_].is_fault)));
  }
  const z3::expr is_met = is_goal_satisfied(depth_);
  if (depth_ > exact_depth) solver_.halve_refinements();
  return !solver_.solve(
      is_met, [&](TermValuation& execution) { return depth_ > exact_depth && execution.holds(is_met); });
}

}  // namespace assay::smt
