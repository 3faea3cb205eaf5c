#pragma once

#include <map>

#include "kernel/smt/unrolling.h"

namespace assay::smt {

/// The step of k-induction (Sheeran, Singh and Stålmarck, 2000), for a goal `F x` where x looks a bounded way
/// ahead. From any state, if x is false at k steps in a row, it is false at the next. Of the hypothesis, only
/// the invariants may be used.
class Induction {
 public:
  /// How far the goal looks ahead, if it is of that kind. Disjuncts that are bounded as a whole may stand
  /// beside it.
  static std::optional<std::size_t> lookahead_of(const logic::Tableau& tableau);

  /// Of the reals that have none. Tight ones take many questions to Z3.
  enum class Ranges : bool { Coarse, Tight };

  Induction(Session& session, const logic::Problem& problem, Ranges ranges);

  /// Tries the next k, from 1 up. If it holds, and no run meets the goal in k + lookahead - 1 steps, none
  /// ever does.
  bool holds_one_deeper();

 private:
  class Algebra;

  /// Whether the run has met it by its fault, if it has one.
  z3::expr is_met(logic::Obligation owed, std::size_t step);
  z3::expr is_goal_met(std::size_t step);
  void add_invariants(std::uint32_t node, bool is_under_always);
  std::vector<ir::Range> find_ranges(const logic::Problem& problem, Ranges ranges);

  Session& session_;
  const logic::Tableau& tableau_;
  std::vector<std::uint32_t> invariants_;
  bool has_only_invariants_ = true;
  Solver solver_;
  Unrolling run_;
  std::size_t depth_ = 0;
  std::size_t constrained_ = 0;  // So many states keep the invariants.
  z3::expr is_alive_;            // No fault comes before the next of them.
  std::map<std::pair<logic::Obligation, std::size_t>, z3::expr> met_;
};

}  // namespace assay::smt
