#pragma once

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/parsed_model.h"

/// Models with several initial states, such as those with a PRISM `init` block or JANI's `restrict-initial`.
namespace assay::frontends {

/// Describes the initial states by a predicate, instead of by one value for each variable.
struct InitialCondition {
  ir::ExprId condition;
  std::vector<ir::VarId> free_variables;  ///< Sorted. All other variables have their declared initial values.
  Span span;
};

/// Gives the model's guarded commands all their initial states at once. Throws InputError.
void set_all_initial_states(ir::Model& model, const InitialCondition& initial_condition);

/// Treats several initial states as the values of one more sweep axis. Each function throws InputError.
class InitialStates {
 public:
  static constexpr std::string_view axis_name = "init";

  /// Removes the setting `init=...`, which selects some of the states, from `settings` and keeps it.
  void extract_selection(std::vector<ConstantSetting>& settings);
  /// Finds the initial states of the model, which is lowered for the first point of the sweep, and adds their
  /// axis if there are several. If this is never called, the model must have exactly one initial state.
  void enumerate(const ir::Model& model, const InitialCondition& initial_condition,
                 std::vector<SweepAxis>& axes);
  /// Rejects `init=...` unless there are several states. Call it after `enumerate`, or instead of it.
  void check_selection() const;

  bool has_selection() const { return selection_.has_value(); }
  bool has_several() const { return states_.size() > 1; }
  /// Sets the initial values of the model's variables to the initial state of this point of the sweep.
  void set_initial_values(ir::Model& model, const InitialCondition& initial_condition,
                          const std::vector<ir::Value>& constants) const;

 private:
  std::optional<ConstantSetting> selection_;
  std::vector<ir::State> states_;
  bool may_vary_in_sweep_ = false;  // The initial states may be different at other points of the sweep.
};

std::vector<ir::Value> first_point_of(const std::vector<SweepAxis>& axes);

}  // namespace assay::frontends
