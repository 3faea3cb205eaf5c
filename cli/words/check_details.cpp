#include "cli/words/check_details.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/words/check_text.h"
#include "cli/words/figures.h"
#include "cli/words/text_table.h"
#include "kernel/stats/distribution.h"

namespace assay::cli {
namespace {

constexpr std::size_t most_bars = 12;
constexpr double longest_bar = 30;

std::string with_bounds(const stats::Estimate& estimate) {
  const stats::Interval bounds = estimate.approximate.value_or(estimate.bounds);
  if (std::isnan(estimate.value)) return "a value within " + spell(bounds);
  return fmt::format("{}, {}within {}", spell(estimate.value, bounds),
                     estimate.approximate ? "approximately " : "", spell(bounds));
}

std::string describe_sampling(const jobs::Inquiry& inquiry, std::optional<methods::SchedulerId> scheduler) {
  const stats::Quantity& quantity = inquiry.plan.quantity;
  const std::optional<stats::Estimate> sampled = inquiry.sampled_estimate();
  std::string text;
  if (quantity.is_complement)
    text += fmt::format("  It is violated with probability {}.\n", with_bounds(*sampled));
  if (quantity.optimum != Optimum::None && !quantity.is_complement) {
    const std::uint64_t tried = inquiry.tuning ? inquiry.tuning->search.trials_per_round : 0;
    text += fmt::format("  Scheduler {}{} attains {}.\n", scheduler.value_or(0),
                        tried > 0 ? fmt::format(", the best of {},", tried) : "", with_bounds(*sampled));
  }
  if (!inquiry.tuning) return text;
  const methods::Tuning& tuning = *inquiry.tuning;
  if (quantity.sampling == stats::Sampling::Batches)
    text += fmt::format("  Each run has a length of {:.6g}.\n", tuning.run_length());
  if (quantity.sampling == stats::Sampling::Splitting) {
    text += fmt::format(
        "  Each of its runs is a replication of splitting over {}, by the importance '{}'; {} steps in "
        "all.\n",
        count_of(tuning.levels.size(), "level"), name_of(tuning.importance),
        abbreviate(static_cast<double>(inquiry.tally.steps)));
  }
  if (const stats::Counts& plain = inquiry.tally.evidence.plain; plain.runs > 0)
    text += fmt::format("  As a check, {} of {} met the rare event.\n", plain.successes,
                        count_of(plain.runs, "plain run"));
  if (const std::optional<stats::Interval> sound = inquiry.estimate().sound)
    text += fmt::format("  The sound bounds are {}.\n", spell(*sound));
  return text;
}

/// Bars of equal width, up to where the tail begins.
std::string tabulate_curve(const std::vector<stats::Distribution::Step>& steps, bool is_reward) {
  const auto tail =
      std::ranges::find_if(steps, [&](const auto& step) { return step.share >= 0.99 * steps.back().share; });
  const double least = steps.front().values.lower;
  const double width = (tail->values.upper - least) / (most_bars - 1);
  std::vector<stats::Distribution::Step> bars;
  const auto place = [&](const auto& step) {
    return std::min(std::floor((step.values.upper - least) / width), most_bars - 1.0);
  };
  for (stats::Distribution::Step step : steps) {
    if (steps.size() > most_bars && !bars.empty() && width > 0 && place(bars.back()) == place(step)) {
      step.count += bars.back().count;
      bars.pop_back();
    }
    bars.push_back(step);
  }
  const auto highest =
      static_cast<double>(std::ranges::max(bars, {}, &stats::Distribution::Step::count).count);
  std::vector<Row> rows{{" ", is_reward ? "up to" : "by", "probability", "band", "runs since the last row"}};
  for (const auto& [values, count, share, bounds] : bars) {
    const auto length =
        static_cast<std::size_t>(std::ceil(longest_bar * static_cast<double>(count) / highest));
    rows.push_back({" ", fmt::format("{:.6g}", values.upper), spell(share, bounds), spell(bounds),
                    fmt::format("{} {}", std::string(length, '#'), count)});
  }
  return tabulate(rows);
}

std::string describe_distribution(const jobs::Inquiry& inquiry) {
  const stats::Distribution found = inquiry.distribution();
  std::vector<Row> rows{{" ", "quantile", "estimate", "interval"}};
  for (const auto& [level, value, bounds] : found.quantiles)
    rows.push_back(
        {" ", fmt::format("{}", level), std::isnan(value) ? "-" : spell(value, bounds), spell(bounds)});
  return (found.steps.empty() ? "" : tabulate_curve(found.steps, inquiry.plan.quantity.is_reward) + '\n') +
         tabulate(rows);
}

}  // namespace

std::string describe_details(const jobs::CheckJob& job, std::size_t question) {
  const jobs::Inquiry& inquiry = job.inquiries()[question];
  if (inquiry.tally.runs() == 0) return {};
  std::string text = describe_sampling(inquiry, job.scheduler_of(question));
  if (inquiry.plan.quantity.has_distribution) text += describe_distribution(inquiry);
  return text.empty() ? text : fmt::format("\n{}:\n{}", title_of(job.subject(), question), text);
}

}  // namespace assay::cli
