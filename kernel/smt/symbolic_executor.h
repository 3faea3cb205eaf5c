#pragma once

#include <map>

#include "kernel/smt/terms.h"

/// Symbolic execution of IR statements. All paths are merged into one state, with if-then-else terms.
namespace assay::smt {

/// The symbolic state after a block, which describes all of its possible executions.
struct Course {
  struct Draw {
    ir::VarId variable;
    z3::expr is_made;
    z3::expr value;  ///< The Z3 constant that the variable holds.
    /// What the interpreter must draw to get that value. For a scaled uniform draw, it is in [0, 1].
    z3::expr yield;
  };

  Course(z3::context& context, Values before)
      : values(std::move(before)), is_fault(context.bool_val(false)), are_possible(context.bool_val(true)) {}

  Values values;
  z3::expr is_fault;
  std::vector<z3::expr> failures;  ///< The condition of each possible failure, in program order.
  std::vector<Draw> draws;
  z3::expr are_possible;  ///< Each draw is within the support of its distribution.
};

/// The symbolic counterpart of StatementExecutor. After a failure, only the observed variables keep their
/// values. That saves a test for failure in each assignment to the others.
class SymbolicExecutor {
 public:
  SymbolicExecutor(const Encoding& encoding, const std::vector<bool>& is_observed, Course& course)
      : encoding_(encoding),
        solver_(encoding.solver),
        model_(encoding.model),
        is_observed_(is_observed),
        course_(course),
        terms_(encoding, course.values) {}

  void execute(const ir::Block& block, const z3::expr& where);

  std::function<void(const ir::Probe&, const z3::expr& where)> on_probe = [](const ir::Probe&,
                                                                             const z3::expr&) {};
  /// Blocks that replace the bodies of procedures.
  std::map<ir::ProcedureId, const ir::Block*> substitutes;

 private:
  void call(const ir::Call& call, const z3::expr& where);
  void repeat(const ir::While& loop, const z3::expr& where);
  void fail(const z3::expr& where);
  z3::expr evaluate(ir::ExprId id, const z3::expr& where);
  z3::expr admit(ir::VarId variable, ir::ExprId id, const z3::expr& where);
  void assign(ir::VarId variable, const z3::expr& value, const z3::expr& where);
  void draw(const ir::Draw& made, const z3::expr& where);
  void draw_between(ir::VarId share, const ir::UniformDraw& ends, const z3::expr& where);
  z3::expr can_happen(ir::ExprId probability, const z3::expr& value);
  z3::expr can_yield(const ir::Draw& made, const z3::expr& value);

  const Encoding& encoding_;
  Solver& solver_;
  const ir::Model& model_;
  const std::vector<bool>& is_observed_;
  Course& course_;
  Terms terms_;
};

}  // namespace assay::smt
