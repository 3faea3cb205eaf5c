#pragma once

#include "kernel/front/document.h"
#include "kernel/front/settings.h"

namespace assay::front {

/// What a model says of its initial states, if it does not just give each variable a value.
struct Beginning {
  ir::ExprId condition;
  std::vector<ir::VarId> open;  ///< In order. The others have their initial values.
  Span span;
};

/// Several initial states are the points of one more axis. Each function throws InputError.
class Starts {
 public:
  static constexpr std::string_view axis_name = "init";

  /// Takes out the setting that chooses among them, if there is one.
  void take_choice(std::vector<Setting>& settings);
  /// Adds their axis if the model, as it is at the first point, has several. Without this, it may have only
  /// one.
  void survey(const ir::Model& model, const Beginning& beginning, std::vector<Axis>& axes);
  /// After the survey, or in its place.
  void check_choice() const;

  bool are_several() const { return states_.size() > 1; }
  /// Gives the variables the initial values of that point.
  void settle(ir::Model& model, const Beginning& beginning, const std::vector<ir::Value>& constants) const;

 private:
  std::optional<Setting> choice_;
  std::vector<ir::State> states_;
  bool may_differ_ = false;  // At other points.
};

std::vector<ir::Value> first_point_of(const std::vector<Axis>& axes);

}  // namespace assay::front
