#include <algorithm>
#include <cmath>

#include "cli/report/check_figures.h"
#include "cli/report/gallery.h"
#include "cli/report/plots.h"
#include "cli/words/check_text.h"
#include "kernel/stats/distribution.h"

namespace assay::cli::report {
namespace {

constexpr std::size_t most_distributions = 24;
constexpr std::size_t most_courses = 12;

Html draw_distribution(const Check& check, std::size_t question, const stats::Distribution& found) {
  Curve curve;
  for (const auto& [values, count, share, bounds] : found.steps) {
    // Up to here, it is known only to lie between its neighbours.
    if (!curve.points.empty()) {
      const Curve::Point last = curve.points.back();
      for (const double x : {last.x, values.upper})
        curve.points.push_back(
            {x,
             last.value,
             {last.bounds.lower, values.lower == values.upper ? last.bounds.upper : bounds.upper}});
    }
    curve.points.push_back({values.upper, share, bounds});
  }
  const bool is_reward = check.inquiry(question).plan.quantity.is_reward;
  return figure(
      plot_curves({title_of(check.subject(), question), is_reward ? "reward" : "time", {curve}}),
      fmt::format("The probability {}. The band holds everywhere at once.",
                  is_reward ? "of earning no more than so much"
                            : "of having reached the goal by then, or for a `G` of having been violated"));
}

/// As it would have been told, had sampling stopped there.
Curve::Point point_at(const jobs::Milestone& milestone, stats::Plan plan) {
  const auto runs = static_cast<double>(milestone.counts.runs);
  if (!plan.quantity.is_proportion()) {
    const double mean = plan.quantity.is_complement ? 1 - milestone.mean : milestone.mean;
    return {runs, mean, {mean, mean}};
  }
  plan.fixed_bounds.reset();
  const stats::Estimate then = estimate(plan, {.counts = milestone.counts});
  return {runs, then.value, then.bounds};
}

Html draw_course(const Check& check, std::size_t question) {
  const jobs::Inquiry& inquiry = check.inquiry(question);
  const stats::Estimate& now = check.findings[question].estimate;
  const bool has_band = inquiry.plan.quantity.is_proportion();
  Curve curve;
  for (const jobs::Milestone& milestone : inquiry.history) {
    if (milestone.counts.runs < inquiry.tally.runs())
      curve.points.push_back(point_at(milestone, inquiry.plan));
  }
  curve.points.push_back({static_cast<double>(inquiry.tally.runs()), now.value,
                          has_band ? now.bounds : stats::Interval{now.value, now.value}});
  CurvePlot plot{.title = title_of(check.subject(), question),
                 .x_label = "runs",
                 .curves = {curve},
                 .has_logarithmic_x = true};
  if (has_band) {
    if (const std::optional<double> threshold = check.threshold(question))
      plot.levels.push_back({*threshold, "threshold"});
    return figure(plot_curves(plot), "The estimate and its interval, had sampling stopped there.");
  }
  for (const Level& bound :
       {Level{now.bounds.lower, "lower bound"}, Level{now.bounds.upper, "upper bound"}}) {
    if (std::isfinite(bound.value)) plot.levels.push_back(bound);
  }
  return figure(plot_curves(plot),
                fmt::format("The mean of the samples so far, against the last interval, which is {}.",
                            name_of(now.guarantee)));
}

bool has_course(const Check& check, std::size_t question) {
  const jobs::Inquiry& inquiry = check.inquiry(question);
  if (!check.is_measured(question) || inquiry.history.empty() ||
      !std::isfinite(check.findings[question].estimate.value))
    return false;
  const jobs::Milestone& first = inquiry.history.front();
  return first.counts.runs < inquiry.tally.runs() &&
         (inquiry.plan.quantity.is_proportion() || !std::isnan(first.mean));
}

}  // namespace

Html draw_distributions(const Check& check) {
  Gallery gallery(most_distributions);
  for (std::size_t question = 0; question < check.findings.size(); ++question) {
    const jobs::Inquiry& inquiry = check.inquiry(question);
    if (!inquiry.plan.quantity.has_distribution || inquiry.tally.runs() == 0) continue;
    gallery.add([&] {
      const stats::Distribution found = inquiry.distribution();
      return found.steps.empty() ? Html() : draw_distribution(check, question, found);
    });
  }
  return gallery.html();
}

Html draw_convergence(const Check& check) {
  const std::size_t properties = check.subject().properties().size();
  const auto width = [&](std::size_t question) { return check.findings[question].estimate.bounds.width(); };
  Gallery gallery(most_courses);
  for (std::size_t property = 0; property < properties; ++property) {
    std::optional<std::size_t> widest;
    for (std::size_t question = property; question < check.findings.size(); question += properties) {
      if (has_course(check, question) && (!widest || width(question) >= width(*widest))) widest = question;
    }
    if (widest) gallery.add([&] { return draw_course(check, *widest); });
  }
  const Html figures = gallery.html();
  const bool is_choice = !figures.empty() && check.findings.size() > properties;
  return paragraph(is_choice ? "For each property, the result whose interval is the widest." : "") + figures;
}

}  // namespace assay::cli::report
