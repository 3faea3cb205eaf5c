#pragma once

#include <deque>

#include "kernel/smt/symbolic_executor.h"

/// Unrolls a model's transition relation step by step, for BMC and k-induction.
namespace assay::smt {

/// The first states of all runs of a problem, as terms. States after a fault have terms too, but no meaning.
class Unrolling {
 public:
  struct State : Course {
    std::vector<z3::expr> conditions;  ///< The values of the tableau's conditions.
  };

  /// Unrolls from the initial states. The constraints on the draws are asserted, unless the caller will
  /// quantify over the draws.
  Unrolling(Solver& solver, const logic::Problem& problem, bool binds_draws = false);
  /// Unrolls from any state that has no fault and whose variables are within the ranges.
  Unrolling(Solver& solver, const logic::Problem& problem, const std::vector<ir::Range>& ranges);

  /// Extends the unrolling up to that step if necessary.
  const State& operator[](std::size_t step);
  z3::expr evaluate(ir::ExprId id, const Values& values) { return Terms(encoding_, values)(id).value; }
  /// The condition that the two states agree in all carried variables.
  z3::expr are_alike(const State& a, const State& b) const;
  logic::Witness read_witness(Valuation& solution, std::size_t last_step) const;
  /// The condition that every real draw up to that step differs from its value in the solution. It is false
  /// if there are no real draws.
  z3::expr differs_from(Valuation& solution, std::size_t last_step) const;

 private:
  Values initial_values();
  State after(const ir::Block& block, const Values& before);
  void finish(State state);

  Solver& solver_;
  const logic::Problem& problem_;
  Encoding encoding_{problem_.model, solver_};
  logic::Origin origin_;
  bool binds_draws_ = false;
  std::vector<bool> is_observed_;
  std::deque<State> states_;
};

}  // namespace assay::smt
