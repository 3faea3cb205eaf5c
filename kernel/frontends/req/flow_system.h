#pragma once

#include "kernel/frontends/req/lookup_tables.h"
#include "kernel/frontends/req/scope.h"
#include "kernel/ir/expr_handle.h"

namespace assay::req {

/// The ordinary differential equations (*flows*) of one instance of a component, and helpers to generate the
/// IR code that integrates them over one *tick* (one step of the model).
///
/// For the equation x' = f(x), x is a *quantity* and f(x) is its *slope*. A Runge-Kutta method evaluates f at
/// several trial points, the *stages*. The generated code puts a trial point into the *stage value* of each
/// quantity, calls `evaluate_slopes`, and reads the slopes. All of these are scratch variables of the IR.
struct FlowSystem {
  /// A variable that has a differential equation.
  struct Quantity {
    ir::VarId variable;
    Span span;              ///< The span of its first equation.
    ir::VarId value;        ///< Receives its value at the end of the tick.
    ir::VarId stage_value;  ///< The equations read this instead of `variable`.
    ir::VarId slope;  ///< The equations write this. It stays 0 while no active mode has an equation for it.
  };

  struct Equation {
    const ModeNode* mode;
    std::size_t quantity;
    ir::ExprId slope;  ///< Reads the stage values and `time_in_half_steps`. It is not instrumented.
    Span span;
  };

  InstanceScope& scope;
  std::vector<Quantity> quantities;
  std::vector<Equation> equations;
  Breakpoints tables;                 ///< The lookup tables that the equations use.
  unsigned substeps = 1;              ///< The largest `substeps` of any flow in the instance.
  ir::VarId time_in_half_steps{};     ///< The time within the tick, from 0 to 2 * substeps.
  ir::ProcedureId evaluate_slopes{};  ///< Computes the slopes from the stage values.

  ir::Model& model() const { return scope.model(); }
  ir::ExprPool& pool() const { return scope.model().expressions; }
  double tick() const { return scope.workspace().tick->seconds(); }

  /// Returns the expression that reads the variable. Arithmetic on an ExprHandle builds larger expressions.
  ir::ExprHandle operator[](ir::VarId id) const { return {pool(), model().read(id)}; }
  ir::ExprHandle number(double value) const { return {pool(), pool().real(value)}; }
  ir::ExprHandle boolean(bool value) const { return {pool(), pool().boolean(value)}; }

  ir::VarId add_real(std::string name = "") const;
  ir::VarId add_flag() const { return scope.workspace().add_scratch(ir::Type::Bool, {0, 1}); }
  /// Adds a real for each quantity. Fault messages name it by the quantity's name and the suffix.
  std::vector<ir::VarId> add_reals(std::string_view suffix) const;
  ir::ProcedureId add_procedure(std::string_view name, ir::Block body) const;
  /// Returns the procedure's body if it is short, and otherwise a call. Compiled code passes all values
  /// through memory at a call, which costs more than a simple equation. Instrumented code always has the
  /// call, so that analyses can find it.
  ir::Block call_or_inline(ir::ProcedureId procedure) const;
  /// Returns one statement for each equation. Each runs only while its mode is active.
  ir::Block for_active_equations(const std::function<ir::Statement(const Equation&)>& statement_of) const;
  ir::Block clear_slopes() const;
  /// Returns code that runs one step of an integrator that many times.
  ir::Block repeat(unsigned steps, ir::Block step) const;
  /// Adds a fraction of one step to the time, where a tick has that many steps. The code is empty if no
  /// equation reads the time.
  ir::Block advance_time(double fraction, unsigned steps) const;
  /// Returns a copy of the system with new variables for the stage values and slopes. Compiled code keeps a
  /// variable in a register if only one procedure uses it.
  FlowSystem with_new_scratch() const;
  /// Returns code that sets the flag if the condition holds. It never clears the flag.
  ir::Block set_flag_if(ir::VarId flag, ir::ExprHandle condition) const;
  ModeTree& modes() const { return scope.modes(); }
};

inline ir::Statement assignment(ir::VarId variable, ir::ExprHandle value, const Span& span = {}) {
  return {ir::Assignment{variable, value.id, span}};
}

}  // namespace assay::req
