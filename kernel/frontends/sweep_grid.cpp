#include "kernel/frontends/sweep_grid.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/field_values.h"

namespace assay::frontends {

SweepGrid::SweepGrid(std::vector<SweepAxis> axes, std::size_t results_per_point, std::size_t max_results)
    : axes_(std::move(axes)) {
  for (const SweepAxis& axis : axes_) size_ = std::min(size_ * axis.values.size(), max_results + 1);
  if (size_ * std::max<std::size_t>(results_per_point, 1) > max_results)
    reject(fmt::format("this sweep has more than the limit of {} results (points times properties)",
                       max_results));
}

std::vector<ir::Value> SweepGrid::operator[](std::size_t point) const {
  std::vector<ir::Value> values(axes_.size());
  for (std::size_t i = values.size(); i-- > 0; point /= axes_[i].values.size())
    values[i] = axes_[i].values[point % axes_[i].values.size()];
  return values;
}

std::string format_value(const SweepAxis& axis, ir::Value value) {
  return axis.enumerators.empty() ? to_string(axis.type, value)
                                  : axis.enumerators.at(static_cast<std::size_t>(value));
}

Record constant_values(const std::vector<SweepAxis>& axes, const std::vector<ir::Value>& values) {
  Record constants;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const SweepAxis& axis = axes[i];
    constants.add(axis.name, axis.enumerators.empty() ? to_field_value(axis.type, values[i])
                                                      : FieldValue(format_value(axis, values[i])));
  }
  return constants;
}

Record constant_texts(const std::vector<SweepAxis>& axes, const std::vector<ir::Value>& values) {
  Record constants;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (axes[i].initial_states.empty()) constants.add(axes[i].name, format_value(axes[i], values[i]));
  }
  return constants;
}

std::string SweepGrid::format_point(std::size_t point) const {
  const std::vector<ir::Value> values = (*this)[point];
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string value = format_value(axes_[i], values[i]);
    // Without a decimal point, a large integral double would be parsed back as an int that overflows.
    const bool needs_point =
        std::abs(values[i]) > ir::max_int && value.find_first_of(".e") == std::string::npos;
    text += fmt::format("{}{}={}{}", i > 0 ? "," : "", axes_[i].name, value, needs_point ? ".0" : "");
  }
  return text;
}

}  // namespace assay::frontends
