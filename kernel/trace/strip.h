#pragma once

#include "kernel/ir/model.h"
#include "kernel/trace/outline.h"

namespace assay::trace {

/// Where the time axis of a chart begins and ends, in pixels.
inline constexpr double plot_left = 90, plot_right = 930;

/// The part of a chart that shows one variable: a line for a real, steps for an int or a truth value, and
/// labelled bands for enumerators.
struct Strip {
  const ir::Variable* variable;
  Outline run, reference;

  /// Below its name.
  double height() const;
  /// As SVG, from `top` down.
  std::string draw(double top) const;
};

}  // namespace assay::trace
