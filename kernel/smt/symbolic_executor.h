#pragma once

#include <map>

#include "kernel/smt/expression_encoder.h"

/// Symbolic execution of IR statements. All paths are merged into one state, with if-then-else terms. A
/// *draw* is one random value that the model takes. A uniform draw is *scaled* if its variable holds the
/// value between its bounds, and not the number in [0, 1] from which the interpreter computes that value.
namespace assay::smt {

/// The symbolic state after a block, which describes all of its possible executions.
struct SymbolicState {
  struct SymbolicDraw {
    ir::VarId variable;
    z3::expr is_made;  ///< The condition that the execution reaches this draw.
    z3::expr value;    ///< The Z3 constant that the variable holds.
    /// What the interpreter must draw to get that value. For a scaled uniform draw, it is in [0, 1].
    z3::expr variate;
  };

  SymbolicState(z3::context& context, SymbolicValues before)
      : values(std::move(before)),
        is_fault(context.bool_val(false)),
        draw_constraints(context.bool_val(true)) {}

  SymbolicValues values;
  z3::expr is_fault;
  std::vector<z3::expr> failures;  ///< The condition of each possible failure, in program order.
  std::vector<SymbolicDraw> draws;
  z3::expr draw_constraints;  ///< Each draw is within the support of its distribution.
};

/// Executes statements on a SymbolicState, as StatementExecutor does on a concrete one. `path_condition` is
/// the condition under which a statement is reached.
///
/// A failing statement ends the run in a fault. `is_observed` marks the variables that are still read in that
/// last state, and only those keep the values that they had at the failure. That saves a test for failure in
/// each assignment to the others.
class SymbolicExecutor {
 public:
  SymbolicExecutor(const ModelEncoding& encoding, const std::vector<bool>& is_observed,
                   SymbolicState& symbolic_state)
      : encoding_(encoding),
        solver_(encoding.solver),
        model_(encoding.model),
        is_observed_(is_observed),
        state_(symbolic_state),
        encoder_(encoding, symbolic_state.values) {}

  void execute(const ir::Block& block, const z3::expr& path_condition);

  std::function<void(const ir::Probe&, const z3::expr& path_condition)> on_probe = [](const ir::Probe&,
                                                                                      const z3::expr&) {};
  /// Blocks that replace the bodies of procedures.
  std::map<ir::ProcedureId, const ir::Block*> substitutes;

 private:
  void call(const ir::Call& call, const z3::expr& path_condition);
  void execute_loop(const ir::While& loop, const z3::expr& path_condition);
  void fail(const z3::expr& path_condition);
  z3::expr evaluate(ir::ExprId id, const z3::expr& path_condition);
  z3::expr evaluate_for_assignment(ir::VarId variable, ir::ExprId id, const z3::expr& path_condition);
  void assign(ir::VarId variable, const z3::expr& value, const z3::expr& path_condition);
  void draw(const ir::Draw& random_draw, const z3::expr& path_condition);
  void draw_scaled_uniform(ir::VarId fraction, const ir::UniformDraw& ends, const z3::expr& path_condition);
  z3::expr bernoulli_support(ir::ExprId probability, const z3::expr& value);
  z3::expr support_constraint(const ir::Draw& random_draw, const z3::expr& value);

  const ModelEncoding& encoding_;
  FloatingPointSolver& solver_;
  const ir::Model& model_;
  const std::vector<bool>& is_observed_;
  SymbolicState& state_;
  ExpressionEncoder encoder_;
};

}  // namespace assay::smt
