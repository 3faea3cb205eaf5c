#include "kernel/trace/comparison.h"

#include <algorithm>
#include <cmath>

namespace assay::trace {
namespace {

/// So that 1.1 is within 0.1 of 1, as it is in decimal.
constexpr double rounding_slack = 1 + 1e-9;

double allowed_for(const Sample& sample, const Tolerances& tolerances) {
  const auto special = tolerances.special.find(sample.variable);
  const Tolerance& tolerance = special == tolerances.special.end() ? tolerances.general : special->second;
  return std::max(tolerance.absolute, tolerance.relative * std::abs(sample.value));
}

/// The sample is after the state `before`, and not after the visit.
ir::Value value_at(const Sample& sample, const ir::Variable& variable, ir::StateView before,
                   const sim::Visit& visit) {
  const std::size_t i = index(sample.variable);
  if (sample.step == visit.step) return visit.state[i];
  if (variable.type != ir::Type::Real) return before[i];
  const ir::Value between = std::lerp(before[i], visit.state[i], sample.step - std::floor(sample.step));
  return variable.is_single ? static_cast<float>(between) : between;
}

}  // namespace

Comparison compare(const Trace& trace, const Curves& reference, const Tolerances& tolerances) {
  Comparison comparison;
  auto next = reference.samples.begin();
  ir::State before;
  trace.for_each_state([&](const sim::Visit& visit) {
    for (; next != reference.samples.end() && next->step <= visit.step; ++next) {
      const ir::Variable& variable = trace.model()[next->variable];
      const ir::Value actual = value_at(*next, variable, before, visit);
      const double allowed = is_numeric(variable) ? allowed_for(*next, tolerances) : 0;
      ++comparison.compared;
      if (std::abs(actual - next->value) <= allowed * rounding_slack) continue;
      if (++comparison.differing == 1) comparison.first = {*next, actual, allowed};
    }
    before.assign(visit.state.begin(), visit.state.end());
  });
  comparison.unreached = reference.samples.size() - comparison.compared;
  return comparison;
}

}  // namespace assay::trace
