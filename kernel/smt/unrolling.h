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

  /// Makes state 0. It tells the solver what holds of any run, and of the draws unless they are to be bound.
  Unrolling(Session& session, z3::solver& solver, const logic::Problem& problem, logic::Origin origin,
            bool binds_draws = false);

  /// Makes the states up to that one.
  const State& operator[](std::size_t step);
  z3::expr evaluate(ir::ExprId id, const Values& values);
  /// In the carried variables.
  z3::expr are_alike(const State& a, const State& b) const;
  logic::Witness read_witness(const z3::model& model, std::size_t last_step) const;
  /// That there are real draws up to the step, and none is as the model has it.
  z3::expr differs_from(const z3::model& model, std::size_t last_step) const;

 private:
  State anywhere();
  State after(const ir::Block& block, const Values& before);
  void finish(State state);

  Session& session_;
  z3::solver& solver_;
  const logic::Problem& problem_;
  logic::Origin origin_;
  bool binds_draws_;
  std::vector<bool> is_observed_;
  std::deque<State> states_;
};

}  // namespace assay::smt
