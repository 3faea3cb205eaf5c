#pragma once

#include "kernel/front/document.h"
#include "kernel/front/settings.h"

/// Models with several initial states, such as those with a PRISM `init` block or JANI's `restrict-initial`.
namespace assay::front {

/// Describes the initial states by a predicate, instead of by one value for each variable.
struct Beginning {
  ir::ExprId condition;
  std::vector<ir::VarId> open;  ///< Sorted. All other variables have their declared initial values.
  Span span;
};

/// Treats several initial states as the values of one more sweep axis. Each function throws InputError.
class Starts {
 public:
  static constexpr std::string_view axis_name = "init";

  /// Removes the setting `init=...`, which selects some of the states, from `settings` and keeps it.
  void take_choice(std::vector<Setting>& settings);
  /// Finds the initial states of the model, which is lowered for the first point of the sweep, and adds their
  /// axis if there are several. If this is never called, the model must have exactly one initial state.
  void survey(const ir::Model& model, const Beginning& beginning, std::vector<Axis>& axes);
  /// Rejects `init=...` unless there are several states. Call it after `enumerate`, or instead of it.
  void check_choice() const;

  bool are_several() const { return states_.size() > 1; }
  /// Sets the initial values of the model's variables to the initial state of this point of the sweep.
  void settle(ir::Model& model, const Beginning& beginning, const std::vector<ir::Value>& constants) const;

 private:
  std::optional<Setting> choice_;
  std::vector<ir::State> states_;
  bool may_differ_ = false;  // The initial states may be different at other points of the sweep.
};

std::vector<ir::Value> first_point_of(const std::vector<Axis>& axes);

}  // namespace assay::front
