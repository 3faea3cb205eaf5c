// Draws the results of a check: their intervals, or for a sweep or several horizons, curves and heat maps.
// See `draw_results` in check_figures.h.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>
#include <utility>

#include "report/check/check_figures.h"
#include "report/check/check_text.h"
#include "report/html/figure_list.h"
#include "report/html/plots.h"

namespace assay::report {
namespace {

constexpr std::size_t max_figures = 60;
constexpr std::size_t rows_per_plot = 40;
constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// A constant that is swept, or the horizon.
struct SweepDimension {
  struct DimensionValue {
    double x;
    std::string label;
    std::size_t offset;  ///< This value's contribution to the index of a query.
  };

  std::string name;
  bool is_numeric;
  std::vector<DimensionValue> values;  ///< In ascending order.

  std::string format_value(const DimensionValue& dimension_value) const {
    return name + "=" + dimension_value.label;
  }
};

SweepDimension horizon_dimension(const smc::QuerySet& query_set) {
  const std::optional<ir::Period> tick = query_set.common_tick();
  SweepDimension time{tick ? "time (s)" : "horizon", true};
  for (const logic::Horizon& horizon : query_set.horizons()) {
    const double steps = horizon.value_or(0);
    const double x = tick ? tick->seconds(steps) : steps;
    time.values.push_back({x, fmt::to_string(x), time.values.size() * query_set.properties().size()});
  }
  return time;
}

SweepDimension constant_dimension(const frontends::SweepAxis& axis, std::size_t stride) {
  const bool is_of_starts = !axis.initial_states.empty();
  SweepDimension swept{axis.name, axis.type != ir::Type::Bool && axis.enumerators.empty() && !is_of_starts};
  for (std::size_t i = 0; i < axis.values.size(); ++i)
    swept.values.push_back({axis.values[i],
                            is_of_starts ? axis.initial_states.at(i) : format_value(axis, axis.values[i]),
                            i * stride});
  return swept;
}

/// The first dimension is the best x-axis. That is time, or else the numeric constant with the most values.
std::vector<SweepDimension> dimensions_of(const smc::QuerySet& query_set) {
  std::vector<SweepDimension> all;
  std::size_t stride = query_set.query_count();
  for (const frontends::SweepAxis& axis : query_set.axes()) {
    stride /= axis.values.size();
    if (axis.values.size() > 1) all.push_back(constant_dimension(axis, stride));
  }
  std::ranges::sort(all, std::greater(), [](const SweepDimension& each) {
    return std::tuple(each.is_numeric, each.values.size(), each.values[1].offset);
  });
  if (query_set.horizons().size() > 1) all.insert(all.begin(), horizon_dimension(query_set));
  for (SweepDimension& each : all) std::ranges::sort(each.values, {}, &SweepDimension::DimensionValue::x);
  return all;
}

/// Fixes one value in each of several dimensions.
struct SweepSlice {
  std::size_t offset = 0;
  std::string label;
};

std::vector<SweepSlice> slices_of(std::span<const SweepDimension> dimensions) {
  if (dimensions.empty()) return {SweepSlice{}};
  const std::vector<SweepSlice> rest = slices_of(dimensions.subspan(1));
  std::vector<SweepSlice> all;
  for (const SweepDimension::DimensionValue& dimension_value : dimensions.front().values) {
    for (const auto& [offset, label] : rest)
      all.push_back({dimension_value.offset + offset,
                     dimensions.front().format_value(dimension_value) + (label.empty() ? "" : ", ") + label});
  }
  return all;
}

class ResultPlotter {
 public:
  explicit ResultPlotter(const CheckView& check)
      : check_(check), dimensions_(dimensions_of(check.query_set())) {}

  Html plot_all() && {
    std::vector<std::size_t> probabilities;
    for (std::size_t property = 0; property < check_.query_set().properties().size(); ++property) {
      const std::vector<std::size_t> queries = plottable_queries(property);
      const frontends::Property& asked = check_.query_set().property(property);
      if (queries.empty()) continue;
      if (!dimensions_.empty() && (dimensions_.front().is_numeric || queries.size() > rows_per_plot) &&
          queries.size() > 1) {
        add_sweep(property);
      } else if (asked.is_reward || asked.is_compound) {
        add_intervals(asked.label(), queries);
      } else {
        probabilities.insert(probabilities.end(), queries.begin(), queries.end());
      }
    }
    add_intervals("Probabilities", probabilities);
    const bool has_infinity = std::ranges::any_of(check_.results, [](const smc::QueryResult& result) {
      return result.has_value && std::isinf(result.estimate.value);
    });
    return figures_.html() +
           paragraph(has_infinity ? "Infinite values are in the table, and not in any plot." : "");
  }

 private:
  bool is_drawn(std::size_t query) const {
    return check_.query_set().is_result(query) && check_.has_plottable_value(query) &&
           std::isfinite(estimate(query).value);
  }
  const stats::Estimate& estimate(std::size_t query) const { return check_.results[query].estimate; }
  double value(std::size_t query) const { return is_drawn(query) ? estimate(query).value : no_value; }

  std::vector<std::size_t> plottable_queries(std::size_t property) const {
    std::vector<std::size_t> queries;
    for (std::size_t query = property; query < check_.results.size();
         query += check_.query_set().properties().size()) {
      if (is_drawn(query)) queries.push_back(query);
    }
    return queries;
  }

