#pragma once

#include <optional>
#include <unordered_map>

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/model.h"

namespace assay::jit {

/// The rates that users write are mostly whole multiples of one unit: 0.7, 1.6 and 0.005 * n are all
/// multiples of 0.005. Compiled code can then count those units in ints, where it would otherwise add
/// doubles. This class finds the units. A rate differs from its count times its unit by at most
/// `max_relative_error`.
class CountedRates {
 public:
  static constexpr double max_relative_error = 0x1p-35;
  static constexpr double max_count = 0x1p30;

  /// Returns nothing unless the model is a CTMC whose exit rates are at most `max_count` units.
  static std::optional<CountedRates> find(const ir::Model& model);

  /// Every exit rate is a multiple of this.
  double unit() const { return unit_; }
  /// A bound on the exit rate, in units.
  double max_total() const { return max_total_; }

  /// The largest unit of a rate or of a part of its expression. It is 0 for a rate that is always 0.
  double unit_of(ir::ExprId rate) const { return of_expressions_.at(rate); }
  double unit_of(ir::MoveId move) const { return of_moves_.at(move); }

 private:
  explicit CountedRates(const ir::Model& model) : model_(&model) {}

  // These return NaN if there is no unit.
  double find_unit(ir::ExprId rate);
  double find_unit(const ir::Binary& binary);
  double find_unit(ir::MoveId move);

  double max_rate_of(ir::MoveId move) const;
  double max_exit_rate() const;

  const ir::Model* model_;
  std::unordered_map<ir::ExprId, double> of_expressions_;
  std::unordered_map<ir::MoveId, double> of_moves_;
  double unit_ = 0, max_total_ = 0;
};

}  // namespace assay::jit
