#pragma once

#include <functional>
#include <map>
#include <set>

#include "kernel/front/requirements/differentiation.h"
#include "kernel/front/requirements/flow_system.h"

/// What the form of the equations says about a step, where samples of their values could miss it.
namespace assay::requirements {

/// The share of a value that may be rounding error. It is eight times that of one operation.
inline constexpr double rounding_unit = 0x1p-50;

/// Which expressions can change within a tick.
class Variation {
 public:
  explicit Variation(const FlowSystem& system);

  bool varies(ir::ExprId id);

 private:
  const ir::ExprPool& pool_;
  std::set<ir::VarId> staged_;
  std::map<ir::ExprId, bool> known_;
};

/// First-order running error analysis. Where the terms of a slope cancel, what is left is rounding error, and
/// no step is short enough to integrate that accurately.
class RoundingAnalysis {
 public:
  explicit RoundingAnalysis(const FlowSystem& system) : system_(system), variation_(system) {}

  /// How far rounding may move the value at the probes. It is finite.
  ir::Real noise_of(ir::ExprId slope);

 private:
  /// The same, in units of the rounding error of 1.
  ir::Real magnitude_of(ir::ExprId id);
  ir::Real magnitude_of(const ir::Unary& unary, ir::Real result);
  ir::Real magnitude_of(const ir::Binary& binary, ir::Real result);

  const FlowSystem& system_;
  Variation variation_;
  std::map<ir::ExprId, ir::ExprId> known_;
};

/// Compares the equations at the start of a step with the equations at the probes.
class StepAnalysis {
 public:
  struct Step {
    std::vector<ir::VarId> values, slopes;  ///< Of the quantities, at the start.
    ir::Real half_steps;                    ///< At the start.
    ir::Real seconds;                       ///< Its length.
  };
  StepAnalysis(const FlowSystem& system, const Step& step);

  /// Conditions on a step. Each is false if none of its kind can happen.
  struct Events {
    /// A switching function has changed its sign, or has turned round, so that it may have done so twice.
    ir::Real crosses;
    /// An angle has turned by more than a radian, or a table's key has passed two breakpoints. The stages may
    /// then alias with the equations.
    ir::Real aliases;
    /// It has passed a kink: a corner of `abs`, `min`, `max` or a table.
    ir::Real bends;
    /// It may have skipped a pulse: one equation has passed two kinks, a switching function has turned round
    /// within reach of a jump or a kink, or the step is long for the scale on which an exponential or a
    /// quotient changes. The slopes must be those at the probes.
    ir::Real skips;
    /// This holds if any of the others does, and takes far less to evaluate.
    ir::Real is_eventful;
  };
  Events events_in(const Mode& mode);

  /// With each comparison and each rounding to an int as it is at the start. That has no jumps.
  ir::ExprId frozen(ir::ExprId id);

 private:
  /// Where in an equation a subexpression stands.
  struct Context {
    ir::ExprId is_evaluated;
    bool is_in_switch;  ///< It is an operand of something that can cut a narrow pulse out of it.

    auto operator<=>(const Context&) const = default;
  };

  ir::Real at_start(ir::ExprId id);
  ir::Real differs(ir::ExprId id);
  ir::Real change_of(ir::ExprId id) { return abs(ir::Real{pool_, id} - at_start(id)); }
  ir::Real changes_sign(ir::ExprId id) { return differs((ir::Real{pool_, id} < 0.0).id); }
  bool is_table_comparison(ir::ExprId id) const;
  bool is_switch(ir::ExprId id) const;
  bool is_piecewise_linear(ir::ExprId id);
  /// How far the function would move in the step, at the greater of its rates at the two ends.
  ir::Real reach_of(ir::Real function);
  /// The smaller of its magnitudes at the two ends.
  ir::Real least_size_of(ir::Real function);

  void visit(ir::ExprId id, Context context);
  void visit(const ir::Unary& unary, Context context);
  void visit(const ir::Binary& binary, ir::ExprId id, Context context);
  Context only_if(ir::Real condition, Context context);
  void note(std::set<ir::ExprId>& events, ir::Real condition, Context context);
  /// The equation is smooth while `side_of` the switching function stays the same.
  using Side = std::function<ir::Real(ir::Real)>;
  void note_turn(ir::Real function, const Side& side_of, Context context);
  void note_kink(ir::Real function, const Side& side_of, Context context);
  /// A smooth function can hide a pulse between the stages only if the step is long for its argument. An
  /// exponent may move by 1, and any other argument by half of its distance from a singularity.
  void note_unresolved(ir::Real condition, Context context);
  void note_exponent(ir::Real exponent, Context context);
  void note_singularity(ir::Real reach, ir::Real distance, Context context);
  void note_singularities(const ir::Binary& binary, Context context);

  const FlowSystem& system_;
  ir::ExprPool& pool_;
  ir::Real seconds_;
  Variation variation_;
  Differentiation differentiation_;
  RoundingAnalysis rounding_;
  std::map<ir::ExprId, ir::ExprId> at_start_, frozen_;
  std::map<ir::ExprId, bool> piecewise_linear_;
  std::set<std::pair<ir::ExprId, Context>> visited_;
  std::set<ir::ExprId> crossings_, aliasings_, bends_, skips_, hints_;
  std::set<ir::ExprId> kinks_;  ///< Of the equation that is being visited.
};

}  // namespace assay::requirements