  /// Returns the sentences for a caption that warn of one-sided or approximate intervals.
  std::string caveats(std::span<const std::size_t> queries) const {
    const auto any = [&](stats::Guarantee guarantee) {
      return std::ranges::any_of(queries, [&](std::size_t query) {
        return is_drawn(query) && estimate(query).guarantee == guarantee;
      });
    };
    return std::string(any(stats::Guarantee::OneSided)
                           ? " One-sided intervals reach to the end of what is possible."
                           : "") +
           (any(stats::Guarantee::Approximate) ? " Approximate intervals carry no guarantee." : "");
  }

  void add_intervals(const std::string& title, std::span<const std::size_t> queries) {
    for (std::size_t first = 0; first < queries.size(); first += rows_per_plot) {
      figures_.add([&] {
        const auto some = queries.subspan(first, std::min(rows_per_plot, queries.size() - first));
        std::vector<IntervalRow> rows;
        for (const std::size_t query : some) {
          rows.push_back({check_.query_set().title(query), value(query), estimate(query).bounds,
                          estimate(query).guarantee == stats::Guarantee::Approximate,
                          check_.threshold(query)});
        }
        const bool has_threshold =
            std::ranges::any_of(rows, [](const IntervalRow& row) { return row.threshold.has_value(); });
        return figure(plot_intervals(title, rows),
                      fmt::format("A dot is an estimate, and its line the interval.{}{}",
                                  has_threshold ? " A red mark is a threshold." : "", caveats(some)));
      });
    }
  }

  void add_sweep(std::size_t property) {
    const std::span<const SweepDimension> all = dimensions_;
    const std::vector<SweepSlice> slices = slices_of(all.subspan(1));
    if (all.front().is_numeric && slices.size() <= CurvePlot::max_curves)
      figures_.add([&] { return curves(property, slices); });
    if (all.size() == 1 && !all.front().is_numeric)
      add_intervals(check_.query_set().property(property).label(), plottable_queries(property));
    if (all.size() == 1 || (all.front().is_numeric && slices.size() <= 2)) return;
    std::vector<double> values;
    for (const std::size_t query : plottable_queries(property)) values.push_back(value(query));
    const trace::AxisScale scale = trace::AxisScale::covering(values);
    for (const SweepSlice& slice : slices_of(all.subspan(2)))
      figures_.add([&] { return heat_map(property, slice, scale); });
  }

  Html curves(std::size_t property, std::span<const SweepSlice> slices) const {
    const SweepDimension& along = dimensions_.front();
    const double least = along.values.front().x;
    // On a linear axis, values such as 1, 10, 100 would crowd together at the left.
    const bool is_geometric = least > 0 && along.values.size() > 2 &&
                              along.values[along.values.size() / 2].x <= along.values.back().x / 8;
    CurvePlot plot{.title = check_.query_set().property(property).label(),
                   .x_label = along.name,
                   .has_logarithmic_x = is_geometric};
    for (const SweepSlice& slice : slices) {
      PlotCurve& curve = plot.curves.emplace_back(PlotCurve{slice.label});
      for (const SweepDimension::DimensionValue& dimension_value : along.values) {
        const std::size_t query = property + slice.offset + dimension_value.offset;
        curve.points.push_back({dimension_value.x, value(query), estimate(query).bounds});
      }
    }
    const std::vector<std::size_t> queries = plottable_queries(property);
    const std::optional<double> threshold = check_.threshold(queries.front());
    if (threshold &&
        std::ranges::all_of(queries, [&](std::size_t query) { return check_.threshold(query) == threshold; }))
      plot.reference_lines.push_back({*threshold, "threshold"});
    return figure(
        plot_curves(plot),
        "The band joins the intervals of the points that were checked, and says nothing of those between." +
            caveats(queries));
  }

  Html heat_map(std::size_t property, const SweepSlice& slice, const trace::AxisScale& scale) const {
    const auto side_of = [](const SweepDimension& dimension) {
      HeatMap::HeatMapAxis side{dimension.name};
      for (const SweepDimension::DimensionValue& dimension_value : dimension.values)
        side.labels.push_back(dimension_value.label);
      return side;
    };
    HeatMap map{
        check_.query_set().property(property).label() + (slice.label.empty() ? "" : " at ") + slice.label,
        side_of(dimensions_[0]), side_of(dimensions_[1])};
    map.scale = scale;
    std::vector<std::size_t> queries;
    double widest = 0;
    for (const SweepDimension::DimensionValue& row : dimensions_[1].values) {
      for (const SweepDimension::DimensionValue& column : dimensions_[0].values) {
        const std::size_t query = queries.emplace_back(property + slice.offset + row.offset + column.offset);
        map.values.push_back(value(query));
        if (is_drawn(query)) widest = std::max(widest, estimate(query).bounds.width());
      }
    }
    const bool has_gaps = std::ranges::any_of(map.values, [](double each) { return std::isnan(each); });
    return figure(
        plot_heat_map(map),
        fmt::format("Colours are estimates. The widest interval {}.{}{}",
                    std::isinf(widest) ? "is infinite" : fmt::format("is about {:.2g} wide", widest),
                    has_gaps ? " A blank cell has no finite estimate." : "", caveats(queries)));
  }

  const CheckView& check_;
  std::vector<SweepDimension> dimensions_;
  FigureList figures_{max_figures};
};

}  // namespace

Html draw_results(const CheckView& check) { return ResultPlotter(check).plot_all(); }

}  // namespace assay::report
