#include "kernel/smt/induction.h"

#include <algorithm>

#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/obligation_terms.h"

namespace assay::smt {
namespace {

using Operator = logic::Tableau::Kind;

/// The terms for a longer lookahead would overflow the stack, and Z3 would never solve them.
constexpr double max_lookahead = 1000;

/// A step that fails only by a rounding error is worth refining, but for large k that is slow and rarely
/// helps. So past this depth, any floating-point execution that satisfies the goal ends the attempt, even if
/// it slightly violates the constraints on earlier states.
constexpr std::size_t exact_depth = 2;

constexpr double effort_with_coarse_ranges = 0.1;

}  // namespace

class Induction::Algebra : public StateAlgebra {
 public:
  Algebra(Induction& owner, std::size_t step) : StateAlgebra{owner.run_[step]}, owner_(owner), step_(step) {}

  Value next(logic::Obligation owed, logic::Promises) {
    return both(negation(state.is_fault), owner_.is_met(owed, step_ + 1));
  }

 private:
  Induction& owner_;
  std::size_t step_;
};

std::optional<std::size_t> Induction::lookahead_of(const logic::Tableau& tableau) {
  double most = 0;
  for (const std::uint32_t node : tableau.flatten(tableau.goal(), Operator::Or))
    most = std::max(most, tableau[tableau.is_eventually(node) ? tableau[node].right : node].lookahead);
  return tableau.has_patient_goal() && most <= max_lookahead ? std::optional(static_cast<std::size_t>(most))
                                                             : std::nullopt;
}

Induction::Induction(Session& session, const logic::Problem& problem, Ranges ranges)
    : session_(session),
      tableau_(problem.tableau),
      solver_(session, ranges == Ranges::Coarse ? std::optional(effort_with_coarse_ranges) : session.effort),
      run_(solver_, problem, find_ranges(problem, ranges)),
      is_alive_(session.context().bool_val(true)) {}

std::vector<ir::Range> Induction::find_ranges(const logic::Problem& problem, Ranges ranges) {
  add_invariants(tableau_.hypothesis(), false);
  return ranges == Ranges::Coarse ? coarse_ranges(session_, problem)
                                  : invariant_ranges(session_, problem, invariants_);
}

void Induction::add_invariants(std::uint32_t node, bool is_under_always) {
  for (const std::uint32_t conjunct : tableau_.flatten(node, Operator::And)) {
    if (tableau_.is_always(conjunct)) {
      add_invariants(tableau_[conjunct].right, true);
    } else if (is_under_always && tableau_[conjunct].lookahead == 0) {
      invariants_.push_back(conjunct);
    } else if (tableau_[conjunct].kind != Operator::Constant) {
      has_only_invariants_ = false;
    }
  }
}

z3::expr Induction::is_met(logic::Obligation owed, std::size_t step) {
  if (const auto known = met_.find({owed, step}); known != met_.end()) return known->second;
  Algebra algebra(*this, step);
  return met_.emplace(std::pair{owed, step}, tableau_.unfold(owed, algebra)).first->second;
}

z3::expr Induction::is_goal_met(std::size_t step) {
  z3::expr met = session_.context().bool_val(false);
  for (const std::uint32_t node : tableau_.flatten(tableau_.goal(), Operator::Or)) {
    if (tableau_.is_eventually(node)) rebind(met, either(met, is_met({tableau_[node].right}, step)));
  }
  return met;
}

bool Induction::holds_one_deeper() {
  const std::size_t last = depth_++;
  solver_.add(negation(either(run_[last].is_fault, is_goal_met(last))));
  // The simple-path constraint: a shortest witness repeats no state, unless the hypothesis needs the detour.
  for (std::size_t earlier = 0; earlier < last && has_only_invariants_; ++earlier)
    solver_.add(!run_.are_alike(run_[earlier], run_[last]));
  for (; constrained_ <= depth_ + *lookahead_of(tableau_); ++constrained_) {
    for (const std::uint32_t invariant : invariants_)
      solver_.add(implies(is_alive_, is_met({invariant}, constrained_)));
    rebind(is_alive_, both(is_alive_, negation(run_[constrained_].is_fault)));
  }
  const z3::expr is_met = is_goal_met(depth_);
  if (depth_ > exact_depth) solver_.halve_refinements();
  return !solver_.solve(
      is_met, [&](Valuation& execution) { return depth_ > exact_depth && execution.holds(is_met); });
}

}  // namespace assay::smt
