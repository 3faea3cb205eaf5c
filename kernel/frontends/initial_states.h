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

/// How many initial states there are, as far as that decides how a filter over them is answered.
enum class InitialStateCount : std::uint8_t {
  One,
  Several,  ///< Each is a point of the sweep, and a filter combines the results of those points.
  Many,     ///< The solver evaluates a filter for all of them at once.
};

/// There are only `Many` if the approach allows solving. Throws InputError.
InitialStateCount count_initial_states(const ir::Model& model, const InitialCondition& initial_condition,
                                       Approach approach);

/// Treats several initial states as the values of one more sweep axis, unless no result belongs to a single
/// one of them. Each function throws InputError.
class InitialStates {
 public:
  static constexpr std::string_view axis_name = "init";

  /// Removes the setting `init=...`, which selects some of the states, from `settings` and keeps it.
  void extract_selection(std::vector<ConstantSetting>& settings);
  /// Finds the initial states of the model, which is lowered for the first point of the sweep. If there are
  /// several, it adds their axis if that is needed or the user has selected some. If this is never called,
  /// the model must have exactly one initial state.
  void enumerate(const ir::Model& model, const InitialCondition& initial_condition, bool needs_axis,
                 std::vector<SweepAxis>& axes);
  /// Rejects `init=...` unless there are several states. Call it after `enumerate`, or instead of it.
  void check_selection() const;

  bool has_selection() const { return selection_.has_value(); }
  bool has_several() const { return states_->size() > 1; }

  using StateList = std::shared_ptr<const std::vector<ir::State>>;
  /// Sets the initial values of the model's variables to the initial state of this point of the sweep, or
  /// without an axis to the first one. Returns all initial states.
  StateList set_initial_values(ir::Model& model, const InitialCondition& initial_condition,
                               const std::vector<ir::Value>& constants) const;

 private:
  StateList states_at_point(const ir::Model& model, const InitialCondition& initial_condition) const;

  std::optional<ConstantSetting> selection_;
  StateList states_ = std::make_shared<const std::vector<ir::State>>();  // At the first point of the sweep.
  bool is_swept_ = true;            // Each state is a point of the sweep.
  bool may_vary_in_sweep_ = false;  // The initial states may be different at other points of the sweep.
};

/// Fills `lowered.initial_states`, if there are several. Variables that were added after the states were
/// found get their initial values.
void attach_initial_states(const std::vector<ir::State>& states, LoweredModel& lowered);

std::vector<ir::Value> first_point_of(const std::vector<SweepAxis>& axes);

}  // namespace assay::frontends
