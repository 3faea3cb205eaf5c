#pragma once

#include <deque>

#include "kernel/smt/symbolic_executor.h"

/// Unrolls a model's transition relation step by step, for bounded model checking and k-induction. A *draw*
/// is one random value that the model takes. A *fault* is a run-time error of the model, which ends the run.
namespace assay::smt {

/// A symbolic run: `unrolling[i]` is state i as Z3 terms over the random draws, so it stands for state i of
/// all runs. States after a fault have terms too, but no meaning.
class Unrolling {
 public:
  struct UnrolledState : SymbolicState {
    std::vector<z3::expr> conditions;  ///< The values of the formulas' atomic conditions.
  };

  /// Unrolls from the initial states. The constraints on the draws are asserted, unless the caller will
  /// quantify over the draws.
  Unrolling(FloatingPointSolver& solver, const logic::SearchProblem& problem, bool quantifies_draws = false);
  /// Unrolls from any state that has no fault and whose variables are within the ranges.
  Unrolling(FloatingPointSolver& solver, const logic::SearchProblem& problem,
            const std::vector<ir::Range>& ranges);

  /// Extends the unrolling up to that step if necessary.
  const UnrolledState& operator[](std::size_t step);
  z3::expr evaluate(ir::ExprId id, const SymbolicValues& values) {
    return ExpressionEncoder(encoding_, values)(id).value;
  }
  /// The condition that the two states agree in all *carried* variables, which are those that a later step
  /// may read.
  z3::expr are_equal(const UnrolledState& a, const UnrolledState& b) const;
  logic::Witness read_witness(TermValuation& solution, std::size_t last_step) const;
  /// The condition that every real draw up to that step differs from its value in the solution. It is false
  /// if there are no real draws.
  z3::expr blocking_clause(TermValuation& solution, std::size_t last_step) const;

 private:
  SymbolicValues initial_values();
  UnrolledState execute(const ir::Block& block, const SymbolicValues& before);
  void push_state(UnrolledState state);

  FloatingPointSolver& solver_;
  const logic::SearchProblem& problem_;
  ModelEncoding encoding_{problem_.model, solver_};
  logic::SearchOrigin origin_;
  bool quantifies_draws_ = false;
  std::vector<bool> is_observed_;
  std::deque<UnrolledState> states_;
};

}  // namespace assay::smt
