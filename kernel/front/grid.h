#pragma once

#include "kernel/front/document.h"

namespace assay::front {

/// The points of a parameter sweep: the Cartesian product of its axes, numbered with the last axis fastest.
class Grid {
 public:
  /// Throws InputError if the sweep would have more than `max_results` results in total.
  Grid(std::vector<Axis> axes, std::size_t results_per_point, std::size_t most);

  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t size() const { return size_; }
  std::vector<ir::Value> operator[](std::size_t point) const;
  /// Returns the point in the syntax of --const, such as "N=20,K=1".
  std::string spell(std::size_t point) const;

 private:
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

std::string spell_value(const Axis& axis, ir::Value value);

}  // namespace assay::front
