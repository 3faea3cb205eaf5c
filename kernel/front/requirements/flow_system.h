#pragma once

#include "kernel/front/requirements/scope.h"
#include "kernel/front/requirements/tables.h"
#include "kernel/ir/arithmetic.h"

namespace assay::requirements {

/// The differential equations of one instance, and the scratch variables through which methods evaluate them.
struct FlowSystem {
  /// A variable that flows.
  struct Quantity {
    ir::VarId variable;
    Span span;        ///< Of its first equation.
    ir::VarId value;  ///< Where a method leaves its value at the end of the tick.
    ir::VarId probe;  ///< What the equations read in its place.
    ir::VarId slope;  ///< What they write. It stays 0 while no active mode has an equation for it.
  };

  struct Equation {
    const Mode* mode;
    std::size_t quantity;
    ir::ExprId slope;  ///< Over the probes and `half_steps`, and without what a survey adds.
  };

  Scope& scope;
  std::vector<Quantity> quantities;
  std::vector<Equation> equations;
  Breakpoints tables;
  unsigned substeps = 1;     ///< The most that any flow asks for.
  ir::VarId half_steps{};    ///< The time within the tick, in halves of those substeps.
  ir::ProcedureId slopes{};  ///< From the probes to the slopes.

  ir::Model& model() const { return scope.model(); }
  ir::ExprPool& pool() const { return scope.model().expressions; }
  double tick() const { return scope.workspace().tick->seconds(); }

  ir::Real operator[](ir::VarId id) const { return {pool(), model().read(id)}; }
  ir::Real number(double value) const { return {pool(), pool().real(value)}; }
  ir::Real truth(bool value) const { return {pool(), pool().boolean(value)}; }

  ir::VarId add_real(std::string name = "") const;
  ir::VarId add_flag() const { return scope.workspace().add_scratch(ir::Type::Bool, {0, 1}); }
  /// One for each quantity. A fault names it after the quantity, with the suffix.
  std::vector<ir::VarId> add_reals(std::string_view suffix) const;
  ir::ProcedureId add_procedure(std::string_view name, ir::Block body) const;
  /// A call of the procedure, or its body if that is short and no survey needs to find it. Compiled code
  /// passes every value through memory at a call, which would cost more than a simple equation does.
  ir::Block call_or_inline(ir::ProcedureId procedure) const;
  /// One statement for each equation, which runs while its mode is active.
  ir::Block for_active_equations(const std::function<ir::Statement(const Equation&)>& statement_of) const;
  ir::Block clear_slopes() const;
  /// The same equations over new probes and slopes. Compiled code keeps a variable in registers if only one
  /// procedure uses it.
  FlowSystem with_new_scratch() const;
  /// Sets the flag if the condition holds, and never clears it.
  ir::Block raise_if(ir::VarId flag, ir::Real condition) const;
  ModeTree& modes() const { return scope.modes(); }
};

inline ir::Statement assignment(ir::VarId variable, ir::Real value, const Span& span = {}) {
  return {ir::Assignment{variable, value.id, span}};
}

}  // namespace assay::requirements
