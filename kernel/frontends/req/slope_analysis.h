#pragma once

#include <functional>
#include <map>
#include <set>

#include "kernel/frontends/req/differentiation.h"
#include "kernel/frontends/req/flow_system.h"

/// Derives tests for an integration step from the structure of the differential equations. A Runge-Kutta step
/// sees the equations only at a few points, its stages (flow_system.h defines the terms). The tests detect
/// what can hide between those points:
///
/// - A *jump* of the slope, as in `x' = x > 1 ? 0 : 5`. Its source is always a *switch*, which is a
///   comparison of reals or a rounding to an int. The *switching function* is the real whose sign or integer
///   part the switch depends on, here x - 1.
/// - A *kink*, which is a corner of `abs`, `min`, `max` or a lookup table.
/// - A narrow *pulse*, in which the slope changes and changes back.
///
/// The results are IR expressions, which the generated integrator evaluates at run time.
namespace assay::req {

/// The relative rounding error that is assumed for a value. It is 8 times that of one operation.
inline constexpr double rounding_unit = 0x1p-50;

/// Finds the expressions whose values can change within a tick.
class VariationAnalysis {
 public:
  explicit VariationAnalysis(const FlowSystem& system);

  bool varies(ir::ExprId id);

 private:
  const ir::ExprPool& pool_;
  std::set<ir::VarId> stage_variables_;
  std::map<ir::ExprId, bool> known_;
};

/// First-order running error analysis. Where the terms of a slope cancel, only rounding error remains, and no
/// step is short enough to integrate that accurately.
class RoundingAnalysis {
 public:
  explicit RoundingAnalysis(const FlowSystem& system) : system_(system), variation_(system) {}

  /// Returns a finite bound on the rounding error of the expression at the stage values.
  ir::ExprHandle rounding_error_of(ir::ExprId slope);

 private:
  /// Returns the same bound in multiples of `rounding_unit`.
  ir::ExprHandle magnitude_of(ir::ExprId id);
  ir::ExprHandle magnitude_of(const ir::Unary& unary, ir::ExprHandle result);
  ir::ExprHandle magnitude_of(const ir::Binary& binary, ir::ExprHandle result);

  const FlowSystem& system_;
  VariationAnalysis variation_;
  std::map<ir::ExprId, ir::ExprId> known_;
};

/// Builds the tests by comparing subexpressions at the start of a step and at the current stage values.
class StepEventAnalysis {
 public:
  struct IntegrationStep {
    std::vector<ir::VarId> values, slopes;  ///< For each quantity, at the start of the step.
    ir::ExprHandle time_in_half_steps;      ///< The time at the start of the step.
    ir::ExprHandle seconds;                 ///< The step size.
  };
  StepEventAnalysis(const FlowSystem& system, const IntegrationStep& step);

  /// Conditions on a step. Each is the constant false if the equations can have no event of its kind.
  struct Events {
    /// A switching function has changed its sign, or it has reversed direction and so may have done so twice.
    ir::ExprHandle has_crossing;
    /// An angle has changed by more than a radian, or a table's key has passed two breakpoints. The stages
    /// may then sample the equations too sparsely (aliasing).
    ir::ExprHandle may_alias;
    /// The step has passed a kink.
    ir::ExprHandle has_kink;
    /// The step may have skipped a pulse. Either one equation has passed two kinks, or a switching function
    /// has reversed direction near a jump or a kink, or the step is long compared with the scale on which an
    /// exponential or a quotient changes. The slopes must have been evaluated at the current stage values.
    ir::ExprHandle may_skip_pulse;
    /// This is true whenever one of the other conditions is, and it is far cheaper to evaluate.
    ir::ExprHandle may_have_event;
  };
  Events events_in(const ModeNode& mode);

  /// Returns the expression with each switch fixed at its value at the start of the step, so it has no jumps.
  ir::ExprId frozen(ir::ExprId id);

 private:
  /// Where a subexpression occurs in an equation.
  struct Context {
    ir::ExprId path_condition;
    bool is_in_switch;  ///< It is inside a switch, `min` or `max`, which can turn it into a narrow pulse.

    auto operator<=>(const Context&) const = default;
  };

  ir::ExprHandle at_start(ir::ExprId id);
  ir::ExprHandle differs(ir::ExprId id);
  ir::ExprHandle change_of(ir::ExprId id) { return abs(ir::ExprHandle{pool_, id} - at_start(id)); }
  ir::ExprHandle changes_sign(ir::ExprId id) { return differs((ir::ExprHandle{pool_, id} < 0.0).id); }
  bool is_table_comparison(ir::ExprId id) const;
  bool is_switch(ir::ExprId id) const;
  bool is_piecewise_linear(ir::ExprId id);
  /// Estimates how far the function moves in the step, from the larger of its derivatives at the two ends.
  ir::ExprHandle max_change_of(ir::ExprHandle function);
  /// Returns the smaller of the function's magnitudes at the two ends of the step.
  ir::ExprHandle min_magnitude_of(ir::ExprHandle function);

  void visit(ir::ExprId id, Context context);
  void visit(const ir::Unary& unary, Context context);
  void visit(const ir::Binary& binary, ir::ExprId id, Context context);
  Context only_if(ir::ExprHandle condition, Context context);
  void add_test(std::set<ir::ExprId>& events, ir::ExprHandle condition, Context context);
  /// Maps a value of a switching function to its region. The equation is smooth within one region.
  using SideFunction = std::function<ir::ExprHandle(ir::ExprHandle)>;
  void add_turning_point_test(ir::ExprHandle function, const SideFunction& side_of, Context context);
  void add_kink_test(ir::ExprHandle function, const SideFunction& side_of, Context context);
  /// A smooth function can hide a pulse between the stages only if its argument changes much in the step. An
  /// exponent may change by 1, and any other argument by half of its distance from a singularity.
  void add_step_too_long_test(ir::ExprHandle condition, Context context);
  void add_exponent_test(ir::ExprHandle exponent, Context context);
  void add_singularity_test(ir::ExprHandle max_change, ir::ExprHandle distance, Context context);
  void add_singularity_tests(const ir::Binary& binary, Context context);

  const FlowSystem& system_;
  ir::ExprPool& pool_;
  ir::ExprHandle seconds_;
  VariationAnalysis variation_;
  Differentiation differentiation_;
  RoundingAnalysis rounding_;
  std::map<ir::ExprId, ir::ExprId> at_start_, frozen_;
  std::map<ir::ExprId, bool> piecewise_linear_;
  std::set<std::pair<ir::ExprId, Context>> visited_;
  std::set<ir::ExprId> crossing_tests_, aliasing_tests_, kink_tests_, pulse_tests_, cheap_tests_;
  std::set<ir::ExprId> equation_kink_tests_;  ///< The kink tests of the equation that is being visited.
};

}  // namespace assay::req
