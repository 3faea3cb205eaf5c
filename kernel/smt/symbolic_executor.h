#pragma once

#include <map>

#include "kernel/smt/terms.h"

namespace assay::smt {

/// All that one run of a block can do, as terms.
struct Course {
  struct Draw {
    ir::VarId variable;
    z3::expr is_made;
    z3::expr value;  ///< A constant, and what the variable holds.
    z3::expr yield;  ///< What the draw must yield to give that: of a scaled one, the share.
  };

  Course(z3::context& context, Values before)
      : values(std::move(before)), is_fault(context.bool_val(false)), are_possible(context.bool_val(true)) {}

  Values values;
  z3::expr is_fault;
  std::vector<z3::expr> failures;  ///< The ways to that fault, in order.
  std::vector<Draw> draws;
  z3::expr are_possible;  ///< Those draws.
};

/// The counterpart of sim::Executor. After a failure only the observed variables keep their values, which
/// spares the others a test at every assignment.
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
  std::map<ir::ProcedureId, const ir::Block*> substitutes;  ///< For the bodies of procedures.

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
