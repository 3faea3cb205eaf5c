// Draws what a query's runs show beyond its estimate: the distribution of their values, and how the estimate
// changed as the runs came in.

#include <algorithm>
#include <cmath>

#include "kernel/smc/stats/distribution.h"
#include "report/check/check_figures.h"
#include "report/check/check_text.h"
#include "report/html/figure_list.h"
#include "report/html/plots.h"

namespace assay::report {
namespace {

constexpr std::size_t max_distributions = 24;
constexpr std::size_t max_convergence_plots = 12;

Html draw_distribution(const CheckView& check, std::size_t query, const stats::EmpiricalDistribution& found) {
  PlotCurve curve;
  for (const auto& [values, count, fraction, bounds] : found.steps) {
    // Up to this step, the distribution function is known only to lie between the neighbouring bounds.
    if (!curve.points.empty()) {
      const PlotCurve::Point last = curve.points.back();
      for (const double x : {last.x, values.upper})
        curve.points.push_back(
            {x,
             last.value,
             {last.bounds.lower, values.lower == values.upper ? last.bounds.upper : bounds.upper}});
    }
    curve.points.push_back({values.upper, fraction, bounds});
  }
  const bool is_reward = check.query_state(query).plan.quantity.is_reward;
  return figure(
      plot_curves({check.query_set().title(query), is_reward ? "reward" : "time", {curve}}),
      fmt::format("The probability {}. The band holds everywhere at once.",
                  is_reward ? "of earning no more than so much"
                            : "of having reached the goal by then, or for a `G` of having been violated"));
}

/// Returns the estimate that would have been reported if sampling had stopped at this point.
PlotCurve::Point point_at(const smc::ConvergencePoint& point, stats::SamplingPlan plan) {
  const auto runs = static_cast<double>(point.counts.runs);
  if (!plan.quantity.is_proportion()) {
    const double mean = plan.quantity.is_complement ? 1 - point.mean : point.mean;
    return {runs, mean, {mean, mean}};
  }
  plan.fixed_bounds.reset();
  const stats::Estimate then = estimate(plan, {.counts = point.counts});
  return {runs, then.value, then.bounds};
}

Html draw_convergence_plot(const CheckView& check, std::size_t query) {
  const smc::QueryState& query_state = check.query_state(query);
  const stats::Estimate& now = check.results[query].estimate;
  const bool has_band = query_state.plan.quantity.is_proportion();
  PlotCurve curve;
  for (const smc::ConvergencePoint& point : query_state.history) {
    if (point.counts.runs < query_state.tally.runs())
      curve.points.push_back(point_at(point, query_state.plan));
  }
  curve.points.push_back({static_cast<double>(query_state.tally.runs()), now.value,
                          has_band ? now.bounds : stats::Interval{now.value, now.value}});
  CurvePlot plot{.title = check.query_set().title(query),
                 .x_label = "runs",
                 .curves = {curve},
                 .has_logarithmic_x = true};
  if (has_band) {
    if (const std::optional<double> threshold = check.threshold(query))
      plot.reference_lines.push_back({*threshold, "threshold"});
    return figure(plot_curves(plot), "The estimate and its interval, had sampling stopped there.");
  }
  for (const ReferenceLine& bound :
       {ReferenceLine{now.bounds.lower, "lower bound"}, ReferenceLine{now.bounds.upper, "upper bound"}}) {
    if (std::isfinite(bound.value)) plot.reference_lines.push_back(bound);
  }
  return figure(plot_curves(plot),
                fmt::format("The mean of the samples so far, against the last interval, which is {}.",
                            name_of(now.guarantee)));
}

bool has_convergence_history(const CheckView& check, std::size_t query) {
  const smc::QueryState& query_state = check.query_state(query);
  if (!check.has_plottable_value(query) || query_state.history.empty() ||
      !std::isfinite(check.results[query].estimate.value))
    return false;
  const smc::ConvergencePoint& first = query_state.history.front();
  return first.counts.runs < query_state.tally.runs() &&
         (query_state.plan.quantity.is_proportion() || !std::isnan(first.mean));
}

}  // namespace

Html draw_distributions(const CheckView& check) {
  FigureList figure_list(max_distributions);
  for (std::size_t query = 0; query < check.results.size(); ++query) {
    const smc::QueryState& query_state = check.query_state(query);
    if (!query_state.plan.quantity.has_distribution || query_state.tally.runs() == 0) continue;
    figure_list.add([&] {
      const stats::EmpiricalDistribution found = query_state.distribution();
      return found.steps.empty() ? Html() : draw_distribution(check, query, found);
    });
  }
  return figure_list.html();
}

Html draw_convergence(const CheckView& check) {
  const std::size_t properties = check.query_set().properties().size();
  const auto width = [&](std::size_t query) { return check.results[query].estimate.bounds.width(); };
  FigureList figure_list(max_convergence_plots);
  for (std::size_t property = 0; property < properties; ++property) {
    std::optional<std::size_t> widest;
    for (std::size_t query = property; query < check.results.size(); query += properties) {
      if (has_convergence_history(check, query) && (!widest || width(query) >= width(*widest)))
        widest = query;
    }
    if (widest) figure_list.add([&] { return draw_convergence_plot(check, *widest); });
  }
  const Html figures = figure_list.html();
  const bool is_choice = !figures.empty() && check.results.size() > properties;
  return paragraph(is_choice ? "For each property, the result whose interval is the widest." : "") + figures;
}

}  // namespace assay::report
