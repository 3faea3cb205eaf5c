#pragma once

#include <map>

#include "kernel/smt/terms.h"

namespace assay::smt {

/// All that one run of a block can do, as terms.
struct Course {
  struct Draw {
    ir::VarId variable;
    z3::expr is_made, value;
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
  SymbolicExecutor(Session& session, const ir::Model& model, const std::vector<bool>& is_observed,
                   Course& course, z3::expr_vector& facts)
      : session_(session),
        model_(model),
        is_observed_(is_observed),
        course_(course),
        terms_(session, model, course.values, facts) {}

  void execute(const ir::Block& block, const z3::expr& where);

  std::function<void(const ir::Probe&, const z3::expr& where)> on_probe = [](const ir::Probe&,
                                                                             const z3::expr&) {};
  std::map<ir::ProcedureId, const ir::Block*> substitutes;  ///< For the bodies of procedures.

 private:
  void fail(const z3::expr& where);
  z3::expr evaluate(ir::ExprId id, const z3::expr& where);
  z3::expr admit(ir::VarId variable, ir::ExprId id, const z3::expr& where);
  void assign(ir::VarId variable, const z3::expr& value, const z3::expr& where);
  void draw(const ir::Draw& made, const z3::expr& where);
  z3::expr can_happen(ir::ExprId probability, const z3::expr& value);
  z3::expr can_yield(const ir::Draw& made, const z3::expr& value);

  Session& session_;
  const ir::Model& model_;
  const std::vector<bool>& is_observed_;
  Course& course_;
  Terms terms_;
};

}  // namespace assay::smt
