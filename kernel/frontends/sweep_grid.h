#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/support/record.h"

namespace assay::frontends {

/// The points of a parameter sweep: the Cartesian product of its axes, numbered with the last axis fastest.
class SweepGrid {
 public:
  /// Throws InputError if the sweep would have more than `max_results` results in total.
  SweepGrid(std::vector<SweepAxis> axes, std::size_t results_per_point, std::size_t max_results);

  const std::vector<SweepAxis>& axes() const { return axes_; }
  std::size_t size() const { return size_; }
  std::vector<ir::Value> operator[](std::size_t point) const;
  /// Returns the point in the syntax of the option `const`, such as "N=20,K=1".
  std::string format_point(std::size_t point) const;

 private:
  std::vector<SweepAxis> axes_;
  std::size_t size_ = 1;
};

std::string format_value(const SweepAxis& axis, ir::Value value);

/// The constants of a point with their types, by name. `values` may lack the last axes, which are then left
/// out.
Record constant_values(const std::vector<SweepAxis>& axes, const std::vector<ir::Value>& values);
/// The constants of a point as text, by name. An axis of initial states is left out.
Record constant_texts(const std::vector<SweepAxis>& axes, const std::vector<ir::Value>& values);

}  // namespace assay::frontends
