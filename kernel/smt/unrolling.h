#pragma once

#include <deque>

#include "kernel/smt/symbolic_executor.h"

namespace assay::smt {

/// The first states of all runs of a problem, as terms. After a fault the terms go on, and mean nothing.
class Unrolling {
 public:
  struct State : Course {
    std::vector<z3::expr> conditions;  ///< Of the tableau.
  };

  /// From the initial states. It tells the solver what the draws can yield, unless they are to be bound.
  Unrolling(Solver& solver, const logic::Problem& problem, bool binds_draws = false);
  /// From any state without a fault in which each variable is in that range.
  Unrolling(Solver& solver, const logic::Problem& problem, const std::vector<ir::Range>& ranges);

  /// Makes the states up to that one.
  const State& operator[](std::size_t step);
  z3::expr evaluate(ir::ExprId id, const Values& values) { return Terms(encoding_, values)(id).value; }
  /// In the carried variables.
  z3::expr are_alike(const State& a, const State& b) const;
  logic::Witness read_witness(Valuation& solution, std::size_t last_step) const;
  /// That there are real draws up to the step, and none is as the solution has it.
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
