#include "kernel/simulation/trace/axis_scale.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay::trace {
namespace {

struct FiniteExtent {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;

  void cover(double value) {
    if (!std::isfinite(value)) return;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
};

}  // namespace

AxisScale AxisScale::covering(std::span<const double> values, std::span<const double> others) {
  FiniteExtent positive;
  bool has_negative = false;
  for (const double value : values) {
    if (value > 0) positive.cover(value);
    has_negative = has_negative || value < 0;
  }
  const bool is_logarithmic = !has_negative && positive.greatest > 1000 * positive.least;
  FiniteExtent all;
  for (const std::span<const double> some : {values, others}) {
    for (const double value : some) {
      if (!is_logarithmic || value > 0) all.cover(is_logarithmic ? std::log10(value) : value);
    }
  }
  if (all.least > all.greatest) return {};
  if (is_logarithmic) return {std::pow(10, all.least - 0.1), std::pow(10, all.greatest + 0.1), true};
  const double width = all.greatest - all.least;
  const double margin =
      std::max(width > 0 || all.least != 0 ? width / 25 : 1, std::abs(all.least) * (width > 0 ? 1e-12 : 0.1));
  return {all.least >= 0 ? std::max(all.least - margin, 0.0) : all.least - margin, all.greatest + margin};
}

double AxisScale::position(double value) const {
  if (value <= least) return 0;
  if (value >= greatest) return 1;
  return is_logarithmic ? (std::log(value) - std::log(least)) / (std::log(greatest) - std::log(least))
                        : (value - least) / (greatest - least);
}

std::vector<double> AxisScale::ticks(int max_intervals, double min_stride) const {
  if (is_logarithmic) {
    std::vector<double> powers = AxisScale{std::log10(least), std::log10(greatest)}.ticks(max_intervals, 1);
    for (double& power : powers) power = std::pow(10, power);
    return powers;
  }
  const double narrowest = std::max((greatest - least) / max_intervals, min_stride);
  if (!std::isnormal(narrowest) || greatest == least) return {least};
  const double power = std::pow(10.0, std::floor(std::log10(narrowest)));
  double stride = 10 * power;
  for (const double factor : {5, 2, 1}) stride = factor * power >= narrowest ? factor * power : stride;
  const double first = std::ceil(least / stride - 1e-9);
  std::vector<double> found;
  for (int i = 0; i <= max_intervals && first + i <= greatest / stride + 1e-9; ++i)
    found.push_back((first + i) * stride);
  return found;
}

}  // namespace assay::trace
