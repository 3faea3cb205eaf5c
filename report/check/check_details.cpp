#include "report/check/check_details.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/smc/check_result.h"
#include "report/check/check_text.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

constexpr std::size_t max_bars = 12;
constexpr double max_bar_length = 30;

std::string with_bounds(const stats::Estimate& estimate) {
  const stats::Interval bounds = estimate.approximate.value_or(estimate.bounds);
  if (std::isnan(estimate.value)) return "a value within " + to_string(bounds);
  return fmt::format("{}, {}within {}", to_string(estimate.value, bounds),
                     estimate.approximate ? "approximately " : "", to_string(bounds));
}

std::string describe_sampling(const smc::QueryState& query_state,
                              std::optional<methods::SchedulerId> scheduler) {
  const stats::EstimatedQuantity& quantity = query_state.plan.quantity;
  const std::optional<stats::Estimate> sampled = query_state.sampled_estimate();
  std::string text;
  if (query_state.has_turned_to_rare_method())
    text +=
        "  It is too rare for plain runs, so it was sampled as by --rare. --method sample insists on them.\n";
  if (quantity.is_complement)
    text += fmt::format("  It is violated with probability {}.\n", with_bounds(*sampled));
  if (quantity.optimum != Optimum::None && !quantity.is_complement) {
    const std::uint64_t tried = query_state.tuning ? query_state.tuning->tournament.trials_per_round : 0;
    const std::string subject =
        query_state.tuning && query_state.tuning->uses_learned_scheduler()
            ? fmt::format("The scheduler from the explored states did no worse than {} sampled ones. It",
                          tried)
            : fmt::format("Scheduler {}{}", scheduler.value_or(0),
                          tried > 0 ? fmt::format(", the best of {},", tried) : "");
    text += fmt::format("  {} attains {}.\n", subject, with_bounds(*sampled));
  }
  if (!query_state.tuning) return text;
  const methods::Tuning& tuning = *query_state.tuning;
  if (tuning.reduces_choices)
    text +=
        "  The choices of the trial runs are shown not to matter. A run that meets another is undecided.\n";
  else if (tuning.stops_at_choices)
    text += "  No trial run met a choice. A run that does is undecided, so this holds for every scheduler.\n";
  if (quantity.sampling == stats::SamplingMethod::BatchMeans)
    text += fmt::format("  Each run has a length of {:.6g}.\n", tuning.run_length());
  if (quantity.sampling == stats::SamplingMethod::Splitting) {
    text += fmt::format(
        "  Each of its runs is a replication of splitting over {}, by the importance '{}'; {} steps in "
        "all.\n",
        pluralize(tuning.levels.size(), "level"), name_of(tuning.importance),
        format_si(static_cast<double>(query_state.tally.steps)));
  }
  if (const stats::OutcomeCounts& plain = query_state.tally.statistics.plain_counts; plain.runs > 0)
    text += fmt::format("  As a check, {} of {} met the rare event.\n", plain.successes,
                        pluralize(plain.runs, "plain run"));
  if (const std::optional<stats::Interval> sound = query_state.estimate().sound)
    text += fmt::format("  The sound bounds are {}.\n", to_string(*sound));
  return text;
}

/// Draws bins of equal width up to the 99th percentile. The last bin also takes the tail.
std::string format_histogram(const std::vector<stats::EmpiricalDistribution::Step>& steps, bool is_reward) {
  const auto tail = std::ranges::find_if(steps, [&](const auto& step) {
    return step.cumulative_fraction >= 0.99 * steps.back().cumulative_fraction;
  });
  const double least = steps.front().values.lower;
  const double width = (tail->values.upper - least) / (max_bars - 1);
  std::vector<stats::EmpiricalDistribution::Step> bars;
  const auto position = [&](const auto& step) {
    return std::min(std::floor((step.values.upper - least) / width), max_bars - 1.0);
  };
  for (stats::EmpiricalDistribution::Step step : steps) {
    if (steps.size() > max_bars && !bars.empty() && width > 0 && position(bars.back()) == position(step)) {
      step.count += bars.back().count;
      bars.pop_back();
    }
    bars.push_back(step);
  }
  const auto highest =
      static_cast<double>(std::ranges::max(bars, {}, &stats::EmpiricalDistribution::Step::count).count);
  std::vector<TextRow> rows{
      {" ", is_reward ? "up to" : "by", "probability", "band", "runs since the last row"}};
  for (const auto& [values, count, fraction, bounds] : bars) {
    const auto length =
        static_cast<std::size_t>(std::ceil(max_bar_length * static_cast<double>(count) / highest));
    rows.push_back({" ", fmt::format("{:.6g}", values.upper), to_string(fraction, bounds), to_string(bounds),
                    fmt::format("{} {}", std::string(length, '#'), count)});
  }
  return format_table(rows);
}

std::string describe_distribution(const smc::QueryState& query_state, std::size_t query) {
  const stats::EmpiricalDistribution found = query_state.distribution();
  std::vector<smc::DistributionQuantile> quantiles;
  quantiles.reserve(found.quantiles.size());
  for (const auto& quantile : found.quantiles) quantiles.push_back({query, quantile});
  return (found.steps.empty() ? ""
                              : format_histogram(found.steps, query_state.plan.quantity.is_reward) + '\n') +
         indented(format_table(smc::quantile_fields().text_table(quantiles)), "   ");
}

std::string list_values(const std::vector<numeric::StateValue>& listing) {
  constexpr std::size_t max_rows = 1000;
  std::vector<TextRow> rows{{" ", "state", "value"}};
  for (const auto& [state, value] : std::span(listing).first(std::min(listing.size(), max_rows))) {
    const stats::Interval bounds{value.lower, value.upper};
    const bool is_close = value.width() <= 1e-6 * value.magnitude() && value.width() < numeric::infinity;
    rows.push_back({" ", state, is_close ? fmt::format("{:.6g}", value.upper) : to_string(bounds)});
  }
  return format_table(rows) +
         (listing.size() > max_rows ? "  The rest are in the result file and with --json.\n" : "");
}

std::string describe_solving(const numeric::Solution& solution) {
  if (!solution.listing.empty()) return list_values(solution.listing);
  // That sampling was quicker needs no explanation.
  if (solution.obstacle.empty() || solution.is_out_of_work) return {};
  return fmt::format("  It could not be solved, because {}.\n", solution.obstacle);
}

}  // namespace

std::string describe_details(const smc::CheckJob& job, std::size_t query) {
  const smc::QueryState& query_state = job.query_states()[query];
  std::string text;
  if (query_state.solver.solution && job.result(query).estimate.guarantee != stats::Guarantee::Sound)
    text = describe_solving(*query_state.solver.solution);
  if (query_state.tally.runs() > 0 && !query_state.solver.is_solved()) {
    text += describe_sampling(query_state, job.scheduler_of(query));
    if (query_state.plan.quantity.has_distribution) text += describe_distribution(query_state, query);
  }
  return text.empty() ? text : fmt::format("\n{}:\n{}", job.query_set().title(query), text);
}

}  // namespace assay::report
