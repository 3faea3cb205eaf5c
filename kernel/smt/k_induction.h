#pragma once

#include <map>

#include "kernel/smt/unrolling.h"

/// The inductive step of k-induction (Sheeran, Singh and Stålmarck, 2000). Bounded model checking (BMC)
/// provides the base case. A *fault* is a run-time error of the model, which ends the run.
namespace assay::smt {

/// Proves that no run satisfies a goal `F x`, which is the negation of an invariant or of a bounded response
/// property. x must have a bounded *lookahead*: its truth depends on only a fixed number of future steps. The
/// inductive step shows that, from any state, if x is false at k consecutive steps then it is false at the
/// next. Of the problem's hypothesis (its assumptions), only the conjuncts `G condition` are used.
class KInduction {
 public:
  /// Returns the goal's lookahead, or nothing if the goal is not of that form. The goal may also have other
  /// disjuncts, if they are bounded as a whole.
  static std::optional<std::size_t> lookahead_of(const logic::Tableau& tableau);

  /// How to bound the reals that have no declared range. Tight ranges cost many Z3 queries.
  enum class RangePrecision : bool { Coarse, Tight };

  KInduction(Z3Session& session, const logic::SearchProblem& problem, RangePrecision ranges);

  /// Tries the next k, starting from 1. If this returns true and no run satisfies the goal within k +
  /// lookahead - 1 steps, then no run ever does.
  bool prove_next_depth();

 private:
  class Algebra;

  /// The condition that the run satisfies the *obligation* (a subformula of the goal) from that step. A run
  /// that faults must do so by then.
  z3::expr is_satisfied(logic::Obligation required, std::size_t step);
  z3::expr is_goal_satisfied(std::size_t step);
  void add_invariants(std::uint32_t node, bool is_under_always);
  std::vector<ir::Range> find_ranges(const logic::SearchProblem& problem, RangePrecision ranges);

  Z3Session& session_;
  const logic::Tableau& tableau_;
  std::vector<std::uint32_t> invariants_;
  bool has_only_invariants_ = true;
  FloatingPointSolver solver_;
  Unrolling unrolling_;
  std::size_t depth_ = 0;
  std::size_t constrained_ = 0;  // The number of states in which the invariants are asserted.
  z3::expr is_alive_;            // The condition that none of those states is a fault.
  std::map<std::pair<logic::Obligation, std::size_t>, z3::expr> cache_;
};

}  // namespace assay::smt
