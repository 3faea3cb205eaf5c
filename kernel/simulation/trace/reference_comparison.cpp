#include "kernel/simulation/trace/reference_comparison.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::trace {
namespace {

/// This slack makes 1.1 lie within 0.1 of 1, as it does in decimal arithmetic.
constexpr double rounding_slack = 1 + 1e-9;

double allowed_difference(const SignalSample& sample, const Tolerances& tolerances) {
  const auto special = tolerances.per_variable.find(sample.variable);
  const Tolerance& tolerance =
      special == tolerances.per_variable.end() ? tolerances.default_tolerance : special->second;
  return std::max(tolerance.absolute, tolerance.relative * std::abs(sample.value));
}

/// Returns the value closest to `actual` that the sample's unknown bits allow. Each bit outweighs all lower
/// bits together, so the bits are decided greedily from the top.
ir::Value nearest_value(const SignalSample& sample, ir::Value actual) {
  ir::Value value = sample.value;
  for (std::uint64_t rest = sample.unknown_bits; rest != 0;) {
    const std::uint64_t bit = std::bit_floor(rest);
    rest -= bit;
    const ir::Value least_with = value + static_cast<double>(bit);
    const ir::Value most_without = value + static_cast<double>(rest);
    if (least_with - actual < actual - most_without) value = least_with;
  }
  return value;
}

/// Returns the run's value at the sample's time, which is after the state `before` and not after `visit`.
ir::Value value_at(const SignalSample& sample, const ir::Variable& variable, ir::StateView before,
                   const simulation::VisitedState& visit) {
  const std::size_t i = index(sample.variable);
  if (sample.step == visit.step) return visit.state[i];
  if (variable.type != ir::Type::Real) return before[i];
  const ir::Value between = std::lerp(before[i], visit.state[i], sample.step - std::floor(sample.step));
  return variable.is_single_precision ? static_cast<float>(between) : between;
}

}  // namespace

TraceComparison compare(const RunTrace& trace, const RecordedSignals& reference,
                        const Tolerances& tolerances) {
  TraceComparison comparison;
  const auto agrees = [&](SignalSample expected, ir::Value actual) {
    expected.value = nearest_value(expected, actual);
    const double allowed =
        is_numeric(trace.model()[expected.variable]) ? allowed_difference(expected, tolerances) : 0;
    if (std::abs(actual - expected.value) <= allowed * rounding_slack) return true;
    ++comparison.differing;
    if (!comparison.first || expected.step < comparison.first->expected.step)
      comparison.first = {expected, actual, allowed};
    return false;
  };
  auto next = reference.samples.begin();
  std::vector<SignalSample> held;
  ir::State before;
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    for (; next != reference.samples.end() && next->step <= visit.step; ++next) {
      ++comparison.compared;
      if (agrees(*next, value_at(*next, trace.model()[next->variable], before, visit)) &&
          next->held_until > next->step)
        held.push_back(*next);
    }
    std::erase_if(held, [&](SignalSample sample) {
      sample.step = visit.step;
      return !agrees(sample, visit.state[index(sample.variable)]) || sample.held_until <= visit.step;
    });
    before.assign(visit.state.begin(), visit.state.end());
  });
  comparison.unreached = reference.samples.size() - comparison.compared;
  return comparison;
}

}  // namespace assay::trace
